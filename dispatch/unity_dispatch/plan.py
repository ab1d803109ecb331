"""Deciding which session and which folder a request means, and whether it can run."""

import os
import shlex
import time
import uuid

from unity_core.claude import program, transcripts
from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_dispatch import checks, control, launchers, records, settle, views, workplace
from unity_dispatch.parts import Worktree
from unity_dispatch.records import THIS_MACHINE, DispatchRecord
from unity_dispatch.request import Request
from unity_dispatch.review import work
from unity_dispatch.run import client, push, sign_in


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
    launchers.named(request.launcher).check(request.launcher_options)
    continued = None if request.new or request.resume or request.session_id else previous
    if continued and request.worktree and not continued.worktree and not _has_transcript(continued):
        continued = None  # Its checkout may have failed, and there is no conversation to go on with.
    record = _new_record(request, previous, continued)
    saved = transcripts.find(record.session, record.account_folder)
    if request.resume and not saved:
        raise UnityError(f"There is no session {request.resume} to resume.", fix="Check the id, or leave --resume out.")
    if request.session_id and saved:
        raise UnityError(f"The session {record.session} already exists.", fix="Continue it with --resume.")
    record.cwd = _folder(request, previous, continued, saved)
    record.project = find_project(record.cwd).root
    if previous and previous.worktree and records.is_inside(record.cwd, previous.worktree["path"]):
        _check_is_the_same(request, previous.worktree)
        record.worktree, record.base = previous.worktree, previous.base
        record.pull_request = previous.pull_request
    elif continued and request.worktree:
        raise UnityError(f"{request.name} did not start in a worktree.", fix="Add --new, or use another name.")
    elif continued and continued.base:
        record.base, record.based_at = continued.base, continued.based_at
        record.pull_request = continued.pull_request
    else:
        record.base, record.based_at = work.starting_point(record.cwd), time.time_ns()
    if previous and record.base == previous.base:
        record.merged_before = previous.merged or previous.merged_before
    record.verify = checks.settings_of(record, notes).verify if record.own_verify is None else record.own_verify
    if request.push:
        notes += push.check(record.cwd)
    sign_in.check(record)

    if previous:
        control.close(previous)
        notes += _notes_on_change(request, previous, record, resumable=bool(saved))
    if saved or request.session_id:
        check_session_is_free(record)
    elif continued:
        record.session = str(uuid.uuid4())
    return record


def _has_transcript(record: DispatchRecord) -> bool:
    return bool(transcripts.find(record.session, record.account_folder))


def _check_is_the_same(request: Request, made: Worktree) -> None:
    """The flags that made a worktree may be given again."""
    if request.branch not in (None, made["branch"]) or request.base not in (None, made.get("base_ref")):
        raise UnityError(
            f"{request.name} already has a worktree, on the branch {made['branch']}.",
            fix="Leave out --branch and --base to go on there, or use another name.",
        )


def _new_record(request: Request, previous: DispatchRecord | None, continued: DispatchRecord | None) -> DispatchRecord:
    """What the request leaves open comes from the name's last run, or from the conversation that it continues."""
    record = DispatchRecord(
        folder=records.folder_of(request.name),
        run=f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(4).hex()}",
        session=request.resume or request.session_id or str(uuid.uuid4()),
        cwd="",
        started_from=request.caller_project,
        interactive=request.interactive,
        rounds=request.ralph,
        started=records.now(),
        unheard_by=request.parent or "",
        claude=program.locate(),
        machine=THIS_MACHINE,
        launcher=request.launcher,
    )
    if config_dir := os.environ.get("CLAUDE_CONFIG_DIR"):
        record.config_dir = os.path.abspath(os.path.expanduser(config_dir))
    if previous:
        record.group, record.agent = previous.group, previous.agent
    if continued:
        # The transcript lives under the account that began the session.
        for kept in ("session", "config_dir", "started_from", "parent", "model", "cost", "task", "own_verify"):
            setattr(record, kept, getattr(continued, kept))
        record.first_run = continued.first_run or continued.run
    for option in ("group", "agent", "parent", "model", "task"):
        if given := getattr(request, option):
            setattr(record, option, given)
    if request.verify is not None:
        record.own_verify = request.verify.strip()
    return record


def _folder(
    request: Request, previous: DispatchRecord | None, continued: DispatchRecord | None, saved: str | None
) -> str:
    """The folder that was asked for, or else the session's own, the name's, or the caller's."""
    asked = request.cwd and _existing(request.cwd, _under_this_home(request.cwd, request))
    own = transcripts.opening(saved).cwd if saved and request.resume else None
    if continued and asked and asked != continued.cwd:
        # The flags that made a worktree may be given again.
        made = continued.worktree
        if not made or continued.cwd != workplace.counterpart(made, asked):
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
    return f"~/{path.removeprefix(request.caller_home)}" if records.is_inside(path, request.caller_home) else path


def _existing(*paths: str) -> str:
    """The first that is a folder, or else the first."""
    folders = [os.path.realpath(os.path.expanduser(path)) for path in paths]
    return next(filter(os.path.isdir, folders), folders[0])


def _notes_on_change(
    request: Request, previous: DispatchRecord, record: DispatchRecord, *, resumable: bool
) -> list[str]:
    notes = []
    if previous.session != record.session:
        if _has_transcript(previous):
            notes.append(f"The name's earlier session is kept:  {views.resume_command(previous)}")
    elif not resumable:
        notes.append(f"The transcript of {previous.session} was never written or is gone, so this is a fresh session.")
    elif not request.cwd and previous.project != find_project(_callers_folder(request)).root:
        notes.append(f"{record.name} continues in its own folder: {record.cwd}")
    if previous.worktree and not record.worktree and os.path.isdir(previous.worktree["path"]):
        notes.append(f"Its worktree is kept, and is now yours to remove: {previous.worktree['path']}")
    return notes


def check_session_is_free(record: DispatchRecord) -> None:
    for other in settle.refresh([other for other in records.load_all() if other.session == record.session]):
        if other.active:
            raise already_running(other.name)
    if pid := client.process_using(record):
        raise UnityError(
            f"The session {record.session} is open in another client (process {pid}), and two would lose messages.",
            fix="Type the task there, or close it and try again.",
        )
