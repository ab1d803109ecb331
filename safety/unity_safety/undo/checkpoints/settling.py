"""Looking back: which command changed what, and whether that is a loss."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator

from unity_core import file_kinds, files, git
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints import checkpoint, entries, renewable
from unity_safety.undo.checkpoints.checkpoint import COMMAND, UNDO, Checkpoint
from unity_safety.undo.checkpoints.entries import ABSENT, COMMITTED, FILE, LOST, REF, STAGED, Entry
from unity_safety.undo.checkpoints.naming import Casualties
from unity_safety.undo.checkpoints.running import Running
from unity_safety.undo.checkpoints.store import MEGABYTE, Store

MAX_COMPARED_BYTES = 128 * 1024
# Of a larger file, only the stamp says whether it is as a command left it.
MAX_LEFT_BYTES = 16 * MEGABYTE


def checkpoint_of(store: Store, running: Running) -> Checkpoint:
    """The one that it has, or one that is yet to be written."""
    found = next((each for each in checkpoint.load_after(store, running.last_id) if each.call == running.call), None)
    return found or new_checkpoint(store, running)


def new_checkpoint(store: Store, running: Running) -> Checkpoint:
    new = Checkpoint(store, running.folder, COMMAND, running.command, running.session)
    new.call, new.time, new.client = running.call, running.time, running.agent
    return new


def mark_taken(entry: Entry) -> None:
    status = look(entry.path)
    entry.taken, entry.after = True, stamp_of(status)
    if status and stat.S_ISREG(status.st_mode) and status.st_size <= MAX_LEFT_BYTES and entry.kind != LOST:
        entry.left = entries.digest_of(entry.path)


def close(closing: Checkpoint, running: Running) -> Casualties:
    """Write down what a command took; refresh its folders first. Gives what is still to be told."""
    casualties = Casualties(closing.folder)
    if closing.id and not running.in_background:
        closing.settled = True
        closing.write(_weighed(closing, casualties))
    running.end()
    if running.in_background:
        running.linger()
    return casualties


def _weighed(closing: Checkpoint, casualties: Casualties) -> Iterator[Entry]:
    for entry in judged(closing):
        if entry.taken and not entry.aside:
            weigh(closing.store, entry)
            casualties.add(entry)
        yield entry


def weigh(store: Store, entry: Entry) -> None:
    """Find out whether it was destroyed, or only changed."""
    if entry.unsaved and not entry.told:
        entry.in_passing = entry.in_passing or not _is_destroyed(store, entry)


def keep_within_limit(store: Store, *needed: Checkpoint) -> None:
    """Call it last, with the lock held. If `needed` do not fit, the first of them goes, with CannotSave."""
    if store.needs_pruning:
        from unity_safety.undo.checkpoints import pruning

        pruning.prune(store, [each for each in needed if each.id])


def judged(target: Checkpoint) -> Iterator[Entry]:
    """Its entries, with those that the disk no longer has marked as taken."""
    for entry in target.entries():
        if not entry.taken and (entry.kind != ABSENT or target.cause == UNDO) and not is_intact(entry):
            mark_taken(entry)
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
    if not status or entry.kind not in (FILE, LOST) or not os.path.isfile(entry.path):
        return True
    if entry.kind == LOST:  # There is nothing to compare with, so only growth is taken for harmless.
        return status.st_size <= entry.size and not file_kinds.is_sqlite(entry.path)
    is_database = file_kinds.is_sqlite(entry.path)
    if is_database or (entry.size > MAX_COMPARED_BYTES and status.st_size * 2 < entry.size):
        return status.st_size * 2 < entry.size
    return loses_most(store, entry, files.read_text(entry.path, MAX_COMPARED_BYTES))


def loses_most(store: Store, entry: Entry, after: str) -> bool:
    """Whether most of the words at a saved file's start are gone. Of a file of secrets, one word is enough."""
    before = _words(files.read_text(store.object_path(entry.content), MAX_COMPARED_BYTES))
    gone = len(before - _words(after[:MAX_COMPARED_BYTES]))
    return gone > 0 if renewable.is_precious(entry.path) else gone * 2 > len(before)


def _words(text: str) -> set[str]:
    """With each pair of neighbours in a table of figures, where the same few words stand in any order."""
    return set(re.findall(r"\w+(?:[,;\t]\w+)?", text))
