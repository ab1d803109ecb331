"""Deciding which session and which folder a request means, and whether it can run."""

from __future__ import annotations

import os
import shlex
import socket
import time
import uuid

from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_dispatch import client, control, records, settle, slurm, tmux, transcript, views, worktree
from unity_dispatch.records import DispatchRecord
from unity_dispatch.request import Request


def already_running(name: str) -> UnityError:
    return UnityError(
        f"{name} is already running.",
        state="It carries on, and this task was not sent.",
        fix=f"Use another name, or first run:  unity dispatch wait {name}  (or:  unity dispatch stop {name})",
    )


def previous_run(name: str) -> DispatchRecord | None:
    previous = records.find(name)
    if previous and (previous := settle.refresh([previous])[0]).active:
        raise already_running(name)
    return previous


def next_run(request: Request, previous: DispatchRecord | None, notes: list[str]) -> DispatchRecord:
    """The new run's record, not yet saved. An idle session that the name still has open is closed."""
    (slurm if request.slurm else tmux).locate()
    slurm.check_options(request.sbatch)
    continued = None if request.new or request.resume or request.session_id else previous
    # The transcript lives under the account that began the session.
    config_dir = continued.config_dir if continued else os.environ.get("CLAUDE_CONFIG_DIR")
    record = DispatchRecord(
        folder=records.folder_of(request.name),
        run=f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(4).hex()}",
        session=continued.session if continued else request.resume or request.session_id or str(uuid.uuid4()),
        cwd="",
        started_from=continued.started_from if continued else request.caller_project,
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


def _folder(
    request: Request, previous: DispatchRecord | None, continued: DispatchRecord | None, saved: str | None
) -> str:
    """The folder that was asked for, or else the session's own, the name's, or the caller's."""
    asked = request.cwd and _existing(request.cwd, _under_this_home(request.cwd, request))
    own = transcript.start_folder(saved) if saved and request.resume else None
    if continued and asked and asked != continued.cwd:
        # The flags that made a worktree may be given again.
        made = continued.worktree
        if not made or continued.cwd != os.path.normpath(f"{made['path']}/{os.path.relpath(asked, made['origin'])}"):
            raise UnityError(
                f"{request.name} works in {continued.cwd}, not in {asked}.",
                fix="Leave --cwd out to continue it there, use another name, or add --new.",
            )
    if continued and not asked and _is_stranger(request, continued):
        raise UnityError(
            f"The name {request.name} is taken by a session in another project: {continued.cwd}",
            fix=f"To work here, use another name or add --new. To continue that session, add:  "
            f"--cwd {shlex.quote(continued.cwd)}",
        )
    folder = continued.cwd if continued else asked or own
    if not folder:
        folder = _callers_folder(request)
        # Starting afresh from another project must not put the task into the old one.
        if previous and previous.project == find_project(folder).root and os.path.isdir(previous.cwd):
            folder = previous.cwd
    if not os.path.isdir(folder):
        fix = "Restore it, or start afresh elsewhere with --new --cwd FOLDER." if continued else "Name one with --cwd."
        raise UnityError(f"The folder {folder} does not exist.", fix=fix)
    return folder


def _is_stranger(request: Request, continued: DispatchRecord) -> bool:
    """In a project that the name has nothing to do with, the caller may well mean a new task there."""
    if request.caller_project in (None, continued.started_from):
        return False
    return continued.project != find_project(_callers_folder(request)).root


def _callers_folder(request: Request) -> str:
    return _existing(_under_this_home(request.caller_cwd, request), request.caller_cwd)


def _under_this_home(path: str, request: Request) -> str:
    return f"~/{path.removeprefix(request.caller_home)}" if control.is_inside(path, request.caller_home) else path


def _existing(*paths: str) -> str:
    """The first that is a folder, or else the first."""
    folders = [os.path.realpath(os.path.expanduser(path)) for path in paths]
    return next(filter(os.path.isdir, folders), folders[0])


def _notes_on_change(
    request: Request, previous: DispatchRecord, record: DispatchRecord, *, resumable: bool
) -> list[str]:
    notes = []
    if previous.session != record.session:
        notes.append(f"The name's earlier session is kept:  {views.resume_command(previous)}")
    elif not resumable:
        notes.append(f"The transcript of {previous.session} was never written or is gone, so this is a fresh session.")
    elif not request.cwd and previous.project != find_project(_callers_folder(request)).root:
        notes.append(f"{record.name} continues in its own folder: {record.cwd}")
    if previous.worktree and not record.worktree and os.path.isdir(previous.worktree["path"]):
        notes.append(f"Its worktree is kept, and is now yours to remove: {previous.worktree['path']}")
    return notes


def _check_session_is_free(record: DispatchRecord) -> None:
    for other in settle.refresh([other for other in records.load_all() if other.session == record.session]):
        if other.active:
            raise already_running(other.name)
    if pid := client.process_using(record):
        raise UnityError(
            f"The session {record.session} is open in another client (process {pid}), and two would lose messages.",
            fix="Type the task there, or close it and try again.",
        )
