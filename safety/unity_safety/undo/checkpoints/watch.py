"""A standing copy of a worktree's unsaved work, so that it is safe before a program that may do anything.

This is its list, and the check that the list still holds, which most commands need and nothing more. The check takes
no lock and starts no git. When it fails, `updating` brings the copy up to date.
"""

import os
from functools import cached_property
from itertools import starmap

from unity_core import files
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints import scan
from unity_safety.undo.checkpoints.entries import TOO_FRESH, Entry
from unity_safety.undo.checkpoints.store import Store, short_key

WATCHES = "watches"
STORED = (
    "listed", "head", "is_large", "changed", "left_out", "announced", "passed_over", "ignored_output", "scanned",
    "modes", "nearby",
)  # fmt: skip


def file_of(store: Store, folder: str, suffix: str) -> str:
    return store.path(WATCHES, f"{short_key(store.name_of(folder))}.{suffix}")


def note_touched(store: Store, folder: str, paths: list[str]) -> None:
    """Say that something known changes these paths: they are to be watched, and no unknown program is to blame."""
    if paths and os.path.exists(file_of(store, folder, "json")):
        with files.open_private(file_of(store, folder, "touched")) as file:
            file.write(b"".join(os.fsencode(path) + b"\0" for path in paths))


class StandingCopy:
    def __init__(self, store: Store, folder: str) -> None:
        self.store = store
        self.folder = folder
        stored = files.read_state(self._file("json"))
        self.listed: int = stored.get("listed", 0)  # When git was last asked, in nanoseconds.
        self.is_large: bool = stored.get("is_large", False)
        self.head: int = stored.get("head", 0)
        self.changed: list[str] = stored.get("changed", [])  # Tracked files that were not as committed.
        self.left_out: list[str] = stored.get("left_out", [])
        self.announced: list[str] = stored.get("announced", [])  # Those of them that the user was told about.
        self.passed_over: list[str] = stored.get("passed_over", [])
        self.ignored_output: list[str] = stored.get("ignored_output", [])
        self.scanned: dict[str, int] = stored.get("scanned", {})  # Of a small worktree.
        self.modes: dict[str, int] = stored.get("modes", {})  # Those that a checkout would not give.
        self.nearby: dict[str, list[str]] = stored.get("nearby", {})  # A large one's busy folders, and their names.
        self._rows = stored.get("saved", [])
        # Enough for the check, which need not build a single entry. A folder has no stamp.
        self._stamps: dict[str, int] = {store.path_of(row["path"]): row.get("stamp", 0) for row in self._rows}

    def is_of(self, store: Store, folder: str) -> bool:
        return (self.store.root, self.folder) == (store.root, folder)

    def _file(self, suffix: str) -> str:
        return file_of(self.store, self.folder, suffix)

    @cached_property
    def saved(self) -> dict[str, Entry]:
        found = {}
        while self._rows:  # At the limit of files, rows and entries together take too much memory.
            entry = Entry.from_json(self.store, self._rows.pop())
            found[entry.path] = entry
        return found

    @cached_property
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

    def is_at_rest(self) -> bool:
        if not self.listed or any(os.path.exists(self._file(suffix)) for suffix in ("touched", "taken")):
            return False
        if self.is_large:
            return all(starmap(_is_unchanged, self._stamps.items())) and not self.has_news_nearby(set())
        return TOO_FRESH not in self.scanned.values() and self.is_as_listed and self.scan() == self.scanned

    def scan(self) -> dict[str, int] | None:
        return scan.scan(self.folder, self.unwatched)

    def has_news_nearby(self, touched: set[str]) -> bool:
        """Whether something that is not watched has changed since the listing, where work is going on."""
        known = {*self._stamps, *self.unwatched, *touched}
        return any(
            scan.has_changed(self.store.path_of(folder), names, self.listed, known)
            for folder, names in self.nearby.items()
        )

    def is_slow_to_list(self) -> bool:
        return self.is_large if self.listed else self.scan() is None

    @property
    def unannounced(self) -> list[str]:
        """What is left out, and was not named to the user before."""
        return [self.store.path_of(name) for name in self.left_out if name not in self.announced]

    def take_touched(self) -> set[str]:
        """Others add to the file without the lock, so it is moved out of their way first. `write` drops it."""
        touched, taken = self._file("touched"), self._file("taken")
        if os.path.exists(touched) and not os.path.exists(taken):  # A killed update leaves the latter.
            try:
                os.replace(touched, taken)
            except PermissionError:
                pass  # On Windows, while another adds to it. It is then read in place.
        return {*_paths_in(taken), *_paths_in(touched)}

    def write(self, *, is_complete: bool = True) -> None:
        stored = {name: getattr(self, name) for name in STORED}
        stored["saved"] = [entry.to_json(self.store) for entry in self.saved.values()]
        files.make_folders(self.store.path(WATCHES), 0o700)
        self.store.write(self._file("json"), stored)
        if is_complete:
            files.remove(self._file("taken"))


def _paths_in(list_path: str) -> list[str]:
    try:
        with open(list_path, "rb") as file:
            return [os.fsdecode(path) for path in file.read().split(b"\0") if path]
    except OSError:
        return []


def _is_unchanged(path: str, stamp: int) -> bool:
    return stamp_of(look(path)) == stamp if stamp else os.path.isdir(path)
