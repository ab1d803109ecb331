"""Acting on a dispatch: stopping and cleaning it, and sending its notification again."""

import os
from contextlib import ExitStack

import psutil

from unity_core import files, git
from unity_core.claude import live
from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_core.system import locks
from unity_core.system.processes import end_trees
from unity_dispatch import cleaning, launchers, liveness, records, sandbox, settle, views, webhook
from unity_dispatch.parts import Notification
from unity_dispatch.records import STOP, DispatchRecord
from unity_dispatch.review.work import TARGETS
from unity_dispatch.run import processes, terminal
from unity_dispatch.views import Cleaning, View
from unity_workflow.ledger import claims

# Long enough for a runner to end a client that ignores it, and then that client's commands.
RUNNER_SECONDS = 3 * processes.GRACE_SECONDS
QUEUE_SECONDS = 60


def _ask_to_end(record: DispatchRecord) -> bool:
    """A file, unlike a signal, also reaches a runner on another machine that shares this home."""
    records.write_private(record.path(STOP), "")
    return processes.until(lambda: not liveness.is_open(record), RUNNER_SECONDS)


def close(record: DispatchRecord) -> None:
    """Make way for a follow-up: an interactive session stays open after its report."""
    if not liveness.is_open(record):
        return
    in_use = record.interactive and (record.busy or terminal.is_attached(record))
    if in_use or not _ask_to_end(record):
        raise UnityError(
            f"The session of {record.name} is open and in use.",
            fix=f"Type the task there (unity dispatch attach {record.name}), or:  unity dispatch stop {record.name}",
        )


def _cancel_job(record: DispatchRecord, job: str) -> None:
    launcher = launchers.named(record.launcher)
    records.write_private(record.path(STOP), "")
    launcher.cancel(job)
    processes.until(lambda: not launcher.alive([job]), QUEUE_SECONDS, pause=0.5)


def _end_runner(record: DispatchRecord) -> None:
    def latest() -> DispatchRecord:
        return records.load_run(record.run_folder)

    if not _ask_to_end(record):
        if record.job and record.is_here:
            launchers.named(record.launcher).cancel(record.job)
        return
    if not record.is_here and not processes.until(lambda: not latest().active, RUNNER_SECONDS):
        settle.give_up(latest())  # It gives no sign of life, and has not answered.
    if not latest().active:
        processes.until(lambda: not webhook.is_pending(latest()), webhook.ANSWER_SECONDS if record.active else 2)


def _end_other_client(record: DispatchRecord) -> None:
    """The session may have been resumed by hand, and then its client is none of the run's processes."""
    session = live.sessions(record.account_folder).get(record.session)
    if not session or session.state not in live.RUNNING:
        return
    if session.pid in (parent.pid for parent in psutil.Process().parents()):
        raise UnityError(f"This is the session of {record.name} itself.", fix="End it with /exit.")
    end_trees([session.pid], processes.GRACE_SECONDS)


def stop(name: str) -> View:
    sandbox.refuse()
    record = records.load(name)
    processes.end_all(record, processes.WATCHDOG_VARIABLE)
    if record.active and record.job and launchers.named(record.launcher).queues:
        _cancel_job(record, record.job)
    else:
        _end_runner(record)
    processes.end_all(record)
    _end_other_client(record)
    [record] = settle.refresh([records.load_run(record.run_folder)])
    if record.active:
        raise UnityError(
            f"{name} has been told to stop, but is still running on {record.machine}.", fix="Try again in a moment."
        )
    if record.tmux_socket and record.is_here:
        files.remove(record.tmux_socket)
    if webhook.is_pending(records.load_run(record.run_folder)):
        record.notification = webhook.record_answer(record, False, "It was stopped before the webhook had answered.")
    return views.view(record)


def notify(name: str, callers_webhook: dict[str, str] | None) -> Notification:
    sandbox.refuse()
    [record] = settle.refresh([records.load(name)])
    if record.active:
        raise UnityError(f"{name} has not finished, so there is nothing to send yet.")
    if not (target := webhook.chosen(callers_webhook)):
        raise UnityError("No webhook is configured.", fix=f"Set UNITY_NOTIFY_URL, or write {webhook.settings_file()}")
    return webhook.deliver(record, target, webhook.QUICK_RETRIES)


def clean(names: list[str] | None) -> Cleaning:
    """Forget these dispatches, or with None all of them. Transcripts are the client's, and stay."""
    sandbox.refuse()
    everyone = settle.refresh(records.load_all())
    chosen = everyone if names is None else [records.load(name) for name in dict.fromkeys(names)]
    running = [record for record in everyone if record.active or (record.interactive and liveness.is_open(record))]
    result = Cleaning(cleaned=[], kept=[])
    for record in chosen:
        try:
            result["cleaned"].append({"name": record.name, "branch": _clean(record, running)})
        except UnityError as error:
            result["kept"].append({"name": record.name, "reason": str(error)})
    return result


def _clean(record: DispatchRecord, running: list[DispatchRecord]) -> str | None:
    if not record.run:
        raise UnityError(record.summary)
    if not record.active and not record.interactive:  # Its runner is at most a moment from its end.
        processes.until(lambda: not liveness.is_open(record), 2)
    with ExitStack() as name_lock:
        with records.store_lock(record.folder):
            record = records.load(record.name)
            if record.active or liveness.is_attended(record):
                raise UnityError("It is still running.", fix=f"End it with:  unity dispatch stop {record.name}")
            # This keeps a follow-up out, without holding up every other dispatch while git works.
            name_lock.enter_context(locks.exclusive(record.path(records.STARTER_LOCK)))
        branch = None
        if made := record.worktree:
            if guest := next((other for other in running if records.is_inside(other.cwd, made["path"])), None):
                raise UnityError(f"{guest.name} is running in its worktree.")
            branch = cleaning.remove_worktree(made, record.merged or record.merged_before)
            sent = git.run(made["main"], "for-each-ref", "--format=delete %(refname)", f"{TARGETS}/{record.name}")
            if sent:
                git.run(made["main"], "update-ref", "--stdin", stdin=sent)
        if record.task and record.merged and record.project and os.path.isdir(record.project):
            claims.note_landed(find_project(record.project), record.task, record.name)
        with records.store_lock(record.folder):
            name_lock.close()
            records.delete(record)
    return branch
