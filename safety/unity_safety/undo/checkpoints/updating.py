"""Bringing the standing copy's list up to date, and finding the versions that have left the disk since."""

import os
import stat
import time

from unity_core import file_kinds
from unity_core.paths import lineage
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints import entries, modes, renewable
from unity_safety.undo.checkpoints.entries import FILE, FOLDER, LOST, TOO_FRESH, Entry
from unity_safety.undo.checkpoints.listing import EDITED, IN_IGNORED, IN_OUTPUT, Listing
from unity_safety.undo.checkpoints.renewable import OUTPUT, WORK
from unity_safety.undo.checkpoints.standing import DUE, NO_COPY, Row, StandingCopy

UNLISTED = "it had too many files to list"


class Update:
    """Put `earlier` into a checkpoint before the list is written, so that a kill loses nothing."""

    def __init__(self, standing: StandingCopy, listing: Listing, differing: list[str], maker: int) -> None:
        """`maker` stands for the command that has just run; 0 if none has."""
        self.maker = maker
        self.standing = standing
        self.listing = listing
        self.earlier: list[Entry] = []
        self.before = {name: standing.rows.pop(name) for name in differing if name in standing.rows}
        self._departed = {row.identity: row for name, row in self.before.items() if name not in listing.found}
        self._arrived: set[int] = set()
        for name in differing:
            if name in listing.found and (status := look(standing.path_of(name))):
                standing.rows[name] = self._new_row(name, status)
        for name, row in self.before.items():
            self._compare(name, row)
        self._add_whole_databases()
        self._take_unlisted()

    def _new_row(self, name: str, status: os.stat_result) -> Row:
        path, place = self.standing.path_of(name), self.listing.found[name][1]
        if stat.S_ISDIR(status.st_mode):
            worth = OUTPUT if place == IN_OUTPUT else renewable.DATA
            return Row(status.st_mode, place, worth, NO_COPY, status.st_mode, 0, 0, "")
        row = Row(
            entries.lasting_stamp(status, time.time_ns()),
            place,
            self._worth(name, place, status),
            NO_COPY,
            status.st_mode,
            status.st_size,
            _identity(status),
            entries.inode_of(status),
            self.maker,
        )
        renamed = self._departed.get(row.identity)
        self._arrived.add(row.identity)
        if stat.S_ISLNK(status.st_mode):
            row.content = os.readlink(path)
        elif renamed and renamed.has_copy and renamed.stamp != TOO_FRESH and row.wants_copy:
            row.content = renamed.content
        elif row.wants_copy and row.size <= self.standing.store.max_bytes:
            row.content = DUE
        return row

    def _worth(self, name: str, place: int, status: os.stat_result) -> int:
        before = self.before.get(name)
        was_written = before and before.worth == WORK and before.place not in (EDITED, -1)
        if place == EDITED or was_written or name in self.standing.written:
            return WORK
        path, output_folder = self.standing.path_of(name), ""
        if place == IN_OUTPUT:
            output_folder = next(filter(self.listing.output_folders.__contains__, lineage(path)))
        return renewable.worth_of(path, status.st_size, is_ignored=place == IN_IGNORED, output_folder=output_folder)

    def _compare(self, name: str, before: Row) -> None:
        path, now = self.standing.path_of(name), self.standing.rows.get(name)
        entry, status = before.as_entry(path), look(path)
        if entry.kind == LOST:
            is_intact = bool(status and _identity(status) == before.identity)
        else:
            is_intact = entries.is_intact(entry)
        if not is_intact:
            entry.moved = not status and before.identity in self._arrived
            entry.unsaved = entry.unsaved and not entry.moved
            # As a test run does with its report.
            entry.in_passing = bool(status and self.maker and before.made_by == self.maker)
            if not _is_no_version(entry, status):
                entry.aside = _is_routine(entry, status) or (entry.moved and entry.kind == LOST)
                self.earlier.append(entry)
        elif now:
            now.made_by = before.made_by
            if now.content == DUE and before.has_copy and _is_at(now, path):
                now.content = before.content
        elif status and modes.is_odd(status.st_mode):
            self.standing.modes[name] = status.st_mode  # Git has it now, but not its mode.

    def _add_whole_databases(self) -> None:
        """A database and its journal are of use only together."""
        changed = {entry.path for entry in self.earlier}
        databases = {file_kinds.database_of(entry.path) for entry in self.earlier if not entry.aside}
        for path in (database + suffix for database in databases for suffix in ("", *file_kinds.SQLITE_SUFFIXES)):
            name = self.standing.name_of(path)
            if path not in changed and (row := self.before.get(name) or self.standing.rows.get(name)):
                self.earlier += [row.as_entry(path)] if row.has_copy else []

    def _take_unlisted(self) -> None:
        gone = {self.standing.path_of(name) for name in self.standing.unlisted}
        gone = {path for path in gone if not os.path.isdir(path)}
        self.earlier = [entry for entry in self.earlier if entry.path not in gone]
        self.earlier += [entries.lost(path, UNLISTED) for path in sorted(gone)]
        self.standing.unlisted = self.listing.unlisted


def _identity(status: os.stat_result) -> int:
    return hash((status.st_ino, status.st_size, status.st_mtime_ns))


def _is_at(row: Row, path: str) -> bool:
    """Whether the file has not changed since the row was made."""
    return row.stamp in (TOO_FRESH, stamp_of(look(path)))


def _is_no_version(entry: Entry, status: os.stat_result | None) -> bool:
    """Git's own work in a repository that is still there, a tool's litter, or a log that has grown."""
    inner, in_git, _ = entry.path.partition(f"{os.sep}.git{os.sep}")
    if in_git:
        return os.path.isdir(os.path.join(inner, ".git", "objects"))
    if entry.kind == FOLDER:
        return False
    is_log = entry.kind == LOST and file_kinds.of_file(entry.path) == file_kinds.LOG
    return renewable.is_litter(entry.path) or bool(is_log and status and status.st_size > entry.size)


def _is_routine(entry: Entry, status: os.stat_result | None) -> bool:
    """A change that loses nothing: a build, more text at a file's end, an approval that the client stores."""
    if entry.kind == FOLDER:
        return entry.output
    if not status or not stat.S_ISREG(status.st_mode):
        return False
    if entry.kind != FILE:
        return entry.output
    if entry.path.endswith(os.path.join(".claude", "settings.local.json")):
        return status.st_size > entry.size
    if entry.path.endswith(file_kinds.SQLITE_SUFFIXES):
        return entry.path.endswith("-shm")  # Readers write that too.
    return status.st_size > entry.size and entries.digest_of(entry.path, limit=entry.size) == entry.content
