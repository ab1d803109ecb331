"""Saying that the session is in use, so that others respect its claims on tasks."""

from __future__ import annotations

from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    if event.name == "SessionEnd":
        event.session.mark_ended()
    else:
        event.session.mark_live()
