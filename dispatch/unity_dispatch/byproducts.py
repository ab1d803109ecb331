"""The files in a checkout that are not a session's work: caches, and what the set-up command or the check left."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from unity_core import file_kinds, paths, worktree
from unity_core.worktree import IGNORED, UNTRACKED
from unity_dispatch.parts import Worktree


def is_cache(checkout: str, name: str, *, ignored: bool = False) -> bool:
    """Packages count only where git ignores them: otherwise they may be a test's fixture."""
    kinds = [file_kinds.of_file(name), *map(file_kinds.FOLDERS.get, name.split("/"))]
    if file_kinds.CACHE in kinds:
        return True
    return ignored and file_kinds.of_folder(os.path.join(checkout, name)) == file_kinds.PACKAGES


def predates(checkout: str, name: str, time: int) -> bool:
    """Whether the file was last written, or deleted, before that time."""
    return worktree.changed_at(os.path.join(checkout, name)) < time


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
        return any(self._is_untouched(path) for path in paths.lineage(name) if path in self._times)

    def _is_untouched(self, path: str) -> bool:
        if path not in self._untouched:
            self._untouched[path] = worktree.last_change_within(os.path.join(self._root, path)) == self._times[path]
        return self._untouched[path]


class Byproducts:
    """Made before a command runs in a worktree, to tell afterwards what it left."""

    def __init__(self, made: Worktree, *, is_setup: bool) -> None:
        self._root = made["path"]
        # An installer may rewrite a lock file. What a check does to tracked files is for the session to commit.
        self._codes = (UNTRACKED, IGNORED, " M") if is_setup else (UNTRACKED,)
        earlier = Leftovers.of(made)
        self._before = {name for name in self._uncommitted() if not earlier.has(name)}

    def _uncommitted(self) -> Iterator[str]:
        for change in worktree.status(self._root, ignored=IGNORED in self._codes).changes:
            name = change.name.rstrip("/")
            if change.code in self._codes and not is_cache(self._root, name, ignored=change.code == IGNORED):
                yield name

    def left(self) -> dict[str, int]:
        names = worktree.newly_changed(self._before, self._uncommitted())
        return {name: worktree.last_change_within(os.path.join(self._root, name)) for name in names}
