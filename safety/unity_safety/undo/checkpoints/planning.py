"""What an undo of one checkpoint would do, worked out without changing anything."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from unity_core import file_kinds
from unity_core.paths import is_within, is_within_any
from unity_core.wording import printable
from unity_core.worktree import changed_at, look, stamp_of
from unity_safety.undo.checkpoints import entries, refs, settling, sources
from unity_safety.undo.checkpoints.checkpoint import BETWEEN, EDIT, UNDO, Checkpoint
from unity_safety.undo.checkpoints.entries import ABSENT, BLOB, COMMITTED, FILE, FOLDER, LINK, LOST, REF, Entry
from unity_safety.undo.checkpoints.naming import shown_name
from unity_safety.undo.checkpoints.restoring import Restorer, is_as_wanted
from unity_safety.undo.checkpoints.sources import Scratch, Sources
from unity_safety.undo.checkpoints.store import Store

RESTORE, REPLACE, REMOVE, UNAVAILABLE = "restore", "replace", "remove", "unavailable"
CHANGED_SINCE = "changed since; that is saved first"
ONLY_IN_GIT = "only git had it"
GAVE_WAY = "its copy gave way to newer ones"
# The client ends a command after ten minutes, so a much later change is not its doing.
LONGEST_COMMAND = 900


@dataclass
class Loss:
    id: int
    time: float
    session: str
    command: str
    folder: str  # The worktree.
    files: list[str]
    restored: bool
    missing: list[str]  # Those of the files that have no copy.
    damaged: bool  # Its list cannot be read in full.
    client: str  # As `clients` names it.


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

    @property
    def missing(self) -> list[Step]:
        return [step for step in self.steps if step.action == UNAVAILABLE]

    @property
    def changes_anything(self) -> bool:
        return len(self.missing) < len(self.steps)


def chosen_of(source: Checkpoint, paths: Sequence[str], *, named: bool) -> list[Entry]:
    """What the command took. If it took nothing and the user asks for it all the same, what was saved."""
    saved = list(source.entries() if source.settled else settling.judged(source))
    real = [entry for entry in saved if entry.kind != ABSENT or source.cause == UNDO]
    places = set(paths)
    if places:
        real = [entry for entry in real if entry.kind != REF and _meets(entry, places)]
    taken = [entry for entry in real if entry.taken]
    if not places:
        taken = [entry for entry in taken if not entry.aside] or (taken if named else [])
    taken = [entry for entry in taken if not entry.restored] or taken
    if source.cause == BETWEEN and not places:
        # Edits made between commands are the user's own. Unless there is nothing else, only what vanished is meant.
        taken = [entry for entry in taken if not entry.after and not entry.moved]
    return taken or (real if named else [])


def _meets(entry: Entry, places: set[str]) -> bool:
    is_folder = entry.whole_folder or entry.path.endswith(os.sep)
    holds_one = is_folder and any(is_within(place, entry.path) for place in places)
    return holds_one or is_within_any(entry.path.removesuffix(".staged"), places) or entry.path in places


def loss_of(source: Checkpoint, chosen: list[Entry]) -> Loss:
    shown = sorted(_without_plain_folders(chosen), key=lambda entry: (not entry.unsaved, "/.git/" in entry.path))
    names = [shown_name(entry, source.folder) for entry in shown]
    command = "(between commands)" if source.cause == BETWEEN else printable(source.command)
    missing = [name for name, entry in zip(names, shown, strict=True) if not _has_copy(source, entry)]
    restored = any(entry.restored for entry in chosen) and all(entry.restored or entry.kind == LOST for entry in chosen)
    facts = (source.id, source.time, source.session, command, source.folder)
    return Loss(*facts, names, restored, missing, source.is_damaged, source.client)


def _has_copy(source: Checkpoint, entry: Entry) -> bool:
    if source.gave_way and entry.kind in entries.IN_STORE and not entry.repository:
        return source.store.holds(entry.content, entry.size)
    return entry.kind != LOST


def _without_plain_folders(chosen: list[Entry]) -> list[Entry]:
    """A folder needs no mention beside what is in it."""
    parents = {os.path.dirname(entry.path) for entry in chosen if entry.kind != REF}
    return [entry for entry in chosen if entry.kind not in (FOLDER, ABSENT) or entry.path not in parents]


class UndoPlan:
    def __init__(self, source: Checkpoint, chosen: list[Entry], paths: Sequence[str], scratch: Scratch) -> None:
        self.source = source
        saved = {entry.path: entry for entry in source.entries() if entry.kind != REF}
        self._saved = saved | {entry.path: entry for entry in chosen if entry.kind != REF}
        single = list(_file_by_file(chosen, saved, set(paths)))
        self.sources = Sources(source.store, single, scratch)
        single += _database_files(single, saved, self.sources, source.store, scratch)
        differing = [entry for entry in single if not is_as_wanted(entry, self.sources)]
        self.wanted = [entry for entry in differing if self._is_available(entry)]
        missing = set(differing).difference(self.wanted)
        self.handled = [entry for entry in single if entry not in missing]
        self.missing = missing
        self.is_whole = not paths and not missing
        self.restorer = Restorer(source.store, source.folder, self.wanted, self.sources)
        self.steps = {
            entry: self._step(entry, available=entry not in missing) for entry in _without_plain_folders(differing)
        }
        self.undo = Undo(loss_of(source, chosen), list(self.steps.values()))
        if source.is_damaged:
            self.undo.steps.append(Step("what else it saved", UNAVAILABLE, "its list is damaged"))

    def leave_out(self, left: list[Entry], why: str) -> None:
        """Before or after it is carried out."""
        self.missing.update(left)
        self.is_whole = self.is_whole and not left
        self.wanted = [entry for entry in self.wanted if entry not in self.missing]
        self.handled = [entry for entry in self.handled if entry not in self.missing]
        self.restorer = Restorer(self.source.store, self.source.folder, self.wanted, self.sources)
        for step in filter(None, map(self.steps.get, left)):
            step.action, step.note = UNAVAILABLE, why

    def _is_available(self, entry: Entry) -> bool:
        if entry.kind == REF and not os.path.isdir(entry.repository):
            return False
        return entry.kind in (FOLDER, LINK, ABSENT) or entry in self.sources.path_of

    def _step(self, entry: Entry, *, available: bool) -> Step:
        name = shown_name(entry, self.source.folder)
        if not available:
            return Step(name, UNAVAILABLE, self._why_not(entry))
        if entry.kind == REF:
            free = refs.free_name(entry)
            return Step(name, RESTORE, "" if free == entry.name else f"as {free.split('/', 2)[2]}")
        place = self.restorer.in_place_of(entry)
        if not place and entry.kind != ABSENT:
            return Step(name, RESTORE, "the version that was staged" if entry.kind == entries.STAGED else "")
        # What stands where its folder was has an entry of its own, if the command put it there.
        note = CHANGED_SINCE if place and self._is_later_work(self._saved.get(place, entry), place) else ""
        return Step(name, REMOVE if entry.kind == ABSENT else REPLACE, note)

    def _why_not(self, entry: Entry) -> str:
        if entry.kind == LOST:
            return entry.note
        if entry.repository and (entry.kind in (BLOB, COMMITTED, FILE) or not os.path.isdir(entry.repository)):
            return self.sources.problem or ONLY_IN_GIT
        if not entry.content:
            return entries.NOT_COPIED
        return GAVE_WAY if self.source.gave_way else entries.DAMAGED

    def _is_later_work(self, entry: Entry, place: str) -> bool:
        """Whether what is there now is not what the command left."""
        source = self.source
        if source.cause == EDIT:
            return False  # Nobody looked afterwards.
        if source.was_abandoned and changed_at(place) / 1e9 > source.time + LONGEST_COMMAND:
            return True
        return source.settled and _differs(entry, place)


def _differs(entry: Entry, place: str) -> bool:
    if entry.left and not entry.restored:
        return not os.path.isfile(place) or entries.digest_of(place) != entry.left
    return entry.restored or stamp_of(look(place)) != entry.after


def _file_by_file(chosen: list[Entry], saved: dict[str, Entry], places: set[str]) -> Iterator[Entry]:
    for entry in chosen:
        if entry.whole_folder:
            inside = (each for each in sources.files_of(entry) if each is entry or each.path not in saved)
            # Only what is missing: there is no telling the command's changes from later ones.
            yield from (each for each in inside if not look(each.path) and (not places or _meets(each, places)))
        else:
            yield entry


def _database_files(
    chosen: list[Entry], saved: dict[str, Entry], found: Sources, store: Store, scratch: Scratch
) -> list[Entry]:
    """A SQLite database comes back with the journal that it had, and with no other: that one would corrupt it."""
    have, more = {entry.path for entry in chosen}, []
    for database in {file_kinds.database_of(path) for path in have}:
        main = saved.get(database)
        if main and main.kind in (FILE, BLOB):
            source = found.path_of.get(main) or store.object_path(main.content)
            if file_kinds.is_sqlite(source):
                paths = [database + suffix for suffix in ("", *file_kinds.SQLITE_SUFFIXES)]
                more += [saved.get(path) or Entry(path, ABSENT) for path in paths if path not in have]
    found.path_of |= Sources(store, more, scratch).path_of
    return more
