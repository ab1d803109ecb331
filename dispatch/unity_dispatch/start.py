"""Starting a run: claim the name, launch the runner, and see the client start."""

from __future__ import annotations

import os
import shutil
import time
from contextlib import ExitStack
from typing import Any

import psutil

from unity_core.errors import UnityError
from unity_dispatch import client, plan, records, settle, slurm, tmux, views, webhook, worktree
from unity_dispatch.records import LOG, STARTER_LOCK, DispatchRecord
from unity_dispatch.request import Request
from unity_dispatch.webhook import Webhook

PATIENCE_SECONDS = 60
DIALOG_POLL_SECONDS = 0.2


def start(request: dict[str, Any], callers_webhook: dict[str, str] | None) -> dict[str, Any]:
    asked = Request(**request)
    notes: list[str] = []
    with ExitStack() as starter_lock:
        try:
            target = webhook.chosen(callers_webhook)
            if target and (problem := target.problem_here()):
                notes.append(f"No notification will be sent: {problem} Configure one in {webhook.settings_file()}.")
            previous = plan.previous_run(asked.name)
            record = plan.next_run(asked, previous, notes)
            record.notification = {"state": "pending", "answer": ""} if target else None
            _claim(record, previous, starter_lock)
            try:
                runner_pid = _launch(record, asked, target)
            except (UnityError, OSError):
                _release(record, previous)
                raise
        except UnityError as error:
            raise UnityError(error.problem, state=error.state or "Nothing was started.", fix=error.fix) from None
        try:
            if runner_pid:
                _see_it_start(record, runner_pid)
        except UnityError as error:  # The name has moved on all the same, and a note may say where from.
            raise UnityError(error.problem, state="\n".join([error.state, *notes]), fix=error.fix) from None
    return views.view(records.load_run(record.run_folder)) | {"notes": notes}


def _claim(record: DispatchRecord, previous: DispatchRecord | None, starter_lock: ExitStack) -> None:
    with records.store_lock(record.folder):
        latest = records.find(record.name)
        if latest and (not previous or previous.run != latest.run or records.is_attended(latest)):
            raise plan.already_running(record.name)
        if latest:
            records.save(latest, latest.path(records.RECORD))
        records.save(record)
        records.write_private(record.path(LOG), "")
        starter_lock.enter_context(records.lock(record.path(STARTER_LOCK)))


def _release(record: DispatchRecord, previous: DispatchRecord | None) -> None:
    """Undo the claim of a run that never was."""
    if record.worktree and not (previous and previous.worktree == record.worktree):
        worktree.remove(record.worktree)
    with records.store_lock(record.folder):
        if previous and os.path.exists(archive := previous.path(records.RECORD)):
            os.replace(archive, os.path.join(record.folder, records.RECORD))
            shutil.rmtree(record.run_folder)
        else:
            records.delete(record)


def _launch(record: DispatchRecord, request: Request, target: Webhook | None) -> int | None:
    """Gives the runner's pid, unless it is queued."""
    request.save(record)
    client.prepare(record)
    if target:
        webhook.hand_over(record, target)
    if request.worktree and not record.worktree:
        # git can trip over a worktree that another git is half-way through adding.
        with records.lock(os.path.join(records.store(), "worktrees.lock")):
            record.worktree, record.cwd = worktree.create(record.cwd, record.name)
        with records.editing(record.run_folder) as current:
            current.worktree, current.cwd = record.worktree, record.cwd
    if not request.slurm:
        return tmux.launch(record)
    job = slurm.submit(record, request.sbatch)
    with records.editing(record.run_folder) as current:
        current.slurm_job = job
        if current.status == "starting":
            current.status = "queued"
    return None


def _see_it_start(record: DispatchRecord, runner_pid: int) -> None:
    """tmux exits 0 whatever becomes of its command, so wait for the client's first sign of life."""
    began = looked = time.monotonic()
    while time.monotonic() - began < PATIENCE_SECONDS:
        runner_lives = psutil.pid_exists(runner_pid)
        record = records.load_run(record.run_folder)
        if record.has_started or record.status == "succeeded":
            return
        if not record.active or not runner_lives:
            settle.settle(record, "failed", f"The runner did not start. {settle.log_tail(record)}")
            raise UnityError(
                f"{record.name} did not start. {records.load_run(record.run_folder).summary}",
                state=f"The task is saved in {record.path(records.SPEC)}.",
            )
        if record.interactive and time.monotonic() - looked > DIALOG_POLL_SECONDS:
            looked = time.monotonic()
            if question := tmux.dialog(record):
                raise _held_up(record, f'an answer to "{question}"')
        time.sleep(0.02)
    raise _held_up(record, "the client to start")


def _held_up(record: DispatchRecord, waiting_for: str) -> UnityError:
    with records.editing(record.run_folder) as current:
        if current.status == "starting":
            current.waiting_for = waiting_for
    return UnityError(
        f"{record.name} is waiting for {waiting_for}.",
        state="It stays open, and takes the task as soon as it can. Unity never answers a dialog for you.",
        fix=f"Open it with:  unity dispatch attach {record.name}  (or end it:  unity dispatch stop {record.name})",
    )
