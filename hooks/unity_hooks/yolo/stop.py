"""At the end of a YOLO turn: set the alarm, pause or halt, and tell the user which."""

from __future__ import annotations

import time

from unity_core.session import yolo
from unity_hooks.event import Event, Reply
from unity_hooks.yolo import ALARM

MAX_IDLE_TURNS = 3
MAX_PAUSE_SECONDS = 3600  # The wake hook's timeout is set just above this.
# Their end wakes the model anyway. A background shell may be a server that never ends.
AWAITED_TASKS = ("subagent", "workflow")


def run(event: Event, reply: Reply) -> None:
    if not yolo.is_on(event.session):
        return
    due = None
    try:
        due = _decide(event, reply)
    finally:
        event.session.write(ALARM, {"due": due})


def _decide(event: Event, reply: Reply) -> float | None:
    """When to wake the model, if at all."""
    from unity_core.ledger import load_ledger, stamp
    from unity_core.ledger.claims import Claims
    from unity_core.ledger.model import clip
    from unity_hooks.yolo.progress import closed_milestones, standing

    session, root = event.session, event.project.work_root
    state = session.read(yolo.STATE)
    awaiting = any(task.get("type") in AWAITED_TASKS for task in event.data.get("background_tasks") or [])
    if awaiting or state.get("paused") or not stamp(root):
        return None

    ledger = load_ledger(root)
    task = ledger.next(Claims(event.project, session).rival)
    closed = closed_milestones(ledger, state.get("milestones", []))
    now = standing(root, ledger)
    idle_turns = state.get("idle_turns", 0) + 1 if now["fingerprint"] == state.get("fingerprint") else 0
    session.write(yolo.STATE, state | now | {"idle_turns": idle_turns, "paused": bool(task and closed)})

    pause = min(event.config.get("yolo.pause_seconds"), MAX_PAUSE_SECONDS)
    budget = event.config.get("yolo.max_continuations")
    if ledger.errors:
        why = ledger.errors[0].problem
    elif task and closed:
        reply.notices.append(f'YOLO is paused: the milestone "{clip(closed[0], 80)}" is closed. Reply to go on.')
        return None
    elif task and idle_turns >= MAX_IDLE_TURNS:
        why = f'{MAX_IDLE_TURNS} turns made no progress on "{clip(task.text, 80)}".'
    elif task and state.get("continuations", 0) >= budget:
        why = f"its {budget} continuations are used up (yolo.max_continuations)."
    else:
        upcoming = f'"{clip(task.text, 80)}"' if task else "the final report"
        reply.notices.append(f"YOLO goes on in {pause} s with {upcoming}, unless you speak first.")
        return time.time() + float(pause)
    yolo.turn_off(session)
    reply.notices.append(f"YOLO is off: {why} Type /yolo to start again.")
    return None
