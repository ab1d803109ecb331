"""What a wake-up says. It is written after the pause, in which the user may have edited the ledger."""

from unity_core.wording import clip
from unity_safety.action import Actor
from unity_workflow import yolo
from unity_workflow.ledger.agenda import Agenda
from unity_workflow.ledger.markdown import Task
from unity_workflow.ledger.model import Ledger
from unity_workflow.yolo import report
from unity_workflow.yolo.logbook import Logbook
from unity_workflow.yolo.ownership import Ownership

MAX_TEXT = 2000
MAX_LISTED = 10
RESUME = "Your last turn was cut short by an API error, and YOLO goes on. Pick up where you were."


def next_orders(actor: Actor) -> str:
    ledger = Ledger.of(actor.project)
    agenda = Agenda(ledger.store, actor.session)
    task = agenda.next(ledger)
    current = yolo.Run(actor.session)
    if current.seconds_left() <= 0:
        return _final_report(actor, ledger, agenda, "The time is up (yolo.max_hours)")
    if task is None and not current.failures:
        return _final_report(actor, ledger, agenda, _why_nothing_is_left(ledger, agenda))

    Ownership(actor.session).note_turn_began()
    Logbook(actor.session).note_turn_began()
    current.stall = ""
    if not current.failures:
        current.continuations += 1
    current.save()
    if task is None:
        return RESUME
    budget = actor.config.get("yolo.max_continuations")
    lines = [
        RESUME if current.failures else f"YOLO continuation {current.continuations} of {budget}.",
        f"Next task ({task.tier}, {task.id}): {clip(task.text, MAX_TEXT)}",
        f"Notes: {clip(' / '.join(task.notes), MAX_TEXT)}" if task.notes else "",
        "" if current.failures else _how(ledger, task),
        "" if current.failures else yolo.MESSAGE,
        f"End your turn with {yolo.TEST_PLAN}, for every task that you close.",
        f"If it needs the user, run `unity tasks block {task.id} REASON` and move on.",
    ]
    return "\n".join(filter(None, lines))


def _how(ledger: Ledger, task: Task) -> str:
    close = f"`unity tasks done {task.id} --message TEXT` and `unity tasks archive`"
    if ledger.finished_under(task):
        return f"All its parts are done. Verify the whole against its words; add what is missing, or else {close}."
    split = f"`unity tasks add TEXT --parent {task.id}`"
    if task.is_milestone:
        return f"Decompose it first into minor tasks with {split}, then work through them."
    work = f"Run `unity tasks start {task.id}`, do it and verify it, then {close}."
    if task.tier == "decomposed":
        return work
    return f"{work} If it takes several edits and checks, split it first with {split}."


def _why_nothing_is_left(ledger: Ledger, agenda: Agenda) -> str:
    if agenda.left(ledger):
        return "Every open task is blocked or held by another session"
    if agenda.request == []:
        return "The request has no task in the ledger"
    return "The roadmap is exhausted" if agenda.request is None else "The request is done"


def _final_report(actor: Actor, ledger: Ledger, agenda: Agenda, why: str) -> str:
    yolo.turn_off(actor.session)
    report.finish(actor.session, f"{why}.", closing_words_follow=True)
    left = agenda.left(ledger)
    blocked = [f"Blocked: {clip(task.text, 200)} ({clip(task.blocked, 200)})" for task in left if task.blocked]
    opening = (
        f"{why}, so YOLO is now off. Give the user a final report: what was done, how you verified it, "
        "the test plans, and what needs them. Start no new work."
    )
    return "\n".join([opening, *blocked[:MAX_LISTED], *ledger.problems])
