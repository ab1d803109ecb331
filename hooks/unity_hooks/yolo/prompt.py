"""A new prompt cancels the pending wake-up. If the user wrote it, it also ends a pause, or YOLO itself."""

from __future__ import annotations

from unity_core.session import yolo
from unity_hooks.event import Event, Reply
from unity_hooks.yolo import take_alarm


def run(event: Event, reply: Reply) -> None:
    session = event.session
    if not yolo.is_on(session):
        return
    take_alarm(session)
    if not event.user_prompt:
        return

    from unity_hooks.yolo.stop_words import stop_word

    if word := stop_word(event.user_prompt):
        yolo.turn_off(session)
        reply.notices.append(f'YOLO is off, because you said "{word}". Type /yolo to start again.')
        reply.context.append("The user has ended YOLO. Do what they ask now, and take no further task unasked.")
    else:
        session.write(yolo.STATE, session.read(yolo.STATE) | {"paused": False, "idle_turns": 0})
