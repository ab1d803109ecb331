"""What an undo of one checkpoint would do, worked out without changing anything."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from unity_core import file_kinds
from unity_core.paths import is_within, is_within_any
from unity_core.wording import printable
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints import entries, refs, settling, sources
from unity_safety.undo.checkpoints.checkpoint import BETWEEN, UNDO, Checkpoint
from unity_safety.undo.checkpoints.entries import ABSENT, FILE, FOLDER, LINK, REF, Entry
from unity_safety.undo.checkpoints.naming import shown_name
from unity_safety.undo.checkpoints.restoring import Restorer, is_as_wanted
from unity_safety.undo.checkpoints.sources import Sources
from unity_safety.undo.checkpoints.store import Store

RESTORE, REPLACE, REMOVE, UNAVAILABLE = "restore", "replace", "remove", "unavailable"


@dataclass
class Loss:
    id: int
    time: float
    session: str
    command: str
    folder: str  # The worktree.
    files: list[str]
    restored: bool


@dataclass
class Step:
    name: str
    action: str
    note: str = ""


@dataclass
class Undo:
    loss: Loss
    steps: list[Step] = field(default_factory=list)
    saved_as: int | None = None  # The checkpoint that takes it back.


def chosen_of(source: Checkpoint, paths: Sequence[str], *, named: bool) -> list[Entry]:
    """What the command took. If it took nothing and the user asks for it all the same, what was saved."""
    saved = list(source.entries() if source.settled else settling.judged(source))
    real = [entry for entry in saved if entry.kind != ABSENT or source.cause == UNDO]
    places = set(paths)
    if places:
        real = [entry for entry in real if entry.kind != REF and _meets(entry, places)]
    taken = [entry for entry in real if entry.taken]
    taken = [entry for entry in taken if not entry.restored] or taken
    if source.cause == BETWEEN and not places:
        # Edits made between commands are the user's own. Unless there is nothing else, only what vanished is meant.
        taken = [entry for entry in taken if not entry.after and not entry.moved]
    return taken or (real if named else [])


def _meets(entry: Entry, places: set[str]) -> bool:
    holds_one = entry.whole_folder and any(is_within(place, entry.path) for place in places)
    return holds_one or is_within_any(entry.path.removesuffix(".staged"), places) or entry.path in places


def loss_of(source: Checkpoint, chosen: list[Entry]) -> Loss:
    shown = sorted(_without_plain_folders(chosen), key=lambda entry: (not entry.unsaved, "/.git/" in entry.path))
    names = [shown_name(entry, source.folder) for entry in shown]
    command = "(between commands)" if source.cause == BETWEEN else printable(source.command)
    restored = all(entry.restored for entry in chosen)
    return Loss(source.id, source.time, source.session, command, source.folder, names, restored)


def _without_plain_folders(chosen: list[Entry]) -> list[Entry]:
    """A folder needs no mention beside what is in it."""
    parents = {os.path.dirname(entry.path) for entry in chosen if entry.kind != REF}
    return [entry for entry in chosen if entry.kind not in (FOLDER, ABSENT) or entry.path not in parents]


class UndoPlan:
    def __init__(self, source: Checkpoint, chosen: list[Entry], paths: Sequence[str], scratch: str) -> None:
        self.source = source
        saved = {entry.path: entry for entry in source.entries() if entry.kind != REF}
        single = list(_file_by_file(chosen, saved, set(paths)))
        self.sources = Sources(source.store, single, scratch)
        single += _database_files(single, saved, self.sources, source.store, scratch)
        differing = [entry for entry in single if not is_as_wanted(entry, self.sources)]
        self.wanted = [entry for entry in differing if self._is_available(entry)]
        missing = set(differing).difference(self.wanted)
        self.handled = [entry for entry in single if entry not in missing]
        self.is_whole = not paths and not missing
        self.restorer = Restorer(source.store, source.folder, self.wanted, self.sources)
        steps = [self._step(entry, available=entry not in missing) for entry in _without_plain_folders(differing)]
        self.undo = Undo(loss_of(source, chosen), steps)

    def _is_available(self, entry: Entry) -> bool:
        if entry.kind == REF and not os.path.isdir(entry.repository):
            return False
        return entry.kind in (FOLDER, LINK, ABSENT) or entry in self.sources.path_of

    def _step(self, entry: Entry, *, available: bool) -> Step:
        name = shown_name(entry, self.source.folder)
        if not available:
            return Step(name, UNAVAILABLE, "only git had it" if entry.repository else "its copy is damaged")
        if entry.kind == REF:
            free = refs.free_name(entry)
            return Step(name, RESTORE, "" if free == entry.name else f"as {free.split('/', 2)[2]}")
        place = self.restorer.in_place_of(entry)
        if not place and entry.kind != ABSENT:
            return Step(name, RESTORE, "the version that was staged" if entry.kind == entries.STAGED else "")
        is_later_work = place and (entry.restored or stamp_of(look(place)) != entry.after)
        note = "changed since; that is saved first" if is_later_work and self.source.settled else ""
        return Step(name, REMOVE if entry.kind == ABSENT else REPLACE, note)


def _file_by_file(chosen: list[Entry], saved: dict[str, Entry], places: set[str]) -> Iterator[Entry]:
    for entry in chosen:
        if entry.whole_folder:
            inside = (each for each in sources.files_of(entry) if each is entry or each.path not in saved)
            # Only what is missing: there is no telling the command's changes from later ones.
            yield from (each for each in inside if not look(each.path) and (not places or _meets(each, places)))
        else:
            yield entry


def _database_files(
    chosen: list[Entry], saved: dict[str, Entry], found: Sources, store: Store, scratch: str
) -> list[Entry]:
    """A SQLite database comes back with the journal that it had, and with no other: that one would corrupt it."""
    have, more = {entry.path for entry in chosen}, []
    for database in {file_kinds.database_of(path) for path in have}:
        main = saved.get(database)
        if main and main.kind in (FILE, entries.BLOB):
            source = found.path_of.get(main) or store.object_path(main.content)
            if file_kinds.is_sqlite(source):
                paths = [database + suffix for suffix in ("", *file_kinds.SQLITE_SUFFIXES)]
                more += [saved.get(path) or Entry(path, ABSENT) for path in paths if path not in have]
    found.path_of |= Sources(store, more, tempfile.mkdtemp(dir=scratch)).path_of
    return more
