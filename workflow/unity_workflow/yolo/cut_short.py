"""A YOLO turn that an API error or Esc has ended: try again later if the error will pass, and else show the stall."""

import time

from unity_core.session import Session
from unity_safety.action import Actor
from unity_workflow import yolo
from unity_workflow.yolo import news, report
from unity_workflow.yolo.alarm import set_alarm
from unity_workflow.yolo.ownership import Ownership

MAX_BACK_OFF_SECONDS = 1800


def by_user(session: Session) -> None:
    run = yolo.Run(session)
    run.stall = "interrupted"
    run.save()
    Ownership(session).note_turn_ended()
    news.tell(session, "stalled: it was interrupted.")


def by_error(actor: Actor, error: str, *, may_try_again: bool) -> None:
    due = None
    try:
        due = _next_try(actor, f"API error ({error or 'unknown'})", may_try_again)
    finally:
        set_alarm(actor.session, due)
    Ownership(actor.session).note_turn_ended()


def _next_try(actor: Actor, error: str, may_try_again: bool) -> float | None:
    run, due = yolo.Run(actor.session), None
    if not may_try_again or run.paused:
        run.stall = error
    elif run.seconds_left() <= 0:
        yolo.turn_off(actor.session)
        report.finish(actor.session, f"Its time ran out (yolo.max_hours) during an {error}.")
        return None
    else:
        first_wait = max(1, actor.config.get("yolo.pause_seconds"))
        due = time.time() + min(first_wait * 2 ** min(run.failures, 20), MAX_BACK_OFF_SECONDS)
        run.failures += 1
        run.stall = f"{error}, next try at {time.strftime('%H:%M', time.localtime(due))}"
    run.save()
    if due is None or run.failures == 1:  # One line for a whole series of tries.
        news.tell(actor.session, f"stalled: {run.stall}.")
    return due
