"""A new prompt cancels the pending wake-up. If the user wrote it, it also ends a pause, or YOLO itself."""

from __future__ import annotations

from unity_core.session import yolo
from unity_hooks.event import Event, Reply
from unity_hooks.yolo.alarm import how_to_start_again, take_alarm


def run(event: Event, reply: Reply) -> None:
    session = event.session
    if not yolo.is_on(session):
        return
    from unity_hooks.yolo import report
    from unity_hooks.yolo.ownership import Ownership
    from unity_hooks.yolo.stop_words import stop_word

    take_alarm(session)
    if word := stop_word(event.user_prompt):
        yolo.turn_off(session)
        reply.context.append("The user has ended YOLO. Do what they ask now, and take no further task unasked.")
        reply.notices.append(f'YOLO is off, because you said "{word}". {how_to_start_again(session)}')
        reply.notices.append(report.finish(session, f'You said "{word}".'))
        return
    current = yolo.Run(session)
    current.stall = ""
    if event.user_prompt:
        current.paused, current.idle_turns = False, 0
    current.save()
    Ownership(session).note_turn_began()
