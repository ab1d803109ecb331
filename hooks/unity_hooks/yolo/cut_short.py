"""A YOLO turn that an API error or Esc has ended: try again later if the error will pass, and else show the stall."""

from __future__ import annotations

import re
import time

from unity_core.session import yolo
from unity_hooks.event import Event, Reply
from unity_hooks.yolo.alarm import set_alarm

PASSING = ("rate_limit", "overloaded", "server_error", "max_output_tokens")
MAX_BACK_OFF_SECONDS = 1800


def run(event: Event, reply: Reply) -> None:
    if not yolo.is_on(event.session):
        return
    due = None
    try:
        due = _decide(event)
    finally:
        if event.name == "StopFailure":
            set_alarm(event.session, due)

    from unity_hooks.yolo.ownership import Ownership

    Ownership(event.session).note_turn_ended()


def _decide(event: Event) -> float | None:
    current = yolo.Run(event.session)
    due = None
    error = f"API error ({event.data.get('error') or 'unknown'})"
    if event.name == "Interrupt":
        current.stall = "interrupted"
    # A headless client exits at once, and no hook can keep it.
    elif not _will_pass(event) or not event.interactive or current.paused:
        current.stall = error
    elif current.seconds_left() <= 0:
        from unity_hooks.yolo import report

        yolo.turn_off(event.session)
        report.finish(event.session, f"Its time ran out (yolo.max_hours) during an {error}.")
        return None
    else:
        first_wait = max(1, event.config.get("yolo.pause_seconds"))
        due = time.time() + min(first_wait * 2 ** min(current.failures, 20), MAX_BACK_OFF_SECONDS)
        current.failures += 1
        current.stall = f"{error}, next try at {time.strftime('%H:%M', time.localtime(due))}"
    current.save()
    return due


def _will_pass(event: Event) -> bool:
    """The client calls a lost connection unknown, and so it does a request that the API will refuse every time."""
    error = event.data.get("error")
    refused = re.search(r"API Error: 4(?!08|09)\d\d\b", str(event.data.get("last_assistant_message")))
    return error in PASSING or (error == "unknown" and not refused)
