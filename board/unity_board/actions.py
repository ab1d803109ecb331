"""What the page can ask for. Each action calls the function that its command calls, and so has the same errors."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from unity_board import terminal, xterm
from unity_board.board import Board
from unity_board.dispatches import key_of
from unity_board.jobs import Job, JobResult
from unity_board.sessions import address
from unity_core.errors import UnityError
from unity_core.wording import clip
from unity_dispatch import api
from unity_safety.undo.checkpoints import history as checkpoints
from unity_safety.undo.checkpoints import report as undo_report
from unity_workflow.ledger import TIERS
from unity_workflow.ledger import actions as ledger

Fields = dict[str, str]  # As a form gives them: a box that is not ticked is empty.


@dataclass(frozen=True)
class Operation:
    progress: str  # Shown while it runs, with the fields filled in.
    work: Callable[[Board, Fields, Job], JobResult]


def perform(board: Board, name: str, given: Fields) -> JobResult:
    action, fields = ACTIONS[name], defaultdict(str, given)
    request = (name, *sorted(given.items()))
    return board.jobs.run(request, action.progress.format_map(fields), lambda job: action.work(board, fields, job))


def terminal_command(board: Board, session: str) -> list[str]:
    return api.terminal_command(*_named(board, session))


def _named(board: Board, session: str) -> tuple[str, str | None]:
    """A dispatch's name and host."""
    host, _, name = session.rpartition("/")
    return name, board.dispatches.checked_host(host)


def _about_task(verb: str, outcome: ledger.Outcome) -> JobResult:
    text = clip(outcome.task.text, 100)
    return JobResult(f"Nothing to change: {text}" if outcome.already_so else f"{verb}: {text}")


def _add_task(board: Board, fields: Fields, job: Job) -> JobResult:
    tier = fields["tier"] or None
    if tier and tier not in TIERS:
        raise UnityError(f"A tier is one of {', '.join(TIERS)}.")
    return _about_task("Added", ledger.add(board.project, None, fields["text"], tier=tier, first=bool(fields["first"])))


def _start_task(board: Board, fields: Fields, job: Job) -> JobResult:
    return _about_task("Started", ledger.start(board.project, None, fields["task"]))


def _close_task(board: Board, fields: Fields, job: Job) -> JobResult:
    return _about_task("Done", ledger.done(board.project, None, fields["task"]))


def _block_task(board: Board, fields: Fields, job: Job) -> JobResult:
    return _about_task("Blocked", ledger.block(board.project, None, fields["task"], fields["reason"]))


def _unblock_task(board: Board, fields: Fields, job: Job) -> JobResult:
    return _about_task("Unblocked", ledger.unblock(board.project, None, fields["task"]))


def _reopen_task(board: Board, fields: Fields, job: Job) -> JobResult:
    return _about_task("Reopened", ledger.reopen(board.project, None, fields["task"]))


def _dispatch(board: Board, fields: Fields, job: Job) -> JobResult:
    request = api.Request(
        spec=fields["spec"],
        name=fields["name"].strip() or api.new_name(),
        caller_cwd=board.project.work_root,
        worktree=bool(fields["worktree"]),
        interactive=bool(fields["interactive"]),
        verify=fields["verify"].strip() or None,
        allow=[rule.strip() for rule in fields["allow"].splitlines() if rule.strip()],
        task=fields["task"] or None,
    )
    began = datetime.now(UTC).replace(microsecond=0)
    try:
        return _about_start("Started", api.start(request))
    except UnityError:
        # The client may first ask whether to trust the folder, and here that can be answered.
        for view in api.list_dispatches(look_only=True):
            is_this_run = view["name"] == request.name and datetime.fromisoformat(view["started"]) >= began
            if is_this_run and view["interactive"] and view["waiting_for"]:
                waits = f"{view['name']} is waiting for {view['waiting_for']}."
                return JobResult(waits, session=address(key_of(view), "terminal"))
        raise


def _feedback(board: Board, fields: Fields, job: Job) -> JobResult:
    name, host = _named(board, fields["session"])
    return _about_start("Sent to", api.feedback(name, fields["text"], board.project.work_root, host))


def _about_start(verb: str, started: api.Started) -> JobResult:
    shown = address(key_of(started), "terminal" if started["interactive"] else "")
    return JobResult("\n".join([f"{verb} {started['name']}.", *started["notes"]]), session=shown)


def _stop(board: Board, fields: Fields, job: Job) -> JobResult:
    view = api.stop(*_named(board, fields["session"]))
    return JobResult(f"{view['name']}: {view['status']}.", session=address(key_of(view)))


def _merge(board: Board, fields: Fields, job: Job) -> JobResult:
    name, host = _named(board, fields["session"])
    (landing,) = api.merge([name], board.project.work_root, host, squash=bool(fields["squash"]), progress=job.report)
    if landing["commit"]:
        checks = [f"Passed: {command}" for command in landing["checked"]] or ["No check was run."]
        return JobResult("\n".join([f"{name}: merged into {landing['into']}.", *checks, *landing["notes"]]))
    if landing["outcome"] in api.LANDED:
        return JobResult(f"{name}: {landing['into']} has all of its commits.")
    refusal = f"{name}: not merged, and nothing changed.\n{landing['detail']}"
    if host and landing["follow_up"]:  # That host must first be sent the branch, which this command does.
        return JobResult(f"{refusal}\nHand it back, then merge again:\n  {landing['follow_up']}", ok=False)
    return JobResult(refusal, ok=False, feedback=landing["task"])


def _checkpoint(fields: Fields) -> int:
    if not fields["checkpoint"].isdecimal():
        raise UnityError("A checkpoint's id is a number.")
    return int(fields["checkpoint"])


def _preview_undo(board: Board, fields: Fields, job: Job) -> JobResult:
    return JobResult("\n".join(undo_report.plan(checkpoints.preview(board.project, _checkpoint(fields)))))


def _undo(board: Board, fields: Fields, job: Job) -> JobResult:
    done = checkpoints.undo(board.project, _checkpoint(fields))
    return JobResult("\n".join(undo_report.outcome(done)), ok=not done.missing)


def _prepare_terminal(board: Board, fields: Fields, job: Job) -> JobResult:
    terminal.check_platform()
    if not xterm.is_installed():
        job.report("Installing xterm.js with npm, this once\N{HORIZONTAL ELLIPSIS}")
        xterm.install()
    return JobResult("")


ACTIONS = {
    "add-task": Operation("Adding the task…", _add_task),
    "start-task": Operation("Starting the task…", _start_task),
    "close-task": Operation("Checking and closing the task…", _close_task),
    "block-task": Operation("Blocking the task…", _block_task),
    "unblock-task": Operation("Unblocking the task…", _unblock_task),
    "reopen-task": Operation("Reopening the task…", _reopen_task),
    "dispatch": Operation("Starting the dispatch…", _dispatch),
    "feedback": Operation("Sending feedback to {name}…", _feedback),
    "stop": Operation("Stopping {name}…", _stop),
    "merge": Operation("Merging {name}…", _merge),
    "preview-undo": Operation("Comparing checkpoint {checkpoint} with your files…", _preview_undo),
    "undo": Operation("Bringing back checkpoint {checkpoint}…", _undo),
    "prepare-terminal": Operation("Opening the terminal…", _prepare_terminal),
}
