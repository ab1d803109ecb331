"""A standing copy of a worktree's unsaved work, so that it is safe before a program that may do anything.

Asking git what is unsaved is too slow for every command. A small worktree is scanned instead, and git is asked only
if the scan finds a change that is not accounted for. A large one is listed in the background; see `background`.
"""

from __future__ import annotations

import os
import stat

from unity_core import files, git
from unity_core.checkpoints import entries, renewable
from unity_core.checkpoints.entries import FILE, Entry, lasting_stamp, look, stamp_of
from unity_core.checkpoints.store import MEGABYTE, CannotSave, Store, short_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_core.checkpoints.listing import Listing

FOLDER = "watches"
MAX_SCANNED = 2000
MAX_TOUCHED_BYTES = 25 * MEGABYTE
MAX_NAMED = 5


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
        self.saved = {entry.path: entry for entry in (Entry.from_json(store, each) for each in stored.get("saved", []))}
        self.changed: list[str] = stored.get("changed", [])  # Tracked files that were not as committed.
        self.left_out: list[str] = stored.get("left_out", [])
        self.announced: list[str] = stored.get("announced", [])  # Those of them that the user was told about.
        self.passed_over: list[str] = stored.get("passed_over", [])
        self.scanned: dict[str, int] = stored.get("scanned", {})

    def update(self, listing: Listing | None = None) -> Changes:
        """Save what is new. Put the changes into a checkpoint, and only then `write`, or a kill would lose them."""
        touched = self._touched()
        if listing is None and self.is_large and self._is_out_of_step(touched):
            listing = self.new_listing()
        if listing or not self.is_large:
            scanned = self._scan(listing)
            if listing is None and not self._is_accounted_for(scanned, touched):
                listing = self.new_listing()
                scanned = self._scan(listing)
            self.scanned = scanned or {}
            self.is_large = scanned is None
        changes, before = Changes(), self.saved
        self.saved = {}
        for path in dict.fromkeys(self._wanted(listing, before, touched)):
            self._keep(path, before.get(path))
        for entry in before.values():
            if self.saved.get(entry.path) is not entry and not entries.is_intact(entry):
                self._sort(entry, touched, changes)
        arrived = {entry.content for entry in self.saved.values() if entry.path not in before and entry.size}
        for entry in changes.unexplained:
            entry.unsaved = entry.unsaved and entry.content not in arrived  # It only has a new name.
        if listing:
            changes.unexplained += self._no_longer_clean(listing, before, touched)
            self._adopt(listing)
        return changes

    def is_slow_to_list(self) -> bool:
        return self.is_large if self.listed else self._scan(None) is None

    def new_listing(self) -> Listing:
        from unity_core.checkpoints.listing import Listing

        return Listing(self.store, self.folder)

    def write(self) -> None:
        names = ("listed", "is_large", "changed", "left_out", "announced", "passed_over", "scanned")
        stored = {name: getattr(self, name) for name in names}
        stored["folder"] = self.store.name_of(self.folder)
        stored["saved"] = [entry.to_json(self.store) for entry in self.saved.values()]
        if stored != self._stored:
            files.make_folders(self.store.path(FOLDER), 0o700)
            self.store.write(file_of(self.store, self.folder, "json"), stored)
            self._stored = stored
        else:
            os.utime(file_of(self.store, self.folder, "json"))  # Its age is the time since it was last of use.
        files.remove(file_of(self.store, self.folder, "taken"))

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
        """Each file's stamp by its name, or None if there are too many. What `listing` may have missed gets -1."""
        name_of = self.store.name_of
        passed_over = set(map(name_of, listing.passed_over) if listing else self.passed_over)
        found: dict[str, int] = {}
        for name, status in self._walk(passed_over):
            if len(found) > MAX_SCANNED:
                return None
            if stat.S_ISDIR(status.st_mode):
                found[name] = 1
            elif listing and status.st_ctime_ns > listing.started - entries.TICK_NS:
                found[name] = -1
            else:
                found[name] = lasting_stamp(status)
        return found

    def _walk(self, passed_over: set[str]) -> Iterator[tuple[str, os.stat_result]]:
        # A commit or a reset changes what git holds without changing a file.
        checkout = git.checkout_root(self.folder)
        if checkout and (status := look(os.path.join(git.git_dir(checkout), "logs", "HEAD"))):
            yield ".git", status
        waiting = [self.folder]
        while waiting:
            try:
                with os.scandir(waiting.pop()) as children:
                    for child in children:
                        name = self.store.name_of(child.path)
                        if child.name == ".git" or name in passed_over or not (status := look(child.path)):
                            continue
                        is_folder = stat.S_ISDIR(status.st_mode)
                        if not renewable.is_never_watched(child.path, is_folder=is_folder):
                            yield name, status
                            if is_folder:
                                waiting.append(child.path)
            except OSError:
                continue

    def _is_out_of_step(self, touched: set[str]) -> bool:
        """Whether a large worktree needs git at once: a whole folder arrived, or work vanished and more may have."""
        if any(os.path.isdir(path) and not renewable.is_cache(path) for path in touched):
            return True
        return any(not os.path.lexists(path) and not entries.is_within(path, touched) for path in self.saved)

    def _is_accounted_for(self, scanned: dict[str, int] | None, touched: set[str]) -> bool:
        """Whether all that changed is watched already, or was named by the tool that changed it."""
        if scanned is None or not self.listed:
            return False
        names = {name for name, _ in scanned.items() ^ self.scanned.items()}
        names.update(name for name, stamp in scanned.items() if stamp == -1)
        paths = map(self.store.path_of, names)
        return all(path in self.saved or (path in touched and os.path.isfile(path)) for path in paths)

    def _wanted(self, listing: Listing | None, before: dict[str, Entry], touched: set[str]) -> Iterator[str]:
        yield from listing.paths if listing else before
        passed_over = listing.passed_over if listing else set(map(self.store.path_of, self.passed_over))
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
                entry.stamp = -1
                yield entry

    def _adopt(self, listing: Listing) -> None:
        name_of = self.store.name_of
        self.listed = listing.started
        self.changed = [name_of(path) for _, status in listing.statuses for path in status.changed]
        self.left_out = [name_of(path) for path in listing.left_out[:MAX_NAMED]]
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
        return False
    return status.st_size >= entry.size and entries.digest_of(entry.path, limit=entry.size) == entry.content
