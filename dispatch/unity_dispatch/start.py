"""Starting a run: check all that can be checked, claim the name, launch, and see it start."""

from __future__ import annotations

import os
import shutil
import socket
import sys
import time
import uuid
from contextlib import ExitStack
from typing import Any

import psutil

from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_dispatch import client, control, records, settle, slurm, tmux, transcript, views, webhook, worktree
from unity_dispatch.records import LOG, STARTER_LOCK, Record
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
            previous = _previous_run(asked.name)
            record = _plan(asked, previous, notes)
            record.notification = {"state": "pending", "answer": ""} if target else None
            _claim(record, previous, starter_lock)
            try:
                runner_pid = _launch(record, asked, target)
            except (UnityError, OSError):
                _release(record, previous)
                raise
        except UnityError as error:
            raise UnityError(error.problem, state=error.state or "Nothing was started.", fix=error.fix) from None
        if runner_pid:
            _see_it_start(record, runner_pid)
    return views.view(records.load_run(record.run_folder)) | {"notes": notes}


def _already_running(name: str) -> UnityError:
    return UnityError(
        f"{name} is already running.",
        state="It carries on, and this task was not sent.",
        fix=f"Use another name, or first run:  unity dispatch wait {name}  (or:  unity dispatch stop {name})",
    )


def _previous_run(name: str) -> Record | None:
    previous = records.find(name)
    if previous and (previous := settle.refresh([previous])[0]).active:
        raise _already_running(name)
    return previous


def _plan(request: Request, previous: Record | None, notes: list[str]) -> Record:
    """The new run's record. Nothing is changed before the last check."""
    (slurm if request.slurm else tmux).locate()
    slurm.check_options(request.sbatch)
    continued = None if request.new or request.resume or request.session_id else previous
    # The transcript lives under the account that began the session.
    config_dir = continued.config_dir if continued else os.environ.get("CLAUDE_CONFIG_DIR")
    record = Record(
        folder=records.folder_of(request.name),
        run=f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(4).hex()}",
        session=continued.session if continued else request.resume or request.session_id or str(uuid.uuid4()),
        cwd="",
        group=request.group or (previous.group if previous else ""),
        parent=request.parent or (continued.parent if continued else None),
        model=request.model or (continued.model if continued else None),
        agent=request.agent or (previous.agent if previous else "main"),
        interactive=request.interactive,
        rounds=request.ralph,
        cost=continued.cost if continued else None,
        started=records.now(),
        unheard_by=request.parent or "",
        claude=client.locate(),
        config_dir=os.path.abspath(os.path.expanduser(config_dir)) if config_dir else None,
        machine=socket.gethostname(),
    )
    saved = transcript.find(record.session, record.config_dir)
    if request.resume and not saved:
        raise UnityError(f"There is no session {request.resume} to resume.", fix="Check the id, or leave --resume out.")
    if request.session_id and saved:
        raise UnityError(f"The session {record.session} already exists.", fix="Continue it with --resume.")
    record.cwd = _folder(request, previous, continued, saved)
    record.project = find_project(record.cwd).root
    if previous and previous.worktree and control.is_inside(record.cwd, previous.worktree["path"]):
        record.worktree = previous.worktree
    elif continued and request.worktree:
        raise UnityError(f"{request.name} did not start in a worktree.", fix="Add --new, or use another name.")
    if request.push and not worktree.push_remote(record.cwd):
        raise UnityError(f"--push needs a git remote, and {record.cwd} has none to push to.", fix="Add one as origin.")

    if previous:
        control.close(previous)
        notes += _notes_on_change(request, previous, record, resumable=bool(saved))
    if saved or request.session_id:
        _check_session_is_free(record)
    elif continued:
        record.session = str(uuid.uuid4())
    return record


