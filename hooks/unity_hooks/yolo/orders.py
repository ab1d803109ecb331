"""What a wake-up says. It is written after the pause, in which the user may have edited the ledger."""

from __future__ import annotations

from unity_core.ledger import load_ledger
from unity_core.ledger.claims import Claims
from unity_core.ledger.markdown import Task
from unity_core.ledger.model import Ledger, clip
from unity_core.session import yolo
from unity_hooks.event import Event

MAX_TEXT = 2000
MAX_LISTED = 10


def next_orders(event: Event) -> str:
    ledger = load_ledger(event.project.work_root)
    task = ledger.next(Claims(event.project, event.session).rival)
    if task is None:
        yolo.turn_off(event.session)
        return _final_report(ledger)
    state = event.session.read(yolo.STATE)
    count = state.get("continuations", 0) + 1
    event.session.write(yolo.STATE, state | {"continuations": count})
    lines = [
        f"YOLO continuation {count} of {event.config.get('yolo.max_continuations')}.",
        f"Next task ({task.tier}, {task.id}): {clip(task.text, MAX_TEXT)}",
        f"Notes: {clip(' / '.join(task.notes), MAX_TEXT)}" if task.notes else "",
        _how(ledger, task),
        f"Every task that you close gets {yolo.TEST_PLAN}.",
        f"If it needs the user, run `unity tasks block {task.id} REASON` and move on.",
    ]
    return "\n".join(filter(None, lines))


def _how(ledger: Ledger, task: Task) -> str:
    close = f"`unity tasks done {task.id}` and `unity tasks archive`"
    if ledger.finished_under(task):
        return f"All its parts are done. Verify the whole against its words; add what is missing, or else {close}."
    if task.tier == "decomposed":
        return f"Run `unity tasks start {task.id}`, do it and verify it, then {close}."
    parts = "steps" if task.tier == "minor" else "minor tasks"
    return f"Decompose it first into {parts} with `unity tasks add TEXT --parent {task.id}`, then work through them."


def _final_report(ledger: Ledger) -> str:
    left = [task for task in ledger.tasks if task.open]
    blocked = [f"Blocked: {clip(task.text, 200)} ({clip(task.blocked, 200)})" for task in left if task.blocked]
    why = "Every open task is blocked or held by another session" if left else "The roadmap is exhausted"
    opening = (
        f"{why}, so YOLO is now off. Give the user a final report: what was done, how you verified it, "
        "the test plans, and what needs them. Start no new work."
    )
    return "\n".join([opening, *blocked[:MAX_LISTED], *ledger.problems])
