"""Seeing all that is in a checkout, without touching the index that its session or its user is working with."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from unity_core import git
from unity_dispatch import byproducts

_SETTINGS = {
    "core.fsmonitor": "false",  # It names a program to run.
    "core.splitIndex": "false",  # That would write into the repository.
    "core.bigFileThreshold": "4m",  # A larger file counts as binary, and is never held in memory.
    "core.quotePath": "false",
    "diff.autoRefreshIndex": "true",
}


def joined(names: Iterable[str]) -> str:
    """As git reads a list with -z."""
    return "".join(f"{name}\0" for name in names)


def changed(checkout: str, *options: str) -> set[str]:
    """The paths that `git diff` lists."""
    return set(git.output(checkout, "diff", "--name-only", "-z", "--no-renames", *options, "--").split("\0")[:-1])


@contextmanager
def scratch() -> Iterator[dict[str, str]]:
    """Gives the variables with which git uses a new, empty index."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {"GIT_CONFIG_COUNT": str(first + len(_SETTINGS))}
    for number, (key, value) in enumerate(_SETTINGS.items(), first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    with tempfile.TemporaryDirectory(prefix="unity-") as folder:
        yield env | {"GIT_INDEX_FILE": os.path.join(folder, "index")}


def _uncover(checkout: str, env: dict[str, str]) -> None:
    """git does not look at a file that is marked assume-unchanged (a lower-case tag) or skip-worktree (S)."""
    marked = [entry for entry in git.output(checkout, "ls-files", "-vz", env=env).split("\0")[:-1] if entry[0] != "H"]
    present = [entry for entry in marked if os.path.lexists(os.path.join(checkout, entry[2:]))]
    for option, entries in (
        ("--no-assume-unchanged", [entry for entry in marked if entry[0].islower()]),
        ("--no-skip-worktree", [entry for entry in present if entry[0] in "Ss"]),
    ):
        if entries:
            names = joined(entry[2:] for entry in entries)
            git.output(checkout, "update-index", option, "-z", "--stdin", stdin=names, env=env)


def _is_work(checkout: str, name: str, left_out: Callable[[str], bool]) -> bool:
    if byproducts.is_cache(checkout, name) or left_out(name):
        return False
    path = os.path.join(checkout, name)
    return os.path.isfile(path) or os.path.islink(path)  # Not a repository of its own, nor the sandbox's devices.


def _add_untracked(checkout: str, env: dict[str, str], left_out: Callable[[str], bool]) -> None:
    """Each is entered as empty and out of date, so git reads the file itself and stores nothing."""
    listed = git.output(checkout, "ls-files", "-z", "--others", "--exclude-standard", env=env).split("\0")[:-1]
    if names := [name for name in listed if _is_work(checkout, name, left_out)]:
        empty = git.output(checkout, "hash-object", "--stdin").strip()
        entries = joined(f"100644 {empty}\t{name}" for name in names)
        git.output(checkout, "update-index", "-z", "--index-info", stdin=entries, env=env)


@contextmanager
def complete(checkout: str, left_out: Callable[[str], bool]) -> Iterator[dict[str, str]]:
    """Gives the variables with which git uses an index that hides no edit, and has the untracked files too."""
    with scratch() as env:
        index = os.path.join(git.git_dir(checkout), "index")
        if os.path.exists(index):
            # With its time, by which git knows the entries that it cannot trust.
            shutil.copy2(index, env["GIT_INDEX_FILE"])
        _uncover(checkout, env)
        _add_untracked(checkout, env, left_out)
        yield env


def hide_edits(checkout: str, env: dict[str, str], left_out: Callable[[str], bool]) -> None:
    """Have the index of `complete` take these tracked files to be as HEAD has them."""
    fields = git.output(checkout, "diff-index", "-z", "--no-renames", "HEAD", "--", env=env).split("\0")[:-1]
    entries, in_head = [], []
    for change, name in zip(fields[::2], fields[1::2], strict=True):
        if left_out(name):
            mode, _, content, _, kind = change.removeprefix(":").split()
            entries.append(f"{mode} {content}\t{name}")  # A mode of 0 removes it.
            if kind != "A":
                in_head.append(name)
    if entries:
        git.output(checkout, "update-index", "-z", "--index-info", stdin=joined(entries), env=env)
        git.output(checkout, "update-index", "--assume-unchanged", "-z", "--stdin", stdin=joined(in_head), env=env)
