"""Saving what a command is known to put at risk: the bytes that git lacks, and for the rest where git has them."""

import os
import stat
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from unity_core import file_kinds, git
from unity_core.paths import is_within, is_within_any
from unity_core.worktree import Change, look
from unity_safety.undo.checkpoints import entries, renewable
from unity_safety.undo.checkpoints.entries import ABSENT, BLOB, FILE, FOLDER, STAGED, Entry
from unity_safety.undo.checkpoints.reach import Reach
from unity_safety.undo.checkpoints.repository import GitFailed, Repository
from unity_safety.undo.checkpoints.store import MEGABYTE, CannotSave, Store, on_disk

# Up to here each file is compared with git's by its bytes. Beyond, that takes too long, and `git status` decides.
MAX_COMPARED = 2000
# Of something that does not fit, small files are still saved in case the user agrees, up to this part of the store.
PART_FOR_REMNANTS = 10


class Saver:
    """Its methods give entries as they save. What they cannot save lands in `failures`, and they carry on."""

    def __init__(self, store: Store, doomed: set[str]) -> None:
        self.store = store
        self.doomed = doomed  # What the command deletes: a repository in there can give nothing back.
        self.failures: dict[str, str] = {}
        self.output: set[str] = set()  # Build output that it has met, and not saved.
        self.limit = store.max_bytes
        self.used = 0
        self._free = store.max_bytes - store.size

    def has_room(self, size: int) -> bool:
        """All but the last day's losses can give way. Those are counted only if the free room is not enough."""
        needed = self.used + size
        return needed <= self.limit and (needed <= self._free or needed <= self.store.max_bytes - self._promised)

    @cached_property
    def _promised(self) -> int:
        from unity_safety.undo.checkpoints import pruning

        return pruning.promised_bytes(self.store)

    def _why_not(self, size: int) -> str:
        if self.used + size > self.limit:
            return self.store.too_large
        return "the disk has no room for a copy" if self.has_room(size) else self.store.crowded

    def paths(self, paths: list[str]) -> Iterator[Entry]:
        """Files, links, and folders with all in them."""
        named = set(_with_database_files(paths))
        checkouts: dict[str, str | None] = {}
        groups: dict[str | None, list[str]] = {}
        for path in sorted(named):
            parent = os.path.dirname(path)
            if os.path.lexists(path) and not is_within_any(parent, named):
                if parent not in checkouts:
                    checkouts[parent] = git.checkout_root(parent)
                groups.setdefault(checkouts[parent], []).append(path)
        for checkout, tops in groups.items():
            yield from self._in_checkout(checkout, tops)

    def _in_checkout(self, checkout: str | None, tops: list[str]) -> Iterator[Entry]:
        try:
            yield from self._save(Repository(checkout, self.store) if checkout else None, tops)
        except GitFailed:
            # A damaged or distrusted repository is no reason to lose files.
            yield from self._save(None, tops, boundary=checkout)

    def _save(self, repository: Repository | None, tops: list[str], boundary: str | None = None) -> Iterator[Entry]:
        reach = Reach(tops, repository, boundary or self.store.root)
        blobs: dict[str, str] = {}
        if repository and not is_within_any(repository.folder, self.doomed):
            if next(islice(reach, MAX_COMPARED, None), None):
                reach = Reach([], repository, self.store.root)
                yield from self._by_status(repository, tops, reach)
            else:
                blobs = repository.blobs(tops)
        fits = self._fits(reach, blobs)
        remnants_end = self.used + self.limit // PART_FOR_REMNANTS
        for path, status in self._with_tracked_output(reach, blobs):
            self.store.seconds_left()
            if repository and (entry := self._in_git(repository, path, status, blobs.get(path))):
                yield entry
            elif not fits and stat.S_ISREG(status.st_mode) and self.used + status.st_size > remnants_end:
                yield entries.lost(path, entries.NO_ROOM, status)
            elif entry := self.copy(path, status):
                entry.unsaved = entry.kind != FOLDER and not _differs_only_in_form(entry, blobs.get(path))
                # Most likely a build put it there.
                entry.output = os.path.dirname(path) in reach.output and renewable.is_document(path)
                yield entry
        self.output |= reach.output
        for inner in sorted(reach.checkouts):
            yield from self._in_checkout(inner, [inner])

    def _by_status(self, repository: Repository, tops: list[str], reach: Reach) -> Iterator[Entry]:
        """Remember the commit for what is clean, and leave the rest to `reach`."""
        pathspecs, named = repository.pathspecs(tops), set(tops)
        status = repository.status(pathspecs)
        changed = [change.path for change in status.tracked]
        index = repository.index(pathspecs)
        rest = [*changed, *repository.unreported(pathspecs, index), *repository.others(pathspecs, "--directory")]
        rest += repository.submodules(index)
        # Git names an untracked folder even if only a part of it was asked about.
        untracked = set(rest)
        reach.tops = sorted({path for path in rest if is_within_any(path, named)})
        reach.tops += [top for top in tops if is_within_any(os.path.dirname(top), untracked)]
        if repository.checkout in named:
            reach.tops.append(os.path.join(repository.checkout, ".git"))
        yield from (Entry(path, ABSENT) for path in changed if not os.path.lexists(path))
        if status.commit:
            yield from _clean(repository, status.commit, sorted(named.difference(reach.tops)), set(reach.tops))

    def _fits(self, reach: Reach, blobs: dict[str, str]) -> bool:
        """Find out before copying: a save that fails half-way has pushed older checkpoints out for nothing."""
        total, largest, largest_size = 0, "", 0
        for path, status in reach:
            self.store.seconds_left()
            if stat.S_ISREG(status.st_mode) and path not in blobs:
                total += on_disk(status.st_size)
                if status.st_size >= largest_size:
                    largest, largest_size = path, status.st_size
                if total > self.limit:
                    break
        if not total or (self.has_room(total) and self.store.has_room(total)):
            return True
        if largest_size * 2 < total:
            largest = next((top for top in reach.tops if is_within(largest, top)), largest)
        self.failures[largest] = self._why_not(total)
        return False

    def _with_tracked_output(self, reach: Reach, blobs: dict[str, str]) -> Iterator[tuple[str, os.stat_result]]:
        yield from reach
        for path in blobs if reach.passed_over else ():
            if is_within_any(path, reach.passed_over) and (status := look(path)):
                yield path, status

    def _in_git(self, repository: Repository, path: str, status: os.stat_result, blob: str | None) -> Entry | None:
        if not blob or not stat.S_ISREG(status.st_mode):
            return None
        entry = entries.describe(path, BLOB, blob, status)
        entry.repository = repository.folder
        if entries.is_blob(path, status.st_size, blob):
            return entry
        if os.path.isdir(os.path.join(repository.folder, "lfs")):
            entry.kind, entry.content = FILE, entries.digest_of(path)
            if os.path.isfile(lfs_path(entry)):
                return entry
        return None

    def copy(self, path: str, status: os.stat_result) -> Entry | None:
        """If it cannot be saved, the entry says so."""
        size = status.st_size if stat.S_ISREG(status.st_mode) else 0
        if size and not self.has_room(size):
            self.failures[path] = self._why_not(size)
            return entries.lost(path, entries.NO_ROOM, status)
        try:
            if stat.S_ISDIR(status.st_mode) and not os.access(path, os.R_OK | os.X_OK):
                raise CannotSave("it cannot be read")
            entry = entries.capture(self.store, path)
        except CannotSave as error:
            self.failures[path] = error.problem
            return entries.lost(path, entries.NOT_COPIED, status)
        if entry and entry.kind == FILE:
            self.used += on_disk(entry.size)
        return entry

    def uncommitted(self, repository: Repository, pathspecs: list[str], *, staged: bool) -> Iterator[Entry]:
        """Edits to tracked files, and with `staged` the versions that only the index has."""
        changes = repository.status(pathspecs).tracked
        hidden = repository.unreported(pathspecs, repository.index(pathspecs))
        yield from self.paths(_standing_at([change.path for change in changes] + hidden))
        for change in filter(_is_only_in_index, changes if staged else ()):
            path, object_id = change.path, change.staged_id
            digest, size = repository.keep_output("cat-file", "blob", object_id)
            where = {"repository": repository.checkout, "name": repository.name_of(path), "object_id": object_id}
            yield Entry(f"{path}.staged", STAGED, digest, mode=0o600, size=size, unsaved=True, **where)

    def tracked(self, repository: Repository, tops: list[str]) -> Iterator[Entry]:
        """The files there that git tracks, and no others."""
        paths = repository.tracked(tops, limit=MAX_COMPARED)
        if paths is not None:
            named = set(tops)
            yield from self.paths([path for path in paths if is_within_any(path, named)])
        elif commit := repository.resolve("HEAD"):
            yield from _clean(
                repository, commit, tops, set(repository.others(repository.pathspecs(tops), "--directory"))
            )

    def in_the_way(self, repository: Repository, revision: str, pathspecs: list[str]) -> Iterator[Entry]:
        """What is not tracked, and stands where the revision has a file or a folder."""
        return self.paths(_standing_at(repository.new_in(revision, pathspecs)))


