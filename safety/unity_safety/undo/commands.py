"""Before a call, once the guard and the LAWs have decided: save what it would destroy, or ask."""

from __future__ import annotations

import os

from unity_core.errors import UnityError
from unity_safety.action import WRITE, Action, Verdict
from unity_safety.undo import name_of, note_path
from unity_shell.limits import Budget, OutOfTime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.undo.checkpoints.standing import StandingCopy

RULE = "cannot-save"


def judge(action: Action, verdict: Verdict) -> None:
    fresh = []
    try:
        if not action.rehearsal and os.path.exists(note_path(name_of(action.actor))):
            from unity_safety.undo import looking_back

            fresh = looking_back.at_last_command(action.actor, verdict)
    finally:
        if verdict.decision != "deny":
            has_risks, watched = _dangers(action)
            if has_risks or watched:
                _save(action, verdict, fresh, has_risks=has_risks, watched=watched)


def _dangers(action: Action) -> tuple[bool, bool]:
    """Whether it names something that it may destroy, and whether it may change more than it names."""
    if action.kind == WRITE:
        return bool(action.path), action.is_opaque
    from unity_shell import effects

    trace = action.trace
    has_risks = trace.has(effects.FileChange, effects.FolderCopy, effects.DatabaseWrite, effects.GitEffect)
    # A script on the disk is followed only as far as it is plain.
    runs_unseen = trace.problem or trace.opaque_calls() or any(call.script for call in trace.known_calls())
    # Git runs hooks, wherever its settings put them, and goes into submodules.
    runs_git = any(not isinstance(effect, effects.Stage | effects.Tag) for effect in trace.of(effects.GitEffect))
    return has_risks, bool(action.is_opaque or runs_unseen or runs_git)


def _save(action: Action, verdict: Verdict, fresh: list[StandingCopy], *, has_risks: bool, watched: bool) -> None:
    try:
        if not action.config.get("undo.enabled"):
            return
        budget = Budget() if action.kind == WRITE else action.trace.budget
        with budget.alarm():
            seconds = budget.seconds_left()
            if action.rehearsal:
                from unity_safety.undo import rehearsal

                problem = rehearsal.describe(action, verdict, seconds, watched=watched)
            elif action.kind == WRITE and action.content is None and not watched:
                from unity_safety.undo import edits

                return edits.save(action, verdict)
            else:
                from unity_safety.undo import protection

                problem = protection.arrange(action, verdict, seconds, fresh, has_risks=has_risks, watched=watched)
    except OutOfTime:
        problem = "time ran out"
    except UnityError as error:
        problem = error.problem.removesuffix(".")
    except OSError as error:
        problem = f"{error.strerror}: {error.filename}" if error.filename else str(error.strerror or error)
    except Exception as error:
        _ask(action, verdict, f"saving failed ({error!r})")
        raise  # So that the failure is recorded.
    if problem:
        _ask(action, verdict, problem)


def _ask(action: Action, verdict: Verdict, problem: str) -> None:
    from unity_safety import stops
    from unity_safety.guard import messages

    reason = f"`unity undo` could not bring back all that this command may destroy: {problem}."
    if verdict.decision == "ask":
        verdict.reason += f"\n{reason}"
    elif not verdict.allowed_once:
        question = f"[{RULE}] {reason}"
        refusal = messages.blocked(question, action, unattended=True)
        stops.ask(action, verdict, RULE, reason, question=question, refusal=refusal)
