"""Saving what a command names and only looks like build output. None of it is worth a question."""

import os
import stat
from collections.abc import Iterator

from unity_core.files import names_in
from unity_core.paths import is_within_any
from unity_core.worktree import look
from unity_safety.undo.checkpoints import entries, renewable
from unity_safety.undo.checkpoints.entries import FOLDER, Entry
from unity_safety.undo.checkpoints.saving import Saver
from unity_safety.undo.checkpoints.standing import StandingCopy
from unity_safety.undo.checkpoints.store import MEGABYTE, CannotSave, on_disk

MAX_BYTES = 100 * MEGABYTE


def save(saver: Saver, folder: str) -> Iterator[Entry]:
    """Each file or folder that fits whole, the smallest first. Of the others, only what the standing copy values."""
    tops = [top for top in saver.output if not is_within_any(os.path.dirname(top), saver.output)]
    sizes, room = {top: _size(top) for top in tops}, MAX_BYTES
    standing = StandingCopy(saver.store, folder)
    valued = {standing.path_of(name) for name, row in standing.rows.items() if row.worth <= renewable.PRECIOUS}
    written = {standing.path_of(name) for name in standing.written}
    written |= {standing.path_of(name) for name, row in standing.rows.items() if row.worth == renewable.WORK}
    for top in sorted(tops, key=lambda top: (sizes[top], top)):
        fits = sizes[top] <= room and saver.has_room(sizes[top]) and saver.store.has_room(sizes[top])
        room -= sizes[top] if fits else 0
        status, is_whole = look(top), fits
        try:
            for path, found in _all_in(top):
                saver.store.seconds_left()
                if (fits or path in valued or path in written) and (entry := saver.copy(path, found)):
                    entry.unsaved, entry.output = entry.kind != FOLDER, path not in written
                    yield entry
        except (CannotSave, OSError):
            is_whole = False
        if not is_whole:
            yield entries.lost(os.path.join(top, "") if os.path.isdir(top) else top, entries.LIKE_OUTPUT, status)


def _size(top: str) -> int:
    """It stops counting past the limit."""
    total = 0
    for _, status in _all_in(top):
        total += on_disk(status.st_size) if stat.S_ISREG(status.st_mode) else 0
        if total > MAX_BYTES:
            break
    return total


def _all_in(top: str) -> Iterator[tuple[str, os.stat_result]]:
    waiting = [top]
    while waiting:
        path = waiting.pop()
        if status := look(path):
            is_folder = stat.S_ISDIR(status.st_mode)
            if not (is_folder and renewable.is_cache(path)):
                yield path, status
                waiting += [os.path.join(path, name) for name in names_in(path)] if is_folder else []
