"""Stopping a call, and keeping track of why, whether the guard, a LAW or undo stops it."""

from unity_safety import guard_log
from unity_safety.action import Action, Verdict
from unity_safety.guard import messages, passes

# `unity doctor` fires the guard under this session id, and that is no news for the log.
DOCTOR_SESSION = "unity-doctor"


def ask(
    action: Action, verdict: Verdict, rule: str, reason: str, *, question: str, refusal: str, target: str = ""
) -> None:
    """Leave a call to the user. If nobody is there, a question would hold up all other work, so it is refused."""
    if action.actor.unattended:
        verdict.deny(refusal)
        note(action, verdict, "deny", rule, reason, target=target)
    elif not action.actor.client.can_ask:
        verdict.deny(messages.unasked(question, action))
        note(action, verdict, "deny", rule, reason, target=target)
    else:
        verdict.ask(question)
        note(action, verdict, "ask", rule, reason, target=target)


def note(action: Action, verdict: Verdict, decision: str, rule: str, reason: str, *, target: str = "") -> None:
    """Call it beside `verdict.deny`. `unity guard check` and `unity guard log` show what it is given."""
    actor, command = action.actor, passes.subject_of(action)
    stop = guard_log.Stop(
        decision,
        rule,
        (action.command or f"{action.tool} {action.path}") if action.whole_call else command or action.path,
        reason,
        target=target,
        cwd=actor.cwd,
        session=actor.session.id,
        tool=action.tool,
        client=actor.client.name,
        id=passes.id_of(action) if command else "",
    )
    verdict.stops.append(stop)
    if action.project.installed and not action.rehearsal and actor.session.id != DOCTOR_SESSION:
        try:
            guard_log.record(action.project, stop)
        except OSError:
            pass  # The verdict stands without its record.
