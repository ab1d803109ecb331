"""The folder to install into, and what is true of it."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from unity_core import git
from unity_core.errors import UnityError
from unity_core.project import RECORD, STATE_FOLDER, Project, client_config_dir, find_project
from unity_installer.blobs import Blob, read_blob
from unity_installer.record import LOCAL_SETTINGS, MACHINE, SETTINGS

# Possibly huge, and in use by running sessions: never walked or copied.
LIVE_FOLDERS = ("worktrees", STATE_FOLDER)
# How an argument that names a folder, and not a branch, begins.
PATH_START = re.compile(r"\.{1,2}$|\.{0,2}[/\\]|~|[A-Za-z]:([/\\]|$)")


class Target:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.claude = root / ".claude"
        self.project = Project(str(root))
        checkout = git.checkout_root(str(root))
        self.checkout = Path(checkout) if checkout else None

    def read(self, path: str) -> Blob | None:
        return read_blob(self.root / path)

    @cached_property
    def tracked(self) -> frozenset[str]:
        """What git tracks in `.claude/`, in lower case, since on some systems that is the same file."""
        real = self.claude.resolve()
        if not self.checkout or not real.is_relative_to(self.checkout):
            return frozenset()
        prefix = f"{real.relative_to(self.checkout).as_posix()}/"
        listed = git.run(str(self.checkout), "--literal-pathspecs", "ls-files", "-z", "--", prefix, timeout=120)
        if listed is None:
            raise UnityError(
                f"git cannot read the repository at {self.checkout}.", fix="Run `git status` there to see why."
            )
        return frozenset(name.removeprefix(prefix).casefold() for name in listed.split("\0") if name.startswith(prefix))

    def obstacle(self, name: str) -> str | None:
        """Why Unity cannot own this path in `.claude/`, if it cannot."""
        path = self.claude / name
        if path.is_symlink():
            return "it is a symlink"
        if not path.resolve().is_relative_to(self.claude.resolve()):
            return "its folder links to a place outside .claude/"
        if path.exists() and not path.is_file():
            return "it is not a file"
        if not nearest_existing(path.parent).is_dir():
            return "a file has its folder's name"
        return None

    def walk(self) -> Iterator[str]:
        """The files and links in `.claude/`, top level first, by path from the root."""
        for folder, folders, names in os.walk(self.claude):
            if folder == str(self.claude):
                folders[:] = [name for name in folders if name not in LIVE_FOLDERS]
            links = [name for name in folders if Path(folder, name).is_symlink()]
            yield from (Path(folder, name).relative_to(self.root).as_posix() for name in sorted(names + links))


def open_target(named: str | None) -> Target:
    if not shutil.which("git"):
        raise UnityError("Unity needs git, which is not on PATH.", fix="Install git, then run the command again.")
    target = Target(Path(os.path.expanduser(named)).resolve() if named else _default_root())
    users_own = {Path(client_config_dir()).resolve(), (Path.home() / ".claude").resolve()}
    for path in (target.claude, target.claude / SETTINGS, target.claude / LOCAL_SETTINGS):
        if path.resolve() in {*users_own, *(folder / SETTINGS for folder in users_own)}:
            raise UnityError(
                f"{path} is your global Claude Code configuration, not a project's.",
                fix="Name a project folder, as in:  unity install ./my-project",
            )
    if not (blocker := nearest_existing(target.claude)).is_dir():
        raise UnityError(f"{blocker} is not a folder.", fix="Move it aside, or name another target.")
    for name in (RECORD, MACHINE):
        if obstacle := target.obstacle(name):
            raise UnityError(f"Unity keeps its record in .claude/{name}, but {obstacle}.", fix="Move that aside.")
    return target


def nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if os.path.lexists(place))


def _default_root() -> Path:
    here = os.path.realpath(os.getcwd())
    checkout = git.checkout_root(here)
    if checkout is None:
        return Path(here)
    main, installed = Path(git.main_checkout(checkout)), Path(find_project(here).root)
    return installed if installed.is_relative_to(main) else main
