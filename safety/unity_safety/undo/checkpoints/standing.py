"""The standing copy: a list of each file in a folder that git lacks, and a copy of as many as fit."""

from __future__ import annotations

import os
import stat
from functools import cached_property

from unity_core import files
from unity_core.paths import is_within_any
from unity_core.worktree import look
from unity_safety.undo.checkpoints import entries
from unity_safety.undo.checkpoints.entries import FILE, FOLDER, LINK, Entry
from unity_safety.undo.checkpoints.renewable import DATA, OUTPUT, WORK
from unity_safety.undo.checkpoints.store import STANDING_COPIES, Store, short_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A row's `content`, while it is neither a digest nor a link's target.
DUE, NO_COPY = "\0", ""


class Row:
    """One file, link or folder. `identity` is what it keeps when it is renamed, and `place` is as in `listing`."""

    __slots__ = ("content", "identity", "inode", "made_by", "mode", "place", "size", "stamp", "worth")

    def __init__(
        self,
        stamp: int,
        place: int,
        worth: int,
        content: str,
        mode: int,
        size: int,
        identity: int,
        inode: str,
        made_by: int = 0,
    ) -> None:
        self.stamp, self.place, self.worth, self.content = stamp, place, worth, content
        self.mode, self.size, self.identity, self.inode = mode, size, identity, inode
        self.made_by = made_by  # The checksum of the command that wrote this version, if one did.

    def to_json(self) -> list[int | str]:
        return [
            self.stamp,
            self.place,
            self.worth,
            self.content,
            self.mode,
            self.size,
            self.identity,
            self.inode,
            self.made_by,
        ]

    @property
    def wants_copy(self) -> bool:
        return stat.S_ISREG(self.mode) and self.worth != OUTPUT

    @property
    def has_copy(self) -> bool:
        return stat.S_ISREG(self.mode) and self.content not in (DUE, NO_COPY)

    def as_entry(self, path: str) -> Entry:
        if stat.S_ISDIR(self.mode):
            entry = Entry(path, FOLDER)
        elif stat.S_ISLNK(self.mode) or self.has_copy:
            entry = Entry(path, FILE if self.has_copy else LINK, self.content, unsaved=True, inode=self.inode)
        elif self.worth == OUTPUT:
            entry = entries.lost(path, entries.LIKE_OUTPUT)
        else:
            entry = entries.lost(path, entries.NOT_COPIED if self.content == DUE else entries.NO_ROOM)
        entry.mode, entry.size, entry.stamp = stat.S_IMODE(self.mode), self.size, self.stamp
        entry.output = self.worth == OUTPUT
        return entry


def file_of(store: Store, folder: str, suffix: str) -> str:
    return store.path(STANDING_COPIES, f"{short_key(store.name_of(folder))}.{suffix}")


def note_written(store: Store, folder: str, paths: list[str]) -> None:
    """Say that the model writes these files, which are then work wherever they lie. It takes no lock."""
    prefix = os.path.join(folder, "")
    if names := [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]:
        store.make_folders(STANDING_COPIES)
        with files.open_private(file_of(store, folder, "written")) as file:
            file.write(b"".join(os.fsencode(name) + b"\0" for name in names))


