"""Starting a run: claim the name, launch the runner, and see the client start."""

import os
import shutil
import time
from contextlib import ExitStack
from typing import Any

from unity_core.errors import UnityError
from unity_core.system import locks
from unity_dispatch import (
    checks,
    cleaning,
    launchers,
    liveness,
    plan,
    records,
    sandbox,
    settle,
    views,
    webhook,
    workplace,
)
from unity_dispatch.launchers.launcher import Launch
from unity_dispatch.records import LOG, STARTER_LOCK, DispatchRecord
from unity_dispatch.request import Request
from unity_dispatch.review import work
from unity_dispatch.run import client, terminal, watchdog
from unity_dispatch.settle import Outcome
from unity_dispatch.views import Started
from unity_dispatch.webhook import Webhook

PATIENCE_SECONDS = 60
LOOK_SECONDS = 0.2


def start(request: dict[str, Any], callers_webhook: dict[str, str] | None) -> Started:
    """Both arguments are the fields of their class, as they cross ssh."""
    sandbox.refuse()
    asked = Request(**request)
    notes: list[str] = []
    with ExitStack() as starter_lock:
        try:
            target = webhook.chosen(callers_webhook)
            if target and (problem := target.problem_here()):
                notes.append(f"No notification will be sent: {problem} Configure one in {webhook.settings_file()}.")
            previous = plan.previous_run(asked.name)
            if asked.keep_options:
                asked = asked.with_options_of(Request.load(previous or records.load(asked.name)))
            record = plan.next_run(asked, previous, notes)
            record.notification = {"state": "pending", "answer": ""} if target else None
            _claim(record, previous, starter_lock)
            try:
                _prepare(record, asked, target)
                launch(record, asked.launcher_options)
            except (UnityError, OSError):
                _release(record, previous)
                raise
        except UnityError as error:
            raise UnityError(error.problem, state=error.state or "Nothing was started.", fix=error.fix) from None
        watchdog.start(client.python_command("watchdog", record), client.run_environment(record), target)
        try:
            if not launchers.named(record.launcher).queues:
                _see_it_start(record)
        except UnityError as error:  # The name has moved on all the same, and a note may say where from.
            raise UnityError(error.problem, state="\n".join([error.state, *notes]), fix=error.fix) from None
    return {**views.view(records.load_run(record.run_folder)), "notes": notes}


def _claim(record: DispatchRecord, previous: DispatchRecord | None, starter_lock: ExitStack) -> None:
    with records.store_lock(record.folder):
        latest = records.find(record.name)
        if latest and (not previous or previous.run != latest.run or liveness.is_attended(latest)):
            raise plan.already_running(record.name)
        if latest:
            records.save(latest, latest.path(records.RECORD))
        records.save(record)
        records.write_private(record.path(LOG), "")
        starter_lock.enter_context(locks.exclusive(record.path(STARTER_LOCK)))


def _release(record: DispatchRecord, previous: DispatchRecord | None) -> None:
    """Undo the claim of a run that never was."""
    if record.worktree and not (previous and previous.worktree == record.worktree):
        cleaning.remove_worktree(record.worktree)
    with records.store_lock(record.folder):
        if previous and os.path.exists(archive := previous.path(records.RECORD)):
            os.replace(archive, os.path.join(record.folder, records.RECORD))
            shutil.rmtree(record.run_folder)
        else:
            records.delete(record)


def _prepare(record: DispatchRecord, request: Request, target: Webhook | None) -> None:
    request.save(record)
    client.prepare(record)
    if target:
        webhook.hand_over(record, target)
    if request.worktree and not record.worktree:
        record.worktree = made = workplace.create(record.cwd, record.name, request.branch, request.base)
        made["needs_setup"] = bool(checks.settings_of(record).setup)
        record.cwd, record.base = workplace.counterpart(made, record.cwd), work.starting_point(made["path"])
        os.makedirs(record.cwd, exist_ok=True)
        with records.editing(record.run_folder) as current:
            current.worktree, current.cwd, current.base = made, record.cwd, record.base


def launch(record: DispatchRecord, options: list[str]) -> None:
    launcher = launchers.named(record.launcher)
    logged = ["/bin/sh", "-c", 'exec "$@" 2>>"$0"', record.path(LOG), *client.python_command("runner", record)]
    record.job = launcher.launch(
        Launch(record.name, record.run, logged, record.cwd, client.run_environment(record), options)
    )
    with records.editing(record.run_folder) as current:
        current.launcher, current.job = record.launcher, record.job
        if launcher.queues and current.status == "starting":
            current.status = "queued"


def _see_it_start(record: DispatchRecord) -> None:
    """A launcher succeeds whatever becomes of its command, so wait for the first sign of life."""
    launcher, jobs = launchers.named(record.launcher), [str(record.job)]
    sets_up = record.worktree and record.worktree.get("needs_setup")  # That may take minutes.
    began = looked = time.monotonic()
    misses = 0  # A process cannot be recognised in the instant when one program takes over from another.
    while time.monotonic() - began < PATIENCE_SECONDS:
        record = records.load_run(record.run_folder)
        if record.has_started or record.status == "succeeded" or (sets_up and _has_its_files(record)):
            return
        if record.stage:  # A large checkout takes as long as it takes.
            began = time.monotonic()
        if not record.active or misses > 1:
            settle.settle(
                record,
                Outcome("failed", f"The process that runs the dispatch did not start. {records.log_tail(record)}"),
            )
            raise UnityError(
                f"{record.name} did not start. {records.load_run(record.run_folder).summary}",
                state=f"The task is saved in {record.path(records.SPEC)}.",
            )
        if time.monotonic() - looked > LOOK_SECONDS:
            looked = time.monotonic()
            misses = 0 if launcher.alive(jobs) else misses + 1
            if record.interactive and (question := terminal.dialog(record)):
                raise _held_up(record, f'an answer to "{question}"')
        time.sleep(0.02)
    raise _held_up(record, "the client to start")


def _has_its_files(record: DispatchRecord) -> bool:
    return record.status != "starting" and not (record.worktree and record.worktree.get("needs_files"))


def _held_up(record: DispatchRecord, waiting_for: str) -> UnityError:
    with records.editing(record.run_folder) as current:
        if current.active and not current.has_started:
            current.waiting_for = waiting_for
    return UnityError(
        f"{record.name} is waiting for {waiting_for}.",
        state="It stays open, and takes the task as soon as it can. Unity never answers a dialog for you.",
        fix=f"Open it with:  unity dispatch attach {record.name}  (or end it:  unity dispatch stop {record.name})",
    )
