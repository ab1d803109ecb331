"""The folder to install into, and what is true of it."""

from __future__ import annotations

import os
import re
import shutil
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from unity_core import git
from unity_core.claude.folders import client_config_dir
from unity_core.errors import UnityError
from unity_core.project import MACHINE, RECORD, STATE_FOLDER, Project, find_project
from unity_installer.blobs import Blob, read_blob
from unity_installer.record import LOCAL_SETTINGS, SETTINGS

# Possibly huge, and in use by running sessions: never walked or copied.
LIVE_FOLDERS = ("worktrees", STATE_FOLDER)
# How an argument that names a folder, and not a branch, begins.
PATH_START = re.compile(r"\.{1,2}$|\.{0,2}[/\\]|~|[A-Za-z]:([/\\]|$)")
SKIPPED = "S"


class Target:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.claude = root / ".claude"
        self.checkout = _checkout_of(root)
        self.real_claude = _real(self.claude)
        # Not the project's repository if `.claude` is a submodule, or a link into a repository of dotfiles.
        self.claude_checkout = _checkout_of(self.real_claude)
        self._assumed: Mapping[str, Blob | None] = {}
        self._foreign_folders: dict[str, str | None] = {}

    @property
    def project(self) -> Project:
        """As it is now. One remembers what it has read, and a run changes that."""
        return Project(str(self.root))

    def assuming(self, contents: Mapping[str, Blob | None], untracked: Collection[str]) -> Target:
        """As it will be once these files hold this, and those have left git's index."""
        later = Target(self.root)
        later._assumed = contents
        later.tracked = self.tracked - {path.removeprefix(".claude/").casefold() for path in untracked}
        return later

    def read(self, path: str) -> Blob | None:
        return self._assumed[path] if path in self._assumed else read_blob(self.root / path)

    def read_unless_folder(self, path: str) -> Blob | None:
        """For framework paths, where a template may put a file in place of a folder."""
        return None if (self.root / path).is_dir() else self.read(path)

    @cached_property
    def git_prefix(self) -> str:
        """What the paths of the files in `.claude/` start with, in the repository that holds them."""
        inside = self.real_claude.relative_to(self.claude_checkout or self.real_claude)
        return "".join(f"{part}/" for part in inside.parts)

    @cached_property
    def tracked(self) -> frozenset[str]:
        """What git tracks in `.claude/`, in lower case, since on some systems that is the same file."""
        return frozenset(name.casefold() for name in self._index)

    def tracks(self, path: str) -> bool:
        """Of a file in `.claude/`, by its path from there or from the project's root."""
        return path.removeprefix(".claude/").casefold() in self.tracked

    def is_off_limits(self, path: str, *, shared: bool) -> bool:
        """Unity changes a tracked file only for a team that commits Unity."""
        return not shared and self.tracks(path)

    @property
    def left_out(self) -> bool:
        """Whether git was told not to check out some of those."""
        return any(tag == SKIPPED and not os.path.lexists(self.claude / name) for name, tag in self._index.items())

    @cached_property
    def _index(self) -> dict[str, str]:
        """Each tracked file, and its tag in `git ls-files -t`."""
        if not (checkout := self.claude_checkout):
            return {}
        prefix = self.git_prefix
        listed = git.run(str(checkout), "--literal-pathspecs", "ls-files", "-tz", "--", prefix or ".", timeout=120)
        if listed is None:
            raise UnityError(f"git cannot read the repository at {checkout}.", fix="Run `git status` there to see why.")
        lines = (line.partition(" ") for line in listed.split("\0"))
        return {path.removeprefix(prefix): tag for tag, _, path in lines if path and path.startswith(prefix)}

    def obstacle(self, name: str, leaving: Collection[Path] = ()) -> str | None:
        """Why Unity cannot own this path in `.claude/`, if it cannot, once the files in `leaving` are gone."""
        path = self.claude / name
        if path.is_symlink():
            return "it is a symlink"
        folder = name.rpartition("/")[0]
        if folder not in self._foreign_folders:
            self._foreign_folders[folder] = self._why_foreign(Path(folder))
        if reason := self._foreign_folders[folder]:
            return reason
        if path.is_file():
            return None
        if path.exists() and not _empties(path, leaving):
            return "it is not a file"
        if not (above := nearest_existing(path.parent)).is_dir() and above not in leaving:
            return "a file has its folder's name"
        return None

    def _why_foreign(self, folder: Path) -> str | None:
        if not _real(self.claude / folder).is_relative_to(self.real_claude):
            return "its folder links to a place outside .claude/"
        if any((self.claude / each / ".git").exists() for each in (folder, *folder.parents) if each.parts):
            return "its folder is a git repository of its own"
        return None

    def walk(self) -> Iterator[str]:
        """The files and links in `.claude/`, by path from the root.

        Level by level, so that one deep folder cannot crowd the rest out of a backup.
        """
        waiting = deque([self.claude])
        while waiting:
            for folder, folders, names in os.walk(waiting.popleft()):
                skipped = (".git", *LIVE_FOLDERS) if folder == str(self.claude) else (".git",)
                paths = [Path(folder, name) for name in sorted(folders) if name not in skipped]
                folders.clear()
                waiting += [path for path in paths if not os.path.islink(path)]
                found = [Path(folder, name) for name in names if name != ".git"] + list(filter(os.path.islink, paths))
                yield from (path.relative_to(self.root).as_posix() for path in sorted(found))


def open_target(named: str | None) -> Target:
    if not shutil.which("git"):
        raise UnityError("Unity needs git, which is not on PATH.", fix="Install git, then run the command again.")
    target = Target(_real(Path(os.path.expanduser(named))) if named else _default_root())
    users_own = {_real(Path(client_config_dir())), _real(Path.home() / ".claude")}
    for path in (target.claude, target.claude / SETTINGS, target.claude / LOCAL_SETTINGS):
        if _real(path) in {*users_own, *(folder / SETTINGS for folder in users_own)}:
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
    while not os.path.lexists(path) and path != path.parent:
        path = path.parent
    return path


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises RuntimeError on a link that loops.


def _checkout_of(folder: Path) -> Path | None:
    checkout = git.checkout_root(str(folder))
    return Path(checkout) if checkout else None


def _empties(path: Path, leaving: Collection[Path]) -> bool:
    """Whether it goes with these files: removing a file removes the folders that this leaves empty."""
    if path in leaving:
        return True
    inside = list(path.iterdir()) if path.is_dir() and not path.is_symlink() else []
    return bool(inside) and all(_empties(each, leaving) for each in inside)


def _default_root() -> Path:
    here = os.path.realpath(os.getcwd())
    checkout = git.checkout_root(here)
    if checkout is None:
        return Path(here)
    main, installed = Path(git.main_checkout(checkout)), Path(find_project(here).root)
    return installed if installed.is_relative_to(main) else main
