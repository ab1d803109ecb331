"""What YOLO does as a turn starts and ends."""

import time

from unity_core import secrets
from unity_core.session import Session
from unity_core.wording import clip
from unity_safety.action import Actor, Verdict
from unity_workflow import yolo
from unity_workflow.ledger.agenda import Agenda
from unity_workflow.ledger.model import Ledger
from unity_workflow.yolo import news, progress, report
from unity_workflow.yolo.alarm import MAX_PAUSE_SECONDS, set_alarm, take_alarm
from unity_workflow.yolo.logbook import Logbook
from unity_workflow.yolo.ownership import Ownership
from unity_workflow.yolo.stop_words import stop_word

MAX_IDLE_TURNS = 3


def at_prompt(session: Session, user_prompt: str, verdict: Verdict) -> None:
    """A new prompt cancels the pending wake-up. If the user wrote it, it also ends a pause, or YOLO itself."""
    take_alarm(session)
    if word := stop_word(user_prompt):
        yolo.turn_off(session)
        verdict.context.append("The user has ended YOLO. Do what they ask now, and take no further task unasked.")
        verdict.notices.append(f'YOLO is off, because you said "{word}". {_how_to_start_again(session)}')
        verdict.notices.append(report.finish(session, f'You said "{word}".'))
        return
    current = yolo.Run(session)
    current.stall = ""
    if user_prompt:
        current.paused, current.idle_turns = False, 0
    current.save()
    Ownership(session).note_turn_began()
    Logbook(session).note_turn_began()


def at_stop(actor: Actor, verdict: Verdict, *, awaits_subagents: bool) -> None:
    """Set the alarm, pause or halt, and tell the user which."""
    due = None
    try:
        due = _next_wake_up(actor, verdict, awaits_subagents)
    except Exception:
        failed = yolo.Run(actor.session)
        failed.stall = "a hook failed; see unity doctor"
        failed.save()
        news.tell(actor.session, f"stalled: {failed.stall}.")
        raise
    finally:
        set_alarm(actor.session, due)


def at_session_end(session: Session, *, may_be_resumed: bool) -> None:
    """Leaving a session ends its YOLO. A headless run that merely finished keeps it, for `--resume`."""
    take_alarm(session)
    if may_be_resumed:
        Ownership(session).note_turn_ended(unless_noted=True)
    else:
        yolo.turn_off(session)
        report.finish(session, "The session was closed.")


def _next_wake_up(actor: Actor, verdict: Verdict, awaits_subagents: bool) -> float | None:
    """When to wake the model, if at all."""
    session = actor.session
    current = yolo.Run(session)
    current.failures, current.stall = 0, ""
    current.save()
    if awaits_subagents:
        return None
    Ownership(session).note_turn_ended()
    ledger = Ledger.of(actor.project)
    agenda = Agenda(ledger.store, session)
    # YOLO then stays on, but does nothing.
    has_no_tasks = agenda.request is None and not ledger.store.location.stamp()
    if current.paused or (has_no_tasks and current.seconds_left() > 0):
        return None

    task = agenda.next(ledger)
    closed = progress.closed_milestones(ledger, current.milestones)
    progress.take_stock(current, ledger)
    current.paused = bool(task and closed)
    current.save()

    def named(text: str) -> str:
        return f'"{clip(secrets.mask(text, actor.project), 80)}"'

    pause = min(actor.config.get("yolo.pause_seconds"), MAX_PAUSE_SECONDS)
    budget = actor.config.get("yolo.max_continuations")
    if ledger.errors:
        why = ledger.errors[0].problem
    elif (task or has_no_tasks) and current.seconds_left() <= 0:
        why = f"its {actor.config.get('yolo.max_hours')} hours are up (yolo.max_hours)."
    elif task and closed:
        verdict.notices.append(f"YOLO is paused: the milestone {named(closed[0])} is closed. Reply to go on.")
        news.tell(session, f"paused: the milestone {named(closed[0])} is closed.")
        return None
    elif task and current.idle_turns >= MAX_IDLE_TURNS:
        why = f"{MAX_IDLE_TURNS} turns made no progress on {named(task.text)}."
    elif task and current.continuations >= budget:
        why = f"its {budget} continuations are used up (yolo.max_continuations)."
    else:
        upcoming = named(task.text) if task else "the final report"
        verdict.notices.append(f"YOLO goes on in {pause} s with {upcoming}, unless you speak first.")
        return time.time() + float(pause)
    yolo.turn_off(session)
    verdict.notices.append(f"YOLO is off: {why} {_how_to_start_again(session)}")
    verdict.notices.append(report.finish(session, f"It turned off: {why}"))
    return None


def _how_to_start_again(session: Session) -> str:
    if session.in_request():
        return "Type /yolo with your request to start again: alone, it works through the whole ledger."
    return "Type /yolo to start again."
