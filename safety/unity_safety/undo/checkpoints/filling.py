"""Copying the files that the standing copy lists, the worthiest first."""

import stat
import time

from unity_core import files
from unity_safety.undo.checkpoints import entries
from unity_safety.undo.checkpoints.entries import FILE, TOO_FRESH
from unity_safety.undo.checkpoints.renewable import DATA
from unity_safety.undo.checkpoints.standing import DUE, NO_COPY, Row, StandingCopy
from unity_safety.undo.checkpoints.store import MEGABYTE, CannotSave, on_disk


def fill(standing: StandingCopy, seconds: float) -> StandingCopy:
    """Writes it. Gives the one to use from here on, since making room may change it."""
    store = standing.store
    if store.size + _bytes_due(standing) > store.max_bytes or standing.wants_room:
        from unity_safety.undo.checkpoints import pruning

        standing.write()
        pruning.prune(store, [])
        standing = StandingCopy(store, standing.folder)
    # Data must not take the room that the user's own programs need.
    room_for_data = store.free_on_disk() // 2 if _bytes_due(standing) > MEGABYTE else MEGABYTE
    deadline, store.deadline = store.deadline, min(store.deadline, time.monotonic() + seconds)
    try:
        for name in standing.due():
            row = standing.rows[name]
            room_for_data -= on_disk(row.size)
            if store.has_room(row.size) and (row.worth != DATA or room_for_data >= 0):
                _copy(standing, name, row)
            else:
                row.content = NO_COPY
    except CannotSave:
        pass  # Time ran out. The rest stays due, and the next hook carries on.
    finally:
        store.deadline = deadline
    standing.write()
    files.remove(standing.file("taken"))
    return standing


def _bytes_due(standing: StandingCopy) -> int:
    return sum(on_disk(row.size) for row in standing.rows.values() if row.content == DUE)


def _copy(standing: StandingCopy, name: str, row: Row) -> None:
    store = standing.store
    store.seconds_left()
    try:
        entry = entries.capture(store, standing.path_of(name))
    except CannotSave:
        store.seconds_left()
        row.content = NO_COPY  # It cannot be read, or is growing past all limits.
        return
    if entry and entry.kind == FILE:
        row.content, row.size, row.mode = entry.content, entry.size, stat.S_IFREG | entry.mode
        row.stamp = entry.stamp if entry.stamp == row.stamp else TOO_FRESH
    else:
        del standing.rows[name]
