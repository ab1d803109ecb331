"""Before a shell command, once the guard and the LAWs have decided: save what it would destroy, or ask."""

from __future__ import annotations

import os

from unity_hooks.shell import effects
from unity_hooks.undo import looking_back

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.checkpoints.watch import Watch
    from unity_hooks.event import Event, Reply
    from unity_hooks.shell.trace import Trace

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


def run(event: Event, reply: Reply) -> None:
    current = None
    try:
        if not event.rehearsal:
            current = looking_back.at_last_command(event, reply)
    finally:
        if reply.decision != "deny":
            has_risks, watched = event.trace.has(*RISKS), _may_do_anything(event.trace)
            if has_risks or watched:
                _save(event, reply, current, has_risks=has_risks, watched=watched)


def _may_do_anything(trace: Trace) -> bool:
    """A script on the disk is followed only as far as it is plain, and a commit's hooks not at all."""
    if trace.problem or trace.opaque_calls() or any(call.script for call in trace.known_calls()):
        return True
    checkouts = {commit.checkout for commit in trace.of(effects.Commit) if commit.checkout}
    return any(os.path.exists(f"{checkout}/{hook}") for checkout in checkouts for hook in COMMIT_HOOKS)


def _save(event: Event, reply: Reply, current: Watch | None, *, has_risks: bool, watched: bool) -> None:
    from unity_core.errors import UnityError
    from unity_hooks.shell.limits import OutOfTime

    try:
        if not event.config.get("undo.enabled"):
            return
        with event.trace.budget.alarm():
            if event.rehearsal:
                from unity_hooks.undo import rehearsal

                problem = rehearsal.describe(event, reply, watched=watched)
            else:
                from unity_hooks.undo import protection

                problem = protection.arrange(event, reply, current, has_risks=has_risks, watched=watched)
    except OutOfTime:
        problem = "time ran out"
    except UnityError as error:
        problem = error.problem.removesuffix(".")
    except OSError as error:
        problem = f"{error.strerror}: {error.filename}" if error.filename else str(error.strerror or error)
    except Exception as error:
        _ask(event, reply, f"saving failed ({error!r})")
        raise  # So that the failure is recorded.
    if problem:
        _ask(event, reply, problem)


def _ask(event: Event, reply: Reply, problem: str) -> None:
    from unity_hooks import stops

    reason = f"`unity undo` could not bring back all that this command may destroy: {problem}."
    if reply.decision == "ask":
        reply.reason += f"\n{reason}"
    else:
        stops.ask(event, reply, RULE, reason)
