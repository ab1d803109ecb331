"""Looking back: what has changed, which command did it, and whether that is worth a word."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from unity_core import file_kinds, files, git
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints import checkpoint, entries, renewable
from unity_safety.undo.checkpoints.checkpoint import BETWEEN, COMMAND, UNDO, Checkpoint
from unity_safety.undo.checkpoints.entries import ABSENT, COMMITTED, FILE, REF, STAGED, Entry
from unity_safety.undo.checkpoints.naming import Casualties
from unity_safety.undo.checkpoints.running import Running, all_running
from unity_safety.undo.checkpoints.store import Store
from unity_safety.undo.checkpoints.watch import StandingCopy, file_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.undo.checkpoints.listing import Listing

MAX_COMPARED_BYTES = 128 * 1024


def checkpoint_of(store: Store, running: Running) -> Checkpoint:
    """The one that it has, or one that is yet to be written."""
    for number in range(running.last_id + 1, store.last_id + 1):
        if (each := checkpoint.load(store, number)) and each.call == running.call:
            return each
    return new_checkpoint(store, running)


def new_checkpoint(store: Store, running: Running) -> Checkpoint:
    new = Checkpoint(store, running.folder, COMMAND, running.command, running.session)
    new.call, new.time = running.call, running.time
    return new


def refresh(
    store: Store, folder: str, *, suspect: Running | None = None, listing: Listing | None = None
) -> StandingCopy:
    """Bring the standing copy up to date. No version leaves it without going into a checkpoint, unless it is known."""
    from unity_safety.undo.checkpoints.updating import Update

    watch = StandingCopy(store, folder)
    update = Update(watch)
    update.run(listing)
    lost = update.unexplained
    if lost and (suspect := suspect or _suspect(store, folder)):
        blamed = [entry for entry in lost if not (suspect.lingering and os.path.lexists(entry.path))]
        for entry in blamed:
            entry.in_passing = _is_in_passing(store, entry)
        _add(checkpoint_of(store, suspect), blamed)
        lost = [entry for entry in lost if not entry.taken]
    if rest := [entry for entry in lost + update.explained if entry.kind != COMMITTED]:
        between = Checkpoint(store, folder, BETWEEN)
        between.settled = True
        _add(between, rest)
    watch.write()
    return watch


def _suspect(store: Store, folder: str) -> Running | None:
    suspects = [each for each in all_running() if (each.root, each.folder) == (store.root, folder) and each.watched]
    return min(suspects, key=lambda each: bool(each.lingering), default=None)


def _is_in_passing(store: Store, entry: Entry) -> bool:
    """A formatter's edit, a test's report or a server's database: worth keeping, but no loss."""
    if not os.path.isfile(file_kinds.database_of(entry.path)):
        return False
    if entry.kind == COMMITTED:
        return os.path.getsize(entry.path) > 0
    return not _is_destroyed(store, entry)


def _add(target: Checkpoint, lost: list[Entry]) -> None:
    for entry in lost:
        entry.taken, entry.after = True, stamp_of(look(entry.path))
    new = {entry.path: entry for entry in lost}

    def merged() -> Iterator[Entry]:
        for entry in target.entries():
            if entry.kind != REF and (same := new.pop(entry.path, None)):
                entry.taken, entry.after = True, same.after
            yield entry
        yield from new.values()

    if lost:
        target.write(merged())


def close(closing: Checkpoint, running: Running) -> Casualties:
    """Write down what a command took; `refresh` first if it was watched. Gives what is still to be told."""
    casualties = Casualties(closing.folder)
    if closing.id and not running.in_background:
        closing.settled = True
        closing.write(_counted(closing, casualties))
    running.end()
    if running.in_background:
        running.linger()
    return casualties


def _counted(closing: Checkpoint, casualties: Casualties) -> Iterator[Entry]:
    for entry in judged(closing):
        if entry.taken and entry.unsaved and not entry.told and _is_destroyed(closing.store, entry):
            casualties.add(entry)
            casualties.any_vanished = casualties.any_vanished or not entry.after
        yield entry


def close_abandoned(store: Store) -> None:
    for running in all_running():
        if running.root == store.root and running.is_abandoned:
            if running.watched and not running.lingering:
                refresh(store, running.folder, suspect=running)
            running.in_background = False
            close(checkpoint_of(store, running), running)


def keep_within_limit(store: Store, *needed: Checkpoint) -> None:
    """Call it last, with the lock held. If `needed` alone do not fit, the first of them goes, with CannotSave."""
    if store.needs_pruning:
        from unity_safety.undo.checkpoints import pruning

        pruning.prune(store, [each for each in needed if each.id])


def judged(target: Checkpoint) -> Iterator[Entry]:
    """Its entries, with those that the disk no longer has marked as taken."""
    for entry in target.entries():
        if not entry.taken and (entry.kind != ABSENT or target.cause == UNDO) and not is_intact(entry):
            entry.taken, entry.after = True, stamp_of(look(entry.path))
        yield entry


def is_intact(entry: Entry) -> bool:
    if entry.kind == REF:
        from unity_safety.undo.checkpoints import refs

        return refs.is_intact(entry)
    if entry.kind == STAGED:
        return (git.run(entry.repository, "rev-parse", f":0:{entry.name}") or "").strip() == entry.object_id
    if entry.kind == COMMITTED:
        return stamp_of(look(entry.path)) == entry.stamp
    return entries.is_intact(entry)


def _is_destroyed(store: Store, entry: Entry) -> bool:
    """As against edited: a formatter, or a rename by `sed`, is no news."""
    status = look(entry.path)
    if entry.path.endswith(file_kinds.SQLITE_SUFFIXES):
        return False
    if not status or entry.kind != FILE or not os.path.isfile(entry.path):
        return True
    if max(entry.size, status.st_size) > MAX_COMPARED_BYTES or file_kinds.is_sqlite(entry.path):
        return status.st_size * 2 < entry.size
    return loses_most(store, entry, files.read_text(entry.path, MAX_COMPARED_BYTES))


def loses_most(store: Store, entry: Entry, after: str) -> bool:
    """Whether most of a saved file's words are not in the new text. Of a file of secrets, one word is enough."""
    before = _words(files.read_text(store.object_path(entry.content), MAX_COMPARED_BYTES))
    gone = len(before - _words(after[:MAX_COMPARED_BYTES]))
    return gone > 0 if renewable.is_precious(entry.path) else gone * 2 > len(before)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def up_to_date(store: Store, folder: str, suspect: Running | None = None) -> StandingCopy:
    """Call it without the store's lock. What has changed is put down to the suspect."""
    watch = StandingCopy(store, folder)
    if watch.is_at_rest():
        os.utime(file_of(store, folder, "json"))  # Its age is the time since it was last of use.
        return watch
    del watch  # It is read again under the lock, and two would take too much memory.
    with store:
        watch = refresh(store, folder, suspect=suspect)
        keep_within_limit(store)
    return watch
