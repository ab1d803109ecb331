"""For `unity guard check`: what would be saved before a command, found in the same way, with nothing kept."""

import os
from typing import IO

from unity_safety.action import Action, Verdict
from unity_safety.undo.checkpoints.store import CHUNK, Store
from unity_safety.undo.keeping import Keeper


class _Sink(Store):
    def put(self, stream: IO[bytes]) -> tuple[str, int]:
        if stream.seekable():
            return "", stream.seek(0, os.SEEK_END)
        return "", sum(map(len, iter(lambda: stream.read(CHUNK), b"")))


def describe(action: Action, verdict: Verdict, *, watched: bool) -> str:
    """Gives what could not be saved, as `protection.arrange` does."""
    keeper = Keeper(action, verdict, _Sink(action.project.root, action.config, action.trace.budget.seconds_left()))
    casualties = keeper.rehearse()
    if casualties.total and not keeper.problem:
        verdict.notices.append(f"Saved first, for `unity undo`: {casualties}.")
    if (watched or keeper.stakes.unforeseeable) and not verdict.decision:
        verdict.notices.append("It may change more than Unity can tell, so uncommitted work is saved first.")
    return keeper.problem
