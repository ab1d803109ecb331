"""Before a shell command, once the guard and the LAWs have decided: save what it would destroy, or ask."""

from __future__ import annotations

import os

from unity_core.errors import UnityError
from unity_safety.action import Action, Verdict
from unity_safety.undo import looking_back
from unity_shell import effects
from unity_shell.limits import OutOfTime
from unity_shell.trace import Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.undo.checkpoints.watch import StandingCopy

RULE = "cannot-save"
COMMIT_HOOKS = (".git/hooks/pre-commit", ".husky/pre-commit", ".githooks/pre-commit")
RISKS = (
    effects.FileChange,
    effects.FolderCopy,
    effects.DatabaseWrite,
    effects.GitFileChange,
    effects.Discard,
    effects.TreeUpdate,
    effects.WorktreeRemoval,
    effects.BranchLoss,
    effects.RefChange,
)


def judge(action: Action, verdict: Verdict) -> None:
    current = None
    try:
        if not action.rehearsal:
            current = looking_back.at_last_command(action.actor, verdict)
    finally:
        if verdict.decision != "deny":
            has_risks, watched = action.trace.has(*RISKS), _may_do_anything(action.trace)
            if has_risks or watched:
                _save(action, verdict, current, has_risks=has_risks, watched=watched)


def _may_do_anything(trace: Trace) -> bool:
    """A script on the disk is followed only as far as it is plain, and a commit's hooks not at all."""
    if trace.problem or trace.opaque_calls() or any(call.script for call in trace.known_calls()):
        return True
    checkouts = {commit.checkout for commit in trace.of(effects.Commit) if commit.checkout}
    return any(os.path.exists(f"{checkout}/{hook}") for checkout in checkouts for hook in COMMIT_HOOKS)


def _save(action: Action, verdict: Verdict, current: StandingCopy | None, *, has_risks: bool, watched: bool) -> None:
    try:
        if not action.config.get("undo.enabled"):
            return
        with action.trace.budget.alarm():
            if action.rehearsal:
                from unity_safety.undo import rehearsal

                problem = rehearsal.describe(action, verdict, watched=watched)
            else:
                from unity_safety.undo import protection

                problem = protection.arrange(action, verdict, current, has_risks=has_risks, watched=watched)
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
