"""`/undo`. A hook carries it out, since in the client's sandbox the model's shell cannot write to the store."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    if event.data.get("command_name") == "undo":
        from unity_hooks.undo import request

        request.answer(event, reply)