def _is_only_in_index(change: Change) -> bool:
    """Whether a version is staged that neither the commit nor the disk has."""
    staged, unstaged = change.code[0], change.code[1]
    return bool(change.staged_id) and staged in "MAT" and unstaged != " "


def _standing_at(paths: list[str]) -> list[str]:
    """What git clears away to write files at these paths: what is there, or a file or link where it needs a folder."""
    places, folders = set(), set()
    for path in paths:
        blocker, place = path, os.path.dirname(path)
        while place not in folders and place != os.path.dirname(place):
            if os.path.islink(place) or os.path.isfile(place):
                blocker = place
            elif os.path.realpath(place) == place and os.path.isdir(place):
                folders.add(place)
                break
            place = os.path.dirname(place)
        places.add(blocker)
    return list(places)


def _clean(repository: Repository, commit: str, tops: list[str], others: set[str]) -> Iterator[Entry]:
    """One entry stands for a whole folder, but for the `others` in it and for modes that git does not keep."""
    from unity_safety.undo.checkpoints import modes

    odd = modes.odd_in(tops, others)
    for path in dict.fromkeys([*tops, *odd]):
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        if is_folder and path in odd:
            yield Entry(path, FOLDER, mode=stat.S_IMODE(odd[path]))
        if not is_folder or path in tops:
            entry = repository.entry_in(commit, path)
            entry.whole_folder, entry.mode = is_folder, odd.get(path, 0)
            yield entry


def lfs_path(entry: Entry) -> str:
    """Git LFS names its objects as the store does."""
    digest = entry.content
    return os.path.join(entry.repository, "lfs", "objects", digest[:2], digest[2:4], digest)


def _with_database_files(paths: list[str]) -> Iterator[str]:
    for path in paths:
        yield path
        database = file_kinds.database_of(path)
        beside = [name for name in (database + suffix for suffix in file_kinds.SQLITE_SUFFIXES) if os.path.isfile(name)]
        if beside:
            yield from (database, *beside)


def _differs_only_in_form(entry: Entry, blob: str | None) -> bool:
    """Whether a tracked file that had to be copied holds no edit: it is a link, or git converts its line endings."""
    if not blob or entry.kind == entries.LOST or entry.size > MEGABYTE:
        return False
    return blob in entries.blob_ids(entry.path, like=blob)
