"""The one way from an action to its verdict: the guard, the LAWs, undo, and then the project's check."""

from itertools import zip_longest

from unity_core.system.startup import function_named
from unity_safety.action import OTHER, READ, RUN, UNRELATED, WRITE, Action, Verdict

GUARD = "guard.judge"
# Each is a module of this package with `judge(action, verdict)`, and is loaded only when its turn comes.
_FOR_COMMANDS = (GUARD, "laws.shell", "undo.commands", "verify")
STAGES = {
    RUN: _FOR_COMMANDS,
    OTHER: _FOR_COMMANDS,
    WRITE: ("guard.writes", "laws.edit", "undo.commands"),
    UNRELATED: ("laws.shell",),
    READ: (),
}


def judge(*actions: Action) -> Verdict:
    """The actions are one call's. Each stage sees them all before the next begins, so nothing is saved in vain."""
    verdict = Verdict()
    for stages in zip_longest(*(STAGES[action.kind] for action in actions)):
        for action, stage in zip(actions, stages, strict=True):
            if stage:
                _run(stage, action, verdict)
    return verdict


def _run(stage: str, action: Action, verdict: Verdict) -> None:
    """A broken guard must not wave a command through. Any other broken stage must not stop work."""
    try:
        function_named(f"unity_safety.{stage}.judge")(action, verdict)
    except Exception as error:
        from unity_core import failures

        failures.record(action.actor.start_folder, stage, error)
        if stage == GUARD:
            verdict.ask(failures.guard_question(error))
