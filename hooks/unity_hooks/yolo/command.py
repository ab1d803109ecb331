"""`/yolo` and `/sober`. The client sends this event for typed commands only, so the model cannot switch the mode."""

from __future__ import annotations

from unity_core.session import yolo
from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    name = event.data.get("command_name")
    if name == "yolo":
        from unity_core.ledger import load_ledger
        from unity_hooks.yolo.progress import standing

        root = event.project.work_root
        yolo.turn_on(event.session)
        event.session.write(yolo.STATE, event.session.read(yolo.STATE) | standing(root, load_ledger(root)))
        reply.notices.append('YOLO is on for this session. Say "stop" or type /sober to end it.')
    elif name == "sober":
        yolo.turn_off(event.session)
        reply.notices.append("YOLO is off.")
