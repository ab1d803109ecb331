"""A standing copy of a worktree's unsaved work, so that it is safe before a program that may do anything.

Asking git what is unsaved is too slow for every command. A small worktree is scanned instead, and git is asked only
if the scan finds a change that is not accounted for. A large one is listed in the background; see `background`.
"""

from __future__ import annotations

import os
import stat
from functools import cached_property

from unity_core import files
from unity_core.checkpoints import entries, renewable, scan
from unity_core.checkpoints.entries import FILE, TOO_FRESH, Entry, look, stamp_of
from unity_core.checkpoints.store import MEGABYTE, CannotSave, Store, short_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_core.checkpoints.listing import Listing

FOLDER = "watches"
MAX_TOUCHED_BYTES = 25 * MEGABYTE
MAX_NAMED = 5
STORED = ("listed", "head", "is_large", "changed", "left_out", "announced", "passed_over", "ignored_output", "scanned")


def file_of(store: Store, folder: str, suffix: str) -> str:
    return store.path(FOLDER, f"{short_key(store.name_of(folder))}.{suffix}")


def note_touched(store: Store, folder: str, paths: list[str]) -> None:
    """Say that something known changes these paths: they are to be watched, and no unknown program is to blame."""
    if paths and os.path.exists(file_of(store, folder, "json")):
        with files.open_private(file_of(store, folder, "touched")) as file:
            file.write(b"".join(os.fsencode(path) + b"\0" for path in paths))


class Changes:
    """The earlier versions of what has changed since the last update."""

    def __init__(self) -> None:
        self.unexplained: list[Entry] = []
        self.explained: list[Entry] = []  # Moved away, or removed by something known.


