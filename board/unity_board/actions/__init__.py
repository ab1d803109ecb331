"""What the page can ask for. Each action calls the function that its command calls, and so has the same errors.

A form sends back what it showed, and the action refuses if that is no longer so.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from unity_board.actions import answers, dispatching, landing, ledger, undoing
from unity_board.actions.fields import Fields
from unity_board.board import Board
from unity_board.jobs import Job, JobResult
from unity_core.wording import clip

TASK, SESSION = "task:{task}", "session:{session}"


@dataclass(frozen=True)
class Operation:
    """Its texts have the fields filled in."""

    work: Callable[[Board, Fields, Job], JobResult]
    subject: str
    progress: str
    failure: str


ACTIONS = {
    "add-task": Operation(ledger.add, "new task", "Adding the task…", "Not added: {text}"),
    "start-task": Operation(ledger.start, TASK, "Starting the task…", "Not started: {text}"),
    "close-task": Operation(ledger.close, TASK, "Checking and closing: {text}", "Not closed: {text}"),
    "block-task": Operation(ledger.block, TASK, "Blocking the task…", "Not blocked: {text}"),
    "unblock-task": Operation(ledger.unblock, TASK, "Unblocking the task…", "Not unblocked: {text}"),
    "reopen-task": Operation(ledger.reopen, TASK, "Reopening the task…", "Not reopened: {text}"),
    "dispatch": Operation(dispatching.start, "new dispatch:{spec}", "Starting the dispatch…", "Not started: {spec}"),
    "feedback": Operation(dispatching.feedback, SESSION, "Sending feedback to {name}…", "Feedback to {name} failed"),
    "stop": Operation(dispatching.stop, SESSION, "Stopping {name}…", "{name} was not stopped"),
    "resume": Operation(dispatching.resume, SESSION, "Resuming {name}…", "{name} was not resumed"),
    "forget": Operation(dispatching.forget, SESSION, "Dismissing {name}…", "{name} was not dismissed"),
    "prepare-terminal": Operation(dispatching.prepare_terminal, "terminal", "Opening the terminal…", "No terminal"),
    "merge": Operation(landing.merge, SESSION, "Merging {name}…", "{name} was not merged"),
    "pull-request": Operation(landing.pull_request, SESSION, "Pushing {name}…", "The pull request of {name} failed"),
    "undo": Operation(undoing.undo, "checkpoint:{checkpoint}", "Undoing…", "Checkpoint {checkpoint} is not all undone"),
    "allow": Operation(answers.allow, "request:{request}", "Answering…", "Not allowed"),
    "deny": Operation(answers.deny, "request:{request}", "Answering…", "Not denied"),
    "choose": Operation(answers.choose, "request:{request}", "Answering…", "Not answered"),
    "leave-to-terminal": Operation(answers.leave, "request:{request}", "Answering…", "Not passed on"),
}
ANSWERS = ("allow", "deny", "choose")
# What a form shows before the user confirms it. These change nothing.
PREVIEWS: dict[str, Callable[[Board, Fields], Fields]] = {
    "merge": landing.preview_merge,
    "pull-request": landing.preview_pull_request,
    "undo": undoing.preview,
}


def start(board: Board, name: str, given: Fields) -> Job:
    action, fields = ACTIONS[name], defaultdict(str, given)
    brief = defaultdict(str, {key: clip(text.partition("\n")[0], 80) for key, text in given.items()})
    subject = TASK if fields["task"] else action.subject
    job = Job(
        request=(name, *sorted(given.items())),
        subject=subject.format_map(fields),
        progress=action.progress.format_map(brief),
        title=action.failure.format_map(brief),
    )
    return board.jobs.start(job, lambda job: action.work(board, fields, job))


def preview(board: Board, name: str, given: Fields) -> Fields:
    return PREVIEWS[name](board, defaultdict(str, given))
