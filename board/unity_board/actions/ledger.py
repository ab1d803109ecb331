"""Adding and changing tasks."""

from unity_board import tasks
from unity_board.actions.fields import Fields
from unity_board.board import Board
from unity_board.jobs import Job, JobResult
from unity_core.errors import UnityError
from unity_core.wording import clip
from unity_workflow.ledger import TIERS, actions
from unity_workflow.ledger.model import UNCHANGED, Ledger


def shown_task(board: Board, fields: Fields, for_button: str = "") -> str:
    """Its id. A task may keep that when it is reworded, and its card may since have lost that button."""
    if fields["seen"]:
        task = Ledger.of(board.project).find(fields["task"], archived_too=True)
        if tasks.fingerprint(task) != fields["seen"] or (for_button and for_button not in tasks.possible(task)):
            raise UnityError("The task has changed since you looked.", state=UNCHANGED, fix="Open its card again.")
    return fields["task"]


def _result(verb: str, outcome: actions.Outcome) -> JobResult:
    words = f"{'Nothing to change' if outcome.already_so else verb}: {clip(outcome.task.text, 100)}"
    return JobResult(words, task=outcome.task.id)


def add(board: Board, fields: Fields, job: Job) -> JobResult:
    tier = fields["tier"] or None
    if tier and tier not in TIERS:
        raise UnityError(f"A tier is one of {', '.join(TIERS)}.")
    return _result("Added", actions.add(board.project, None, fields["text"], tier=tier, first=bool(fields["first"])))


def start(board: Board, fields: Fields, job: Job) -> JobResult:
    return _result("Started", actions.start(board.project, None, shown_task(board, fields)))


def close(board: Board, fields: Fields, job: Job) -> JobResult:
    return _result("Done", actions.done(board.project, None, shown_task(board, fields)))


def block(board: Board, fields: Fields, job: Job) -> JobResult:
    return _result("Blocked", actions.block(board.project, None, shown_task(board, fields), fields["reason"]))


def unblock(board: Board, fields: Fields, job: Job) -> JobResult:
    return _result("Unblocked", actions.unblock(board.project, None, shown_task(board, fields)))


def reopen(board: Board, fields: Fields, job: Job) -> JobResult:
    return _result("Reopened", actions.reopen(board.project, None, shown_task(board, fields)))