def _folder(request: Request, previous: Record | None, continued: Record | None, saved: str | None) -> str:
    """The folder that was asked for, or else the session's own, the name's, or the caller's."""
    asked = request.cwd and _on_this_machine(request.cwd, request)
    own = transcript.start_folder(saved) if saved and request.resume else None
    if continued and asked and asked != continued.cwd:
        # The flags that made a worktree may be given again.
        made = continued.worktree
        if not made or continued.cwd != os.path.normpath(f"{made['path']}/{os.path.relpath(asked, made['origin'])}"):
            raise UnityError(
                f"{request.name} works in {continued.cwd}, not in {asked}.",
                fix="Leave --cwd out to continue it there, use another name, or add --new.",
            )
    folder = continued.cwd if continued else asked or own
    if not folder:
        folder = _on_this_machine(request.caller_cwd, request)
        # Starting afresh from another project must not put the task into the old one.
        if previous and previous.project == find_project(folder).root and os.path.isdir(previous.cwd):
            folder = previous.cwd
    if not os.path.isdir(folder):
        fix = "Restore it, or start afresh elsewhere with --new --cwd FOLDER." if continued else "Name one with --cwd."
        raise UnityError(f"The folder {folder} does not exist.", fix=fix)
    return folder


def _on_this_machine(path: str, request: Request) -> str:
    path = os.path.expanduser(path)
    if not os.path.exists(path) and control.is_inside(path, request.caller_home):
        path = os.path.expanduser("~") + path.removeprefix(request.caller_home)
    return os.path.realpath(path)


def _notes_on_change(request: Request, previous: Record, record: Record, *, resumable: bool) -> list[str]:
    notes = []
    if previous.session != record.session:
        notes.append(f"The name's earlier session is kept:  {views.resume_command(previous)}")
    elif not resumable:
        notes.append(f"The transcript of session {previous.session} is gone, so this is a fresh session.")
    elif not request.cwd and previous.project != find_project(request.caller_cwd).root:
        notes.append(f"{record.name} continues in its own folder, which is not in the project you are in.")
    if previous.worktree and not record.worktree:
        notes.append(f"Its worktree is kept, and is now yours to remove: {previous.worktree['path']}")
    return notes


def _check_session_is_free(record: Record) -> None:
    for other in settle.refresh([other for other in records.load_all() if other.session == record.session]):
        if other.active:
            raise _already_running(other.name)
    if pid := client.process_using(record):
        raise UnityError(
            f"The session {record.session} is open in another client (process {pid}), and two would lose messages.",
            fix="Type the task there, or close it and try again.",
        )


def _claim(record: Record, previous: Record | None, starter_lock: ExitStack) -> None:
    with records.store_lock(record.folder):
        latest = records.find(record.name)
        if latest and not (previous and previous.run == latest.run):
            raise _already_running(record.name)
        if latest:
            records.save(latest, latest.path(records.RECORD))
        records.save(record)
        records.write_private(record.path(LOG), "")
        starter_lock.enter_context(records.lock(record.path(STARTER_LOCK)))


def _release(record: Record, previous: Record | None) -> None:
    """Undo the claim of a run that never was."""
    if record.worktree and not (previous and previous.worktree == record.worktree):
        worktree.remove(record.worktree)
    with records.store_lock(record.folder):
        if previous and os.path.exists(archive := previous.path(records.RECORD)):
            os.replace(archive, os.path.join(record.folder, records.RECORD))
            shutil.rmtree(record.run_folder)
        else:
            records.delete(record)


def _launch(record: Record, request: Request, target: Webhook | None) -> int | None:
    """Gives the runner's pid, unless it is queued."""
    request.save(record)
    records.make_folder(record.path("bin"))
    unity = shutil.which("unity", path=os.path.dirname(sys.executable)) or os.path.abspath(sys.argv[0])
    os.symlink(unity, record.path("bin/unity"))
    if target:
        webhook.hand_over(record, target)
    if request.worktree and not record.worktree:
        # git can trip over a worktree that another git is half-way through adding.
        with records.lock(os.path.join(records.store(), "worktrees.lock"), timeout=-1):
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


def _see_it_start(record: Record, runner_pid: int) -> None:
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


def _held_up(record: Record, waiting_for: str) -> UnityError:
    with records.editing(record.run_folder) as current:
        if current.status == "starting":
            current.waiting_for = waiting_for
    return UnityError(
        f"{record.name} is waiting for {waiting_for}",
        state="It stays open, and takes the task as soon as it can. Unity never answers a dialog for you.",
        fix=f"Open it with:  unity dispatch attach {record.name}  (or end it:  unity dispatch stop {record.name})",
    )