class StandingCopy:
    """Names are relative to the folder. Change it only with the store's lock."""

    def __init__(self, store: Store, folder: str) -> None:
        self.store = store
        self.folder = folder
        stored = files.read_state(self.file("json"))
        self.exists = bool(stored)
        self.rows = _rows_in(stored, store, folder)
        self.checkouts: dict[str, dict[str, Any]] = stored.get("checkouts", {})  # See `listing.Checkout`.
        self.unlisted: list[str] = stored.get("unlisted", [])  # Folders past the limit of names.
        self.modes: dict[str, int] = stored.get("odd_modes", {})  # Of clean files, if a checkout would not give them.
        self.crowded_out: list[str] = stored.get("crowded_out", [])  # What would fit, but for recent losses.
        self.announced: list[str] = stored.get("named", [])  # What the user has heard has no copy.
        self.limit: int = stored.get("limit", store.max_bytes)  # The store's, when the room was last shared out.
        self.last_id: int = stored.get("last_id", store.last_id)  # The latest checkpoint, when this was written.

    def file(self, suffix: str) -> str:
        return file_of(self.store, self.folder, suffix)

    def path_of(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def name_of(self, path: str) -> str:
        return path.removeprefix(os.path.join(self.folder, ""))

    def due(self) -> list[str]:
        """What is still to be copied, the worthiest first."""
        names = [name for name, row in self.rows.items() if row.content == DUE]
        return sorted(names, key=lambda name: (self.rows[name].worth, self.rows[name].size))

    @property
    def wants_room(self) -> bool:
        """Whether the store's room should be shared out again. Data waits for the daily turn."""
        lacks_work = any(name in self.rows and self.rows[name].worth < DATA for name in self.crowded_out)
        return lacks_work or self.limit != self.store.max_bytes

    def unannounced(self) -> list[str]:
        """What has no copy and should have one, if the user has not heard of it yet."""
        announced = set(self.announced)
        names = [name for name, row in self.rows.items() if row.content == NO_COPY and row.wants_copy]
        # A folder of data that did not fit says nothing of the work beside that data.
        unheard = [name for name in names if name not in announced and not self._is_among_data(name, announced)]
        return unheard + [name for name in self.unlisted if not is_within_any(name, announced)]

    def _is_among_data(self, name: str, folders: set[str]) -> bool:
        return self.rows[name].worth == DATA and is_within_any(name, folders)

    @cached_property
    def written(self) -> set[str]:
        """What `note_written` has been given since the list was last written."""
        # Others add to the file without the lock, so it is moved out of their way first. A kill leaves it there.
        added, taken = self.file("written"), self.file("taken")
        if os.path.exists(added) and not os.path.exists(taken):
            try:
                os.replace(added, taken)
            except OSError:
                pass  # On Windows, while another adds to it. It is then read in place.
        return {*names_in_file(taken), *names_in_file(added)}

    def write(self) -> None:
        store = self.store
        stored = {
            "files": {name: row.to_json() for name, row in self.rows.items()},
            "checkouts": self.checkouts,
            "unlisted": self.unlisted,
            "odd_modes": self.modes,
            "crowded_out": self.crowded_out,
            "named": self.announced,
            "limit": self.limit,
            "last_id": store.last_id,
        }
        store.make_folders(STANDING_COPIES)
        size_before = self.own_size
        store.write(self.file("json"), stored)
        store.size += self.own_size - size_before
        self.exists = True
        if store.name_of(self.folder) not in store.watched:
            store.watched = [*store.watched, store.name_of(self.folder)]

    def own_files(self) -> list[str]:
        start, folder = os.path.basename(self.file("")), self.store.path(STANDING_COPIES)
        return [os.path.join(folder, name) for name in files.names_in(folder) if name.startswith(start)]

    @property
    def own_size(self) -> int:
        return sum(status.st_size for status in map(look, self.own_files()) if status)

    def remove(self) -> None:
        for path in self.own_files():
            files.remove(path)
        self.store.watched = [name for name in self.store.watched if self.store.path_of(name) != self.folder]


def names_in_file(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()).split("\0")[:-1]
    except OSError:
        return []


def _rows_in(stored: dict[str, Any], store: Store, folder: str) -> dict[str, Row]:
    """Format 1 lists entries, under `saved`."""
    try:
        rows = {name: Row(*values) for name, values in stored.get("files", {}).items()}
        for entry in (Entry.from_json(store, each) for each in stored.get("saved", [])):
            mode = entry.mode | {FILE: stat.S_IFREG, LINK: stat.S_IFLNK, FOLDER: stat.S_IFDIR}[entry.kind]
            name = entry.path.removeprefix(os.path.join(folder, ""))
            rows[name] = Row(entry.stamp, -1, WORK, entry.content, mode, entry.size, 0, entry.inode)
    except (TypeError, ValueError, AttributeError, KeyError):
        return {}  # It is damaged, and is made anew.
    return rows
