"""Which files of a worktree git could not give back: uncommitted work, and the small ignored files that matter."""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from itertools import islice

from unity_core import git
from unity_core.files import names_in
from unity_core.paths import is_within, is_within_any
from unity_core.worktree import IGNORED, UNTRACKED, Status, look
from unity_safety.undo.checkpoints import modes, renewable
from unity_safety.undo.checkpoints.repository import GitFailed, Repository
from unity_safety.undo.checkpoints.scan import head_stamp
from unity_safety.undo.checkpoints.store import MEGABYTE, Store, on_disk

# Each costs one look at the disk before every unknown program, and memory when one has changed.
MAX_FILES = 3000
MAX_IGNORED_BYTES = 25 * MEGABYTE
# An ignored folder with more than this is a data set or a download. Only its secrets and databases are taken,
# and the few files and small folders that may lie beside the data.
MAX_IN_IGNORED_FOLDER = 500
MAX_BESIDE_DATA = 25
# The parts of the store that one file, and all of them, may take.
PART_FOR_ONE, PART_FOR_ALL = 4, 2


class Listing:
    def __init__(self, store: Store, folder: str) -> None:
        self.store = store
        self.folder = folder
        self.started = time.time_ns()
        self.head = head_stamp(folder)
        self.paths: list[str] = []
        self.left_out: list[str] = []  # Work that is past the limits.
        self.passed_over: set[str] = set()  # What is not watched at all.
        self.output: set[str] = set()  # The folders among that which are ignored build output or caches.
        self.statuses: list[tuple[Repository, Status]] = []
        self.odd_modes: dict[str, int] | None = None
        self._room = store.max_bytes // PART_FOR_ALL
        work, ignored = self._ask_git(folder, git.checkout_root(folder))
        self.work_folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in work]
        self._ignored = set(ignored)
        self._take_work([path for path in work if not os.path.isdir(path)])
        self._take_ignored(sorted(ignored, key=lambda path: (not renewable.is_precious(path), os.path.isdir(path))))
        self._take_work([path for path in work if os.path.isdir(path)])

    def find_odd_modes(self) -> None:
        """It looks at every file, as git has just done."""
        if self.odd_modes is None:
            self.odd_modes = modes.odd_in([self.folder], self.passed_over | self._ignored)

    def _ask_git(self, folder: str, checkout: str | None) -> tuple[list[str], list[str]]:
        if checkout is None:
            return [folder], []
        repository = Repository(checkout, self.store)
        pathspecs = repository.pathspecs([folder])
        try:
            status = repository.status(pathspecs, others=True)
            work = [change.path for change in status.tracked]
            work += [*repository.unreported(pathspecs), *status.paths_with(UNTRACKED)]
            submodules = [path for path in repository.submodules() if is_within(path, folder)]
        except GitFailed:
            return [folder], []
        ignored = status.paths_with(IGNORED)
        # A project in a folder that git ignores has none of its files in git.
        if is_within_any(folder, ignored):
            return [folder], []
        self.statuses.append((repository, status))
        for submodule in submodules:
            inner_work, inner_ignored = self._ask_git(submodule, submodule)
            work += inner_work
            ignored += inner_ignored
        return work, ignored

    def _take_work(self, tops: list[str]) -> None:
        for path, size in self._files(tops, ignored=False):
            if len(self.paths) >= MAX_FILES:
                self.left_out.append(os.path.dirname(path))
                return
            if not self._take(path, size, self.store.max_bytes // PART_FOR_ONE):
                self.left_out.append(path)

    def _take_ignored(self, tops: list[str]) -> None:
        for top in tops:
            for path, size in self._worth_watching(top, MAX_IN_IGNORED_FOLDER):
                limit = min(MAX_IGNORED_BYTES, self.store.max_bytes // PART_FOR_ONE)
                if len(self.paths) >= MAX_FILES or not self._take(path, size, limit):
                    self.left_out += [path] if renewable.is_precious(path) else []

    def _worth_watching(self, top: str, limit: int) -> Iterator[tuple[str, int]]:
        found = list(islice(self._files([top], ignored=True), MAX_IN_IGNORED_FOLDER))
        if len(found) < limit:
            yield from found
        elif top in self._ignored - self.passed_over and len(names_in(top)) <= MAX_BESIDE_DATA:
            for child in _children(top):
                yield from self._worth_watching(child, MAX_BESIDE_DATA)
        else:
            self.passed_over.add(top)
            yield from ((path, size) for path, size in found if renewable.is_precious(path))

    def _take(self, path: str, size: int, limit: int) -> bool:
        if size > min(limit, self._room):
            self.passed_over.add(path)
            return False
        self._room -= on_disk(size)
        self.paths.append(path)
        return True

    def _files(self, tops: list[str], *, ignored: bool) -> Iterator[tuple[str, int]]:
        """Files, links and folders with their sizes, the nearest first."""
        waiting: list[Iterable[str]] = [tops]
        for paths in waiting:
            for path in paths:
                self.store.seconds_left()
                if not (status := look(path)) or (not ignored and path in self._ignored):
                    continue
                is_folder = stat.S_ISDIR(status.st_mode)
                if path != self.folder and _is_renewable(path, is_folder=is_folder, ignored=ignored):
                    self.passed_over.add(path)
                    if is_folder and path in self._ignored and renewable.is_output(path):
                        self.output.add(path)
                    if is_folder and not renewable.is_never_watched(path, is_folder=True):
                        waiting.append(filter(renewable.is_irreplaceable, _children(path)))
                elif is_folder:
                    waiting.append(_children(path))
                    yield path, 0
                elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                    yield path, status.st_size


def _children(folder: str) -> Iterator[str]:
    for name in sorted(names_in(folder)):
        yield os.path.join(folder, name)


def _is_renewable(path: str, *, is_folder: bool, ignored: bool) -> bool:
    if renewable.is_never_watched(path, is_folder=is_folder):
        return True
    if not ignored or f"{os.sep}.git{os.sep}" in path:
        return False
    return renewable.changes_too_often(path) or renewable.is_output_if_ignored(path, is_folder=is_folder)
