"""What the LAWs and undo do as a session or a turn starts and ends."""

from unity_hooks.event import Event, Reply
from unity_safety.laws import index
from unity_safety.undo import turns


def tell_own_laws(event: Event, reply: Reply) -> None:
    index.tell(event, reply, event.source)


def save_at_start(event: Event, reply: Reply) -> None:
    turns.at_start(event, reply, of_session=event.name == "SessionStart")


def save_at_end(event: Event, reply: Reply) -> None:
    turns.at_end(event, reply, of_session=event.name == "SessionEnd", has_background_tasks=event.has_background_tasks)


def save_after_subagent(event: Event, reply: Reply) -> None:
    turns.at_end_of_subagent(event, reply)
