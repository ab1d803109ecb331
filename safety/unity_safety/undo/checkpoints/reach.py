"""All that goes with some paths, with build output and caches set apart."""

import os
import stat
from collections.abc import Iterator
from itertools import takewhile

from unity_core import file_kinds
from unity_core.files import names_in
from unity_core.paths import is_within, lineage
from unity_core.worktree import look
from unity_safety.undo.checkpoints import renewable
from unity_safety.undo.checkpoints.repository import Repository


class Reach:
    """Iterating walks the disk anew and keeps no list of files, so its memory does not grow with their number."""

    def __init__(self, tops: list[str], repository: Repository | None, root: str) -> None:
        self.repository = repository
        self.tops = tops
        self.passed_over: set[str] = set()  # Build output and caches.
        self.output: set[str] = set()  # Of those, all but the proven caches.
        self.checkouts: set[str] = set()  # Repositories inside, which have rules of their own.
        self._boundary = repository.checkout if repository else root
        self._ignored: dict[str, bool] = {}

    def __iter__(self) -> Iterator[tuple[str, os.stat_result]]:
        waiting = self._outside_output()
        while waiting:
            doubtful = []
            while waiting:
                path = waiting.pop()
                if not (status := look(path)):
                    continue
                is_folder = stat.S_ISDIR(status.st_mode)
                if is_folder and path != self._boundary and os.path.lexists(os.path.join(path, ".git")):
                    self.checkouts.add(path)
                elif self._is_doubtful(path, is_folder=is_folder):
                    doubtful.append(path)
                elif self._ignored.get(path) or (is_folder and self._is_cache(path)):
                    self.passed_over.add(path)
                    if not (self._is_cache(path) if is_folder else renewable.is_litter(path)):
                        self.output.add(path)
                        waiting += _kept_in_output(path) if is_folder else []
                else:
                    yield path, status
                    if is_folder:
                        waiting += _children(path)
            self._ask_git(doubtful)
            waiting = doubtful

    def _is_cache(self, folder: str) -> bool:
        return folder != self._boundary and renewable.is_cache(folder)

    def _is_doubtful(self, path: str, *, is_folder: bool) -> bool:
        """Whether it is build output depends on whether git ignores it, and git has not been asked yet."""
        if not self.repository or path in self._ignored or path == self._boundary:
            return False
        return renewable.is_output_if_ignored(path, is_folder=is_folder)

    def _ask_git(self, paths: list[str]) -> None:
        if paths and self.repository:
            ignored = self.repository.ignored(paths)
            self._ignored |= {path: path in ignored for path in paths}

    def _outside_output(self) -> list[str]:
        """The tops that do not lie in build output or a cache."""
        above = {parent: list(self._up_from(parent)) for parent in set(map(os.path.dirname, self.tops))}
        folders = {folder for chain in above.values() for folder in chain}
        self._ask_git([folder for folder in folders if self._is_doubtful(folder, is_folder=True)])
        output = {folder for folder in folders if self._ignored.get(folder) or self._is_cache(folder)}
        kept = []
        for top in self.tops:
            if output.isdisjoint(above[os.path.dirname(top)]) or _is_kept_in_output(top):
                kept.append(top)
            else:
                self.passed_over.add(top)
                in_cache = any(map(self._is_cache, above[os.path.dirname(top)]))
                if not os.path.isdir(top) or not (in_cache or self._is_cache(top)):
                    self.output.add(top)
        return kept[::-1]

    def _up_from(self, folder: str) -> Iterator[str]:
        """As far as the checkout or the project: what those lie in is no concern of theirs."""
        return takewhile(lambda above: not is_within(self._boundary, above), lineage(folder))


def _kept_in_output(folder: str) -> Iterator[str]:
    """Secrets at any depth. Deeper down, a document or a database is most likely the build's own."""
    for child in _children(folder):
        if _is_kept_in_output(child):
            yield child
        elif not os.path.islink(child) and not _is_installed(child):
            for parent, inner, names in os.walk(child):
                inner[:] = [name for name in inner if not _is_installed(os.path.join(parent, name))]
                yield from filter(renewable.may_be_secret, (os.path.join(parent, name) for name in names))


def _is_installed(folder: str) -> bool:
    """Packages bring certificates, and keys for their tests."""
    return os.path.basename(folder).lower() in file_kinds.THIRD_PARTY or renewable.is_cache(folder)


def _is_kept_in_output(path: str) -> bool:
    return renewable.is_irreplaceable(path) or os.path.isdir(os.path.join(path, ".git"))


def _children(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in sorted(names_in(folder), reverse=True)]
