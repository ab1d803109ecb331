"""Keeping track of why a tool call was stopped, whichever step stopped it."""

from __future__ import annotations

from unity_core import guard_log
from unity_hooks.event import Event, Reply
from unity_hooks.guard import passes

# `unity doctor` fires the guard under this session id, and that is no news for the log.
DOCTOR_SESSION = "unity-doctor"


def ask(event: Event, reply: Reply, rule: str, reason: str) -> None:
    """Leave a command to the user. Under YOLO nobody is there to answer, so it is refused."""
    from unity_core.session import yolo
    from unity_hooks.guard import messages

    if event.allowed_once:
        return
    if yolo.is_on(event.session):
        reply.deny(messages.blocked(f"[{rule}] {reason}", event, unattended=True))
    else:
        reply.ask(f"[{rule}] {reason}")
    note(event, reply, reply.decision, rule, reason)


def note(event: Event, reply: Reply, verdict: str, rule: str, reason: str, *, target: str = "") -> None:
    """Call it beside `reply.deny` or `reply.ask`. `unity guard check` and `unity guard log` show what it is given."""
    command = passes.subject_of(event)
    entry = guard_log.Entry(
        verdict,
        rule,
        command or event.edited_path,
        reason,
        target=target,
        cwd=event.cwd,
        session=event.session.id,
        tool=event.tool_name,
        id=passes.id_of(event) if command else "",
    )
    reply.stops.append(entry)
    if event.project.installed and not event.rehearsal and event.session.id != DOCTOR_SESSION:
        try:
            guard_log.record(event.project, entry)
        except OSError:
            pass  # The verdict stands without its record.
