"""The files in a checkout that are not a session's work: caches, and what the set-up command or the check left."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from unity_core import file_kinds, git
from unity_dispatch.parts import Worktree


def is_cache(checkout: str, name: str, *, ignored: bool = False) -> bool:
    """Packages count only where git ignores them: otherwise they may be a test's fixture."""
    kinds = [file_kinds.of_file(name), *map(file_kinds.FOLDERS.get, name.split("/"))]
    if file_kinds.CACHE in kinds:
        return True
    return ignored and file_kinds.of_folder(os.path.join(checkout, name)) == file_kinds.PACKAGES


def _with_parents(name: str) -> Iterator[str]:
    while name:
        yield name
        name = os.path.dirname(name)


def _changed_at(path: str) -> int:
    """When anything at or below the path last changed. Unlike mtime, no program can set this back."""
    paths = [path]
    if not os.path.islink(path):
        paths += (os.path.join(folder, name) for folder, folders, names in os.walk(path) for name in folders + names)
    latest = 0
    for one in paths:
        with suppress(FileNotFoundError):
            latest = max(latest, os.lstat(one).st_ctime_ns)
    return latest


def predates(checkout: str, name: str, time: int) -> bool:
    """Whether the file was last written, or deleted, before that time."""
    for path in (*_with_parents(name), ""):
        with suppress(FileNotFoundError, NotADirectoryError):
            return os.lstat(os.path.join(checkout, path)).st_ctime_ns < time
    return False


class Leftovers:
    """What commands left in a worktree, for as long as nobody touches it."""

    def __init__(self, made: Worktree, *left: Mapping[str, int]) -> None:
        self._root = made["path"]
        self._times = {name: time for one in left for name, time in one.items()}
        self._untouched: dict[str, bool] = {}

    @classmethod
    def of(cls, made: Worktree) -> Leftovers:
        return cls(made, made.get("from_setup", {}), made.get("from_check", {}))

    def has(self, name: str) -> bool:
        return any(self._is_untouched(path) for path in _with_parents(name) if path in self._times)

    def _is_untouched(self, path: str) -> bool:
        if path not in self._untouched:
            self._untouched[path] = _changed_at(os.path.join(self._root, path)) == self._times[path]
        return self._untouched[path]


class Watch:
    """Made before a command runs in a worktree, to tell afterwards what it left."""

    def __init__(self, made: Worktree, *, is_setup: bool) -> None:
        self._root = made["path"]
        self._ignored = "--ignored=matching" if is_setup else "--ignored=no"
        # An installer may rewrite a lock file. What a check does to tracked files is for the session to commit.
        self._codes = ("??", "!!", " M") if is_setup else ("??",)
        earlier = Leftovers.of(made)
        self._before = {name for name in self._uncommitted() if not earlier.has(name)}

    def _uncommitted(self) -> Iterator[str]:
        status = git.output(self._root, "status", "--porcelain", "-z", "--no-renames", "-unormal", self._ignored)
        for entry in status.split("\0"):
            code, name = entry[:2], entry[3:].rstrip("/")
            if code in self._codes and not is_cache(self._root, name, ignored=code == "!!"):
                yield name

    def left(self) -> dict[str, int]:
        """A path that holds, or lies in, one that was there before is not counted."""
        above = {path for name in self._before for path in _with_parents(name)}
        return {
            name: _changed_at(os.path.join(self._root, name))
            for name in self._uncommitted()
            if name not in above and self._before.isdisjoint(_with_parents(name))
        }
