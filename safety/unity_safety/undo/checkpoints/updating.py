"""Bringing the standing copy up to date.

Asking git what is unsaved is too slow for every command. A small worktree is scanned instead, and git is asked only
if the scan finds a change that is not accounted for. A large one is listed in the background; see `background`.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator

from unity_core import file_kinds
from unity_core.paths import is_within, is_within_any
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints import entries, renewable, scan
from unity_safety.undo.checkpoints.entries import FILE, TOO_FRESH, Entry
from unity_safety.undo.checkpoints.store import MEGABYTE, CannotSave
from unity_safety.undo.checkpoints.watch import StandingCopy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.undo.checkpoints.listing import Listing

MAX_TOUCHED_BYTES = 25 * MEGABYTE
MAX_NAMED = 5


class Update:
    """After `run`, put the earlier versions into a checkpoint, and only then write the watch: a kill loses nothing."""

    def __init__(self, watch: StandingCopy) -> None:
        self.watch = watch
        self.store = watch.store
        self.touched = watch.take_touched()
        self.before = watch.saved
        # The earlier versions of what has changed.
        self.unexplained: list[Entry] = []
        self.explained: list[Entry] = []  # Moved away, or removed by something known.

    def run(self, listing: Listing | None) -> None:
        watch = self.watch
        scanned = None if watch.is_large or listing else watch.scan()
        if not listing and self._needs_git(scanned):
            from unity_safety.undo.checkpoints.listing import Listing

            listing = Listing(self.store, watch.folder)
        if listing:
            scanned = scan.scan(watch.folder, listing.passed_over, listing.started - entries.TICK_NS)
        self._save_all(list(dict.fromkeys(self._wanted(listing))))
        watch.scanned, watch.is_large = scanned or {}, scanned is None
        self._find_earlier_versions()
        if listing:
            self.unexplained += self._no_longer_clean(listing)
            self._adopt(listing)
        if watch.is_large:
            busy = [watch.folder, *listing.work_folders] if listing else list(map(self.store.path_of, watch.nearby))
            nearby = scan.nearby(busy, watch.unwatched)
            watch.nearby = {self.store.name_of(folder): names for folder, names in nearby.items()}

    def _needs_git(self, scanned: dict[str, int] | None) -> bool:
        return self._is_out_of_step() if self.watch.is_large else not self._is_accounted_for(scanned)

    def _is_out_of_step(self) -> bool:
        """Whether a large worktree cannot wait: a folder arrived, or work came or went and more may have."""
        arrivals = (path for path in self.touched if os.path.isdir(path) and not renewable.is_cache(path))
        if any(not is_within_any(path, self.watch.unwatched) for path in arrivals):
            return True
        if any(not os.path.lexists(path) and not is_within_any(path, self.touched) for path in self.before):
            return True
        return self.watch.has_news_nearby(self.touched)

    def _is_accounted_for(self, scanned: dict[str, int] | None) -> bool:
        """Whether all that changed is watched already, or was named by the tool that changed it."""
        if scanned is None or not self.watch.is_as_listed:
            return False
        names = {name for name, _ in scanned.items() ^ self.watch.scanned.items()}
        names.update(name for name, stamp in scanned.items() if stamp == TOO_FRESH)
        for path in {os.path.join(self.watch.folder, name) for name in names}.difference(self.before):
            if not (path in self.touched and (status := look(path)) and self._may_watch(path, status, set())):
                return False
        return True

    def _wanted(self, listing: Listing | None) -> Iterator[str]:
        if listing:
            yield from listing.paths
            # A listing knows nothing of what changed after it began.
            maybe, since, passed_over = {*self.before, *self.touched}, listing.started, listing.passed_over
        else:
            yield from self.before
            maybe, since, passed_over = self.touched, 0, self.watch.unwatched
        for path in maybe:
            status = look(path)
            if status and status.st_ctime_ns > since - entries.TICK_NS and self._may_watch(path, status, passed_over):
                yield path

    def _may_watch(self, path: str, status: os.stat_result, passed_over: set[str]) -> bool:
        if stat.S_ISDIR(status.st_mode) or status.st_size > MAX_TOUCHED_BYTES:
            return False
        if renewable.is_never_watched(path, is_folder=False) or not is_within(path, self.watch.folder):
            return False
        return renewable.is_irreplaceable(path) or not is_within_any(path, passed_over)

    def _save_all(self, paths: list[str]) -> None:
        self.watch.saved = saved = {}
        try:
            for path in paths:
                if entry := self._present_version(path):
                    saved[path] = entry
        except CannotSave:
            # Out of time. What is new so far is kept, or on a slow disk no try would ever get further.
            saved |= self.before
            self.watch.write(is_complete=False)
            raise

    def _present_version(self, path: str) -> Entry | None:
        status, earlier = look(path), self.before.get(path)
        if not status or status.st_size > self.store.max_bytes // 4:
            return None
        if earlier and earlier.stamp == stamp_of(status):
            return earlier
        self.store.seconds_left()
        try:
            entry = entries.capture(self.store, path)
        except CannotSave:
            self.store.seconds_left()
            return None  # It cannot be read, or is growing past all limits.
        if entry:
            entry.unsaved = entry.kind != entries.FOLDER
        return entry

    def _find_earlier_versions(self) -> None:
        before, saved = self.before, self.watch.saved
        for entry in before.values():
            if saved.get(entry.path) is entry or entries.is_intact(entry):
                continue
            if not is_within_any(entry.path, self.touched) and not _is_routine(entry):
                self.unexplained.append(entry)
            elif not os.path.lexists(entry.path):
                entry.moved = True
                self.explained.append(entry)
        arrived = {entry.content for entry in saved.values() if entry.path not in before and entry.size}
        for entry in self.unexplained:
            entry.unsaved = entry.unsaved and entry.content not in arrived  # It only has a new name.
        # A database and its journal are of use only together.
        databases = {file_kinds.database_of(entry.path) for entry in self.unexplained}
        beside = {database + suffix for database in databases for suffix in ("", *file_kinds.SQLITE_SUFFIXES)}
        beside -= {entry.path for entry in self.unexplained}
        self.unexplained += [before[path].copy() for path in sorted(beside) if path in before]

    def _no_longer_clean(self, listing: Listing) -> Iterator[Entry]:
        watch = self.watch
        known = {*self.before, *map(self.store.path_of, watch.changed)}
        modes = {self.store.path_of(name): mode for name, mode in watch.modes.items()}
        for repository, status in listing.statuses if watch.listed else ():
            for path in sorted({change.path for change in status.changes if change.is_committed} - known):
                if not is_within_any(path, self.touched):
                    entry = repository.entry_in(status.commit, path)
                    entry.stamp, entry.mode = TOO_FRESH, modes.get(path, 0)
                    yield entry
        for path, mode in modes.items():
            if stat.S_ISDIR(mode) and path not in known and not os.path.lexists(path):
                earlier = self.explained if is_within_any(path, self.touched) else self.unexplained
                earlier.append(Entry(path, entries.FOLDER, mode=stat.S_IMODE(mode), moved=earlier is self.explained))

    def _adopt(self, listing: Listing) -> None:
        watch, name_of = self.watch, self.store.name_of
        watch.listed, watch.head = listing.started, listing.head
        watch.changed = [name_of(change.path) for _, status in listing.statuses for change in status.tracked]
        watch.left_out = [name_of(path) for path in listing.left_out[:MAX_NAMED]]
        watch.ignored_output = sorted(map(name_of, listing.output))
        watch.passed_over, watch.unwatched = sorted(map(name_of, listing.passed_over)), listing.passed_over
        if not watch.is_large:
            listing.find_odd_modes()
        if listing.odd_modes is not None:
            watch.modes = {name_of(path): mode for path, mode in listing.odd_modes.items()}


def _is_routine(entry: Entry) -> bool:
    """A change that loses nothing: more text at a file's end, an approval that the client stores, git's own work."""
    status = look(entry.path)
    inner, in_git, _ = entry.path.partition(f"{os.sep}.git{os.sep}")
    if in_git:
        return os.path.isdir(os.path.join(inner, ".git"))
    if not status or entry.kind != FILE or not stat.S_ISREG(status.st_mode):
        return False
    if entry.path.endswith(os.path.join(".claude", "settings.local.json")):
        return status.st_size > entry.size
    if entry.path.endswith(file_kinds.SQLITE_SUFFIXES):
        return entry.path.endswith("-shm")  # Readers write that too.
    return status.st_size >= entry.size and entries.digest_of(entry.path, limit=entry.size) == entry.content