class Watch:
    def __init__(self, store: Store, folder: str) -> None:
        self.store = store
        self.folder = folder
        self._stored = stored = files.read_state(file_of(store, folder, "json"))
        self.listed: int = stored.get("listed", 0)  # When git was last asked, in nanoseconds.
        self.is_large: bool = stored.get("is_large", False)
        self.head: int = stored.get("head", 0)
        self.changed: list[str] = stored.get("changed", [])  # Tracked files that were not as committed.
        self.left_out: list[str] = stored.get("left_out", [])
        self.announced: list[str] = stored.get("announced", [])  # Those of them that the user was told about.
        self.passed_over: list[str] = stored.get("passed_over", [])
        self.ignored_output: list[str] = stored.get("ignored_output", [])
        self.scanned: dict[str, int] = stored.get("scanned", {})
        self._is_changed = False

    @cached_property
    def saved(self) -> dict[str, Entry]:
        found = (Entry.from_json(self.store, each) for each in self._stored.get("saved", []))
        return {entry.path: entry for entry in found}

    @property
    def unwatched(self) -> set[str]:
        return set(map(self.store.path_of, self.passed_over))

    @property
    def output(self) -> set[str]:
        """The build output and caches that git ignores, and tracks nothing of."""
        return set(map(self.store.path_of, self.ignored_output))

    @property
    def is_as_listed(self) -> bool:
        """Whether git still holds what it did when it was last asked."""
        return bool(self.listed) and self.head == scan.head_stamp(self.folder)

    def update(self, listing: Listing | None = None) -> Changes:
        """Save what is new. Put the changes into a checkpoint, and only then `write`, or a kill would lose them."""
        touched = self._touched()
        scanned = None if self.is_large or listing else self._scan(None)
        if listing is None:
            if not touched and self._is_at_rest(scanned):
                return Changes()
            if self._is_out_of_step(touched) if self.is_large else not self._is_accounted_for(scanned, touched):
                listing = self.new_listing()
        if listing:
            scanned = self._scan(listing)
        before = self.saved
        self._save_all(list(dict.fromkeys(self._wanted(listing, before, touched))), before)
        self.scanned, self.is_large = scanned or {}, scanned is None
        changes = self._changes(before, touched)
        if listing:
            changes.unexplained += self._no_longer_clean(listing, before, touched)
            self._adopt(listing)
        return changes

    def _save_all(self, paths: list[str], before: dict[str, Entry]) -> None:
        self.saved, self._is_changed = {}, True
        try:
            for path in paths:
                self._keep(path, before.get(path))
        except CannotSave:
            # Out of time. What is new so far is kept, or on a slow disk no try would ever get further.
            self.saved |= before
            self._write_state()
            raise

    def _changes(self, before: dict[str, Entry], touched: set[str]) -> Changes:
        changes = Changes()
        for entry in before.values():
            if self.saved.get(entry.path) is not entry and not entries.is_intact(entry):
                self._sort(entry, touched, changes)
        arrived = {entry.content for entry in self.saved.values() if entry.path not in before and entry.size}
        for entry in changes.unexplained:
            entry.unsaved = entry.unsaved and entry.content not in arrived  # It only has a new name.
        # A database and its journal are of use only together.
        databases = {entries.database_of(entry.path) for entry in changes.unexplained}
        beside = {database + suffix for database in databases for suffix in ("", *entries.SQLITE_SUFFIXES)}
        beside -= {entry.path for entry in changes.unexplained}
        changes.unexplained += [before[path].copy() for path in sorted(beside) if path in before]
        return changes

    def is_slow_to_list(self) -> bool:
        return self.is_large if self.listed else self._scan(None) is None

    def new_listing(self) -> Listing:
        from unity_core.checkpoints.listing import Listing

        return Listing(self.store, self.folder)

    def announce(self) -> list[str]:
        """What is left out, and was not named to the user before."""
        if news := [name for name in self.left_out if name not in self.announced]:
            path = file_of(self.store, self.folder, "json")
            self.store.write(path, files.read_state(path) | {"announced": self.left_out})
        return [self.store.path_of(name) for name in news]

    def write(self) -> None:
        if self._is_changed:
            self._write_state()
        else:
            os.utime(file_of(self.store, self.folder, "json"))  # Its age is the time since it was last of use.
        files.remove(file_of(self.store, self.folder, "taken"))

    def _write_state(self) -> None:
        stored = {name: getattr(self, name) for name in STORED}
        stored["saved"] = [entry.to_json(self.store) for entry in self.saved.values()]
        files.make_folders(self.store.path(FOLDER), 0o700)
        self.store.write(file_of(self.store, self.folder, "json"), stored)
        self._stored, self._is_changed = stored, False

    def _touched(self) -> set[str]:
        """Others add to the file without the lock, so it is moved out of their way first."""
        taken = file_of(self.store, self.folder, "taken")
        try:
            if not os.path.exists(taken):
                os.replace(file_of(self.store, self.folder, "touched"), taken)
            with open(taken, "rb") as file:
                return {os.fsdecode(path) for path in file.read().split(b"\0") if path}
        except OSError:
            return set()

    def _scan(self, listing: Listing | None) -> dict[str, int] | None:
        if listing:
            return scan.scan(self.folder, listing.passed_over, listing.started - entries.TICK_NS)
        return scan.scan(self.folder, self.unwatched)

    def _is_at_rest(self, scanned: dict[str, int] | None) -> bool:
        """The usual case, told without building a single entry."""
        if not self.is_large:
            return scanned == self.scanned and TOO_FRESH not in self.scanned.values() and self.is_as_listed
        for each in self._stored.get("saved", []):
            status = look(self.store.path_of(each["path"]))
            if not status or (each["kind"] != entries.FOLDER and stamp_of(status) != each["stamp"]):
                return False
        return True

    def _is_out_of_step(self, touched: set[str]) -> bool:
        """Whether a large worktree needs git at once: a whole folder arrived, or work vanished and more may have."""
        if any(os.path.isdir(path) and not renewable.is_cache(path) for path in touched):
            return True
        return any(not os.path.lexists(path) and not entries.is_within(path, touched) for path in self.saved)

    def _is_accounted_for(self, scanned: dict[str, int] | None, touched: set[str]) -> bool:
        """Whether all that changed is watched already, or was named by the tool that changed it."""
        if scanned is None or not self.is_as_listed:
            return False
        names = {name for name, _ in scanned.items() ^ self.scanned.items()}
        names.update(name for name, stamp in scanned.items() if stamp == TOO_FRESH)
        for path in {os.path.join(self.folder, name) for name in names}.difference(self.saved):
            if not (path in touched and (status := look(path)) and self._may_watch(path, status, set())):
                return False
        return True

    def _wanted(self, listing: Listing | None, before: dict[str, Entry], touched: set[str]) -> Iterator[str]:
        yield from listing.paths if listing else before
        passed_over = listing.passed_over if listing else self.unwatched
        # A listing knows nothing of what changed after it began.
        since = listing.started - entries.TICK_NS if listing else 0
        for path in (*before, *touched) if listing else touched:
            if (status := look(path)) and status.st_ctime_ns > since and self._may_watch(path, status, passed_over):
                yield path

    def _may_watch(self, path: str, status: os.stat_result, passed_over: set[str]) -> bool:
        if stat.S_ISDIR(status.st_mode) or status.st_size > MAX_TOUCHED_BYTES:
            return False
        if renewable.is_never_watched(path, is_folder=False) or not entries.is_within(path, {self.folder}):
            return False
        return renewable.is_precious(path) or not entries.is_within(path, passed_over)

    def _keep(self, path: str, earlier: Entry | None) -> None:
        status = look(path)
        if earlier and status and earlier.stamp == stamp_of(status):
            self.saved[path] = earlier
        elif status and status.st_size <= self.store.max_bytes // 4:
            self.store.seconds_left()
            try:
                entry = entries.capture(self.store, path)
            except CannotSave:
                self.store.seconds_left()
                return  # It cannot be read, or is growing past all limits.
            if entry:
                entry.unsaved = entry.kind != entries.FOLDER
                self.saved[path] = entry

    def _sort(self, entry: Entry, touched: set[str], changes: Changes) -> None:
        if os.path.lexists(entry.path):
            if not entries.is_within(entry.path, touched) and not _is_routine(entry):
                changes.unexplained.append(entry)
        elif entries.is_within(entry.path, touched) or _is_routine(entry):
            entry.moved = True
            changes.explained.append(entry)
        else:
            changes.unexplained.append(entry)

    def _no_longer_clean(self, listing: Listing, before: dict[str, Entry], touched: set[str]) -> Iterator[Entry]:
        from unity_core.checkpoints.saving import committed

        known = {*before, *map(self.store.path_of, self.changed)}
        for repository, status in listing.statuses if self.listed else ():
            paths = [path for path in sorted(status.committed - known) if not entries.is_within(path, touched)]
            for entry in committed(repository, status.commit, paths):
                entry.stamp = TOO_FRESH
                yield entry

    def _adopt(self, listing: Listing) -> None:
        name_of = self.store.name_of
        self.listed, self.head = listing.started, listing.head
        self.changed = [name_of(path) for _, status in listing.statuses for path in status.changed]
        self.left_out = [name_of(path) for path in listing.left_out[:MAX_NAMED]]
        self.ignored_output = sorted(map(name_of, listing.output))
        self.passed_over = sorted(map(name_of, listing.passed_over))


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
    if entry.path.endswith(entries.SQLITE_SUFFIXES):
        return entry.path.endswith("-shm")  # Readers write that too.
    return status.st_size >= entry.size and entries.digest_of(entry.path, limit=entry.size) == entry.content
