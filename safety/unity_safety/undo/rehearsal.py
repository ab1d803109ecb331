"""For `unity guard check`: what would be saved before a command, found in the same way, with nothing kept."""

from unity_safety.action import Action, Verdict
from unity_safety.undo.checkpoints.naming import summary
from unity_safety.undo.checkpoints.store import Sink
from unity_safety.undo.keeping import Keeper
from unity_safety.undo.stakes import Stakes


def describe(action: Action, verdict: Verdict, seconds: float, *, watched: bool) -> str:
    """Gives what could not be saved, as `protection.arrange` does."""
    keeper = Keeper(Stakes(action), verdict, Sink(action.project.root, action.config, seconds))
    casualties = keeper.rehearse()
    if casualties.work and not keeper.problem:
        verdict.notices.append(f"Saved first, for `unity undo`: {summary(casualties.work)}.")
    if (watched or keeper.stakes.unforeseeable) and not verdict.decision:
        verdict.notices.append("It may change more than Unity can tell, so uncommitted work is saved first.")
    return keeper.problem
