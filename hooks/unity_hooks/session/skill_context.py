"""What goes with a typed command: the YOLO state, and that command's reminders."""

from __future__ import annotations

from unity_core import files, persona
from unity_core.session import yolo
from unity_hooks.event import Event, Reply
from unity_hooks.session import facts

REMINDERS = "unity/reminders.json"


def run(event: Event, reply: Reply) -> None:
    command = str(event.data.get("command_name") or "").lower()
    told = {"yolo": facts.yolo_state(event)}
    if reply.context:  # A persona command has just said its piece.
        told["persona"] = persona.anchor(event.project)
    # The whole posture is worth its length only once.
    heard_already = yolo.is_on(event.session) and command != "yolo" and "yolo" not in facts.news(event, told)
    reply.context.append("YOLO is on for this session." if heard_already else told["yolo"])
    if reminder := files.read_state(event.project.path(REMINDERS)).get(command):
        reply.context.append(str(reminder))
    facts.mark_told(event, told)
