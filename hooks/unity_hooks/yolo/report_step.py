"""Keeping the report up to date after each turn, so that a run that is killed has one too."""

from __future__ import annotations

import os

from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    if os.path.exists(event.session.path("yolo-logbook.json")):
        from unity_hooks.yolo import report

        report.after_event(event, reply)
