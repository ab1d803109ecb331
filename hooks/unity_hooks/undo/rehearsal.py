"""For `unity guard check`: what would be saved before a command, found in the same way, with nothing kept."""

from __future__ import annotations

import os
from typing import IO

from unity_core.checkpoints.store import CHUNK, Store
from unity_hooks.event import Event, Reply
from unity_hooks.undo.keeping import Keeper


class _Sink(Store):
    def put(self, stream: IO[bytes]) -> tuple[str, int]:
        if stream.seekable():
            return "", stream.seek(0, os.SEEK_END)
        return "", sum(map(len, iter(lambda: stream.read(CHUNK), b"")))


def describe(event: Event, reply: Reply, *, watched: bool) -> str:
    """Gives what could not be saved, as `protection.arrange` does."""
    keeper = Keeper(event, reply, _Sink(event.project.root, event.config, event.trace.budget.seconds_left()))
    casualties = keeper.rehearse()
    if casualties.total and not keeper.problem:
        reply.notices.append(f"Saved first, for `unity undo`: {casualties}.")
    if (watched or keeper.stakes.unforeseeable) and not reply.decision:
        reply.notices.append("It may change more than Unity can tell, so uncommitted work is saved first.")
    return keeper.problem
