"""Starting, correcting, stopping and resuming sessions."""

from datetime import UTC, datetime

from unity_board import terminal, xterm
from unity_board.actions.fields import Fields, named_dispatch
from unity_board.actions.ledger import shown_task
from unity_board.board import Board
from unity_board.dispatches import key_of, run_of
from unity_board.jobs import Job, JobResult
from unity_board.sessions import address
from unity_core.claude import endings
from unity_core.errors import UnityError
from unity_dispatch import api


def _view(name: str, host: str | None = None) -> api.View | None:
    return next((view for view in api.list_dispatches(host, look_only=True) if view["name"] == name), None)


def _shown_run(board: Board, fields: Fields) -> tuple[str, str | None]:
    """Its name and host. The name may have passed to another task since the form was opened."""
    name, host = named_dispatch(board, fields["session"])
    if fields["run"] and (view := _view(name, host)) and run_of(view) != fields["run"]:
        raise UnityError(
            f"{name} has been started again since you looked.", state="Nothing was changed.", fix="Look at it again."
        )
    return name, host


def start(board: Board, fields: Fields, job: Job) -> JobResult:
    request = api.Request(
        spec=fields["spec"],
        name=fields["name"].strip() or api.new_name(),
        caller_cwd=board.project.work_root,
        worktree=bool(fields["worktree"]),
        interactive=bool(fields["interactive"]),
        verify=fields["verify"].strip() or None,
        allow=[rule.strip() for rule in fields["allow"].splitlines() if rule.strip()],
        task=shown_task(board, fields, "dispatch") or None,
    )
    if taken := _view(request.name):
        raise UnityError(
            f"The name {request.name} is in use, by a dispatch in {taken['cwd']}.",
            state="Nothing was started.",
            fix="Choose another name. To continue that dispatch, select it and send feedback.",
        )
    began = datetime.now(UTC).replace(microsecond=0)
    try:
        return _started("Started", api.start(request))
    except UnityError:
        # The client may first ask whether to trust the folder, and here that can be answered.
        view = _view(request.name)
        if view and datetime.fromisoformat(view["started"]) >= began and view["interactive"] and view["waiting_for"]:
            waits = f"{view['name']} is waiting for {view['waiting_for']}."
            return JobResult(waits, session=address(key_of(view), "terminal"))
        raise


def feedback(board: Board, fields: Fields, job: Job) -> JobResult:
    name, host = _shown_run(board, fields)
    view = None if host else _view(name)
    is_elsewhere = view and view["project"] not in ("", board.project.root)
    folder = view["project"] if view and is_elsewhere else board.project.work_root
    board.terminals.detach(fields["session"])  # Feedback is refused while a terminal is attached.
    return _started("Sent to", api.feedback(name, fields["text"], folder, host))


def _started(verb: str, started: api.Started) -> JobResult:
    shown = address(key_of(started), "terminal" if started["interactive"] else "")
    return JobResult("\n".join([f"{verb} {started['name']}.", *started["notes"]]), session=shown)


def stop(board: Board, fields: Fields, job: Job) -> JobResult:
    view = api.stop(*_shown_run(board, fields))
    return JobResult(f"Stopped {view['name']}.", session=address(key_of(view)))


def resume(board: Board, fields: Fields, job: Job) -> JobResult:
    terminal.check_platform()
    name, host = _shown_run(board, fields)
    api.resume(name, host)
    return JobResult(f"Resumed {name}.", session=address(fields["session"], "terminal"))


def forget(board: Board, fields: Fields, job: Job) -> JobResult:
    """Takes a session that was cut off from the list. It can still be resumed."""
    endings.note_closed(fields["session"])
    return JobResult(f"Dismissed {fields['name']}.")


def prepare_terminal(board: Board, fields: Fields, job: Job) -> JobResult:
    terminal.check_platform()
    if not xterm.is_installed():
        job.report("Installing xterm.js with npm, this once\N{HORIZONTAL ELLIPSIS}")
        xterm.install()
    return JobResult("")
