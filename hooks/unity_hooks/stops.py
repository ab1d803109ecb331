"""Keeping track of why a tool call was stopped, whichever step stopped it."""

from __future__ import annotations

from unity_core import guard_log
from unity_hooks.event import Event, Reply
from unity_hooks.guard import passes

# `unity doctor` fires the guard under this session id, and that is no news for the log.
DOCTOR_SESSION = "unity-doctor"


def note(event: Event, reply: Reply, verdict: str, rule: str, reason: str) -> None:
    """Call it beside `reply.deny` or `reply.ask`. `unity guard check` and `unity guard log` show what it is given."""
    command = "" if event.edited_path else event.command
    entry = guard_log.Entry(
        verdict,
        rule,
        command or event.edited_path,
        reason,
        cwd=event.cwd,
        session=event.session.id,
        tool=event.tool_name,
        id=passes.id_of(command, event.cwd) if command else "",
    )
    reply.stops.append(entry)
    if event.project.installed and not event.rehearsal and event.session.id != DOCTOR_SESSION:
        try:
            guard_log.record(event.project, entry)
        except OSError:
            pass  # The verdict stands without its record.
