"""Leaving a session ends its YOLO. A headless run that merely finished keeps it, for `--resume`."""

from __future__ import annotations

from unity_core.session import yolo
from unity_hooks.event import Event, Reply
from unity_hooks.yolo.alarm import take_alarm


def run(event: Event, reply: Reply) -> None:
    if not yolo.is_on(event.session):
        return
    from unity_hooks.yolo import report
    from unity_hooks.yolo.ownership import Ownership

    take_alarm(event.session)
    # A closed terminal gives the same reason as the end of a headless run.
    if event.interactive or event.data.get("reason") != "other":
        yolo.turn_off(event.session)
        report.finish(event.session, "The session was closed.")
    else:
        Ownership(event.session).note_turn_ended(unless_noted=True)
