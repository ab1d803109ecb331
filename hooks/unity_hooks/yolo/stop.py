"""At the end of a YOLO turn: set the alarm, pause or halt, and tell the user which."""

from __future__ import annotations

import time

from unity_core.session import yolo
from unity_hooks.event import Event, Reply
from unity_hooks.yolo.alarm import MAX_PAUSE_SECONDS, how_to_start_again, set_alarm

MAX_IDLE_TURNS = 3
# Their end wakes the model anyway. A background shell may be a server that never ends.
AWAITED_TASKS = ("subagent", "workflow")


def run(event: Event, reply: Reply) -> None:
    if not yolo.is_on(event.session):
        return
    due = None
    try:
        due = _decide(event, reply)
    except Exception:
        failed = yolo.Run(event.session)
        failed.stall = "a hook failed; see unity doctor"
        failed.save()
        raise
    finally:
        set_alarm(event.session, due)


def _decide(event: Event, reply: Reply) -> float | None:
    """When to wake the model, if at all."""
    from unity_core import secrets
    from unity_core.ledger.agenda import Agenda
    from unity_core.ledger.model import Ledger
    from unity_core.wording import clip
    from unity_hooks.yolo import progress, report
    from unity_hooks.yolo.ownership import Ownership

    session = event.session
    current = yolo.Run(session)
    current.failures, current.stall = 0, ""
    current.save()
    if any(task.get("type") in AWAITED_TASKS for task in event.data.get("background_tasks") or []):
        return None
    Ownership(session).note_turn_ended()
    ledger = Ledger.of(event.project)
    agenda = Agenda(ledger.store, session)
    is_posture_only = agenda.request is None and not ledger.store.location.stamp()
    if current.paused or (is_posture_only and current.seconds_left() > 0):
        return None

    task = agenda.next(ledger)
    closed = progress.closed_milestones(ledger, current.milestones)
    progress.take_stock(current, ledger)
    current.paused = bool(task and closed)
    current.save()

    def named(text: str) -> str:
        return f'"{clip(secrets.mask(text, event.project), 80)}"'

    pause = min(event.config.get("yolo.pause_seconds"), MAX_PAUSE_SECONDS)
    budget = event.config.get("yolo.max_continuations")
    if ledger.errors:
        why = ledger.errors[0].problem
    elif (task or is_posture_only) and current.seconds_left() <= 0:
        why = f"its {event.config.get('yolo.max_hours')} hours are up (yolo.max_hours)."
    elif task and closed:
        reply.notices.append(f"YOLO is paused: the milestone {named(closed[0])} is closed. Reply to go on.")
        return None
    elif task and current.idle_turns >= MAX_IDLE_TURNS:
        why = f"{MAX_IDLE_TURNS} turns made no progress on {named(task.text)}."
    elif task and current.continuations >= budget:
        why = f"its {budget} continuations are used up (yolo.max_continuations)."
    else:
        upcoming = named(task.text) if task else "the final report"
        reply.notices.append(f"YOLO goes on in {pause} s with {upcoming}, unless you speak first.")
        return time.time() + float(pause)
    yolo.turn_off(session)
    reply.notices.append(f"YOLO is off: {why} {how_to_start_again(session)}")
    reply.notices.append(report.finish(session, f"It turned off: {why}"))
    return None
