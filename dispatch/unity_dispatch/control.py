"""Acting on a dispatch: opening, stopping and cleaning it, and sending its notification again."""

from __future__ import annotations

import os
import socket
from contextlib import ExitStack
from typing import Any

from unity_core import files
from unity_core.errors import UnityError
from unity_dispatch import processes, records, settle, slurm, tmux, views, webhook, worktree
from unity_dispatch.records import STOP, DispatchRecord

# Long enough for a runner to end a client that ignores it, and then that client's commands.
RUNNER_SECONDS = 3 * processes.GRACE_SECONDS
SLURM_SECONDS = 60


def is_inside(path: str, folder: str) -> bool:
    return f"{path}{os.sep}".startswith(f"{folder}{os.sep}")


def open_terminal(name: str) -> int | None:
    """Attach this terminal to an interactive session, and give tmux's exit code. None if none is open."""
    record = records.load(name)
    if not (record.interactive and records.is_open(record)):
        return None
    if record.machine != socket.gethostname() and not os.path.exists(record.tmux_socket or ""):
        raise UnityError(f"{name} runs on {record.machine}.", fix=f"Add --host {record.machine}")
    if not os.isatty(0):
        raise UnityError("attach needs a terminal.", fix=f"Read its messages with:  unity dispatch peek {name}")
    return tmux.attach(record)


def _ask_to_end(record: DispatchRecord) -> bool:
    """A file, unlike a signal, also reaches a runner on another machine that shares this home."""
    records.write_private(record.path(STOP), "")
    return processes.until(lambda: not records.is_open(record), RUNNER_SECONDS)


def close(record: DispatchRecord) -> None:
    """Make way for a follow-up: an interactive session stays open after its report."""
    if not records.is_open(record):
        return
    if (record.interactive and (record.busy or tmux.is_attached(record))) or not _ask_to_end(record):
        raise UnityError(
            f"The session of {record.name} is open and in use.",
            fix=f"Type the task there (unity dispatch attach {record.name}), or:  unity dispatch stop {record.name}",
        )


def stop(name: str) -> dict[str, Any]:
    record = records.load(name)
    if record.active and (job := record.slurm_job):
        records.write_private(record.path(STOP), "")
        slurm.cancel(job)
        processes.until(lambda: slurm.ended([job]), SLURM_SECONDS, pause=0.5)
    elif _ask_to_end(record) and not records.load_run(record.run_folder).active:
        processes.until(lambda: not _is_notifying(record), webhook.ANSWER_SECONDS if record.active else 2)
    processes.end_all(record)
    [record] = settle.refresh([records.load_run(record.run_folder)])
    if record.active:
        raise UnityError(
            f"{name} has been told to stop, but is still running on {record.machine}.", fix="Try again in a moment."
        )
    if record.tmux_socket:
        files.remove(record.tmux_socket)
    if _is_notifying(record):
        record.notification = webhook.record_answer(record, False, "It was stopped before the gateway had answered.")
    return views.view(record)


def _is_notifying(record: DispatchRecord) -> bool:
    return (records.load_run(record.run_folder).notification or {}).get("state") == "pending"


def notify(name: str, callers_webhook: dict[str, str] | None) -> dict[str, str]:
    [record] = settle.refresh([records.load(name)])
    if record.active:
        raise UnityError(f"{name} has not settled, so there is nothing to send yet.")
    if not (target := webhook.chosen(callers_webhook)):
        raise UnityError("No webhook is configured.", fix=f"Set UNITY_NOTIFY_URL, or write {webhook.settings_file()}")
    return webhook.deliver(record, target, webhook.QUICK_RETRIES)


def clean(names: list[str] | None) -> dict[str, list[dict[str, Any]]]:
    """Forget these dispatches, or with None all of them. Transcripts are the client's, and stay."""
    everyone = settle.refresh(records.load_all())
    chosen = everyone if names is None else [records.load(name) for name in dict.fromkeys(names)]
    running = [record for record in everyone if record.active or (record.interactive and records.is_open(record))]
    result: dict[str, list[dict[str, Any]]] = {"cleaned": [], "kept": []}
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
        processes.until(lambda: not records.is_open(record), 2)
    with ExitStack() as name_lock:
        with records.store_lock(record.folder):
            record = records.load(record.name)
            if record.active or records.is_attended(record):
                raise UnityError("It is still running.", fix=f"End it with:  unity dispatch stop {record.name}")
            # This keeps a follow-up out, without holding up every other dispatch while git works.
            name_lock.enter_context(records.lock(record.path(records.STARTER_LOCK)))
        branch = None
        if made := record.worktree:
            if guest := next((other for other in running if is_inside(other.cwd, made["path"])), None):
                raise UnityError(f"{guest.name} is running in its worktree.")
            branch = worktree.remove(made)
        with records.store_lock(record.folder):
            name_lock.close()
            records.delete(record)
    return branch
