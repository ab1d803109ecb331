"""Getting a terminal on a dispatch's session, which is opened again if it has settled."""

import os
from contextlib import ExitStack

from unity_core import files
from unity_core.claude import program, transcripts
from unity_core.errors import UnityError
from unity_core.system import locks
from unity_dispatch import launchers, liveness, plan, records, sandbox, settle, start
from unity_dispatch.records import STARTER_LOCK, STOP, THIS_MACHINE, DispatchRecord
from unity_dispatch.request import Request
from unity_dispatch.run import client, processes, terminal


def command(name: str) -> list[str] | None:
    """What attaches a terminal to the session. None if no interactive session is open."""
    record = records.load(name)
    if not (record.interactive and liveness.is_open(record)):
        return None
    processes.until(lambda: records.load(name).tmux_socket or not liveness.is_open(record), start.PATIENCE_SECONDS)
    record = records.load(name)
    if record.tmux_socket and os.path.exists(record.tmux_socket):
        return terminal.attach_command(record.tmux_socket)
    if not record.is_here:
        raise UnityError(f"{name} runs on {record.machine}.", fix=f"Add --host {record.machine}")
    return None


def attach_command(name: str) -> list[str]:
    """The same, for a session that must be open already."""
    if found := command(name):
        return found
    raise UnityError(f"The session of {name} is closed.")


def reopen(name: str) -> None:
    """Resume a settled run's conversation in a terminal, unless it has one. Its outcome stands."""
    sandbox.refuse()
    if command(name):
        return
    [record] = settle.refresh([records.load(name)])
    if record.active:
        raise UnityError(f"{name} is running headless.", fix=f"Watch it with:  unity dispatch attach {name}")
    if not os.path.isdir(record.cwd):
        raise UnityError(f"The folder of {name} is gone: {record.cwd}")
    if not transcripts.find(record.session, record.account_folder):
        raise UnityError(f"The transcript of {name} was never written or is gone.", fix="Give the name a new task.")
    launchers.named(launchers.DEFAULT).check([])
    Request.load(record)  # The runner could only log what is wrong with it.
    record.claude = program.locate()
    processes.until(lambda: not liveness.is_open(record), 2)  # Its runner is at most a moment from its end.
    plan.check_session_is_free(record)
    with ExitStack() as starter_lock:
        if claimed := _claim(record, starter_lock):
            client.prepare(claimed)
            start.launch(claimed, [])
            processes.until(lambda: records.load(name).tmux_socket, start.PATIENCE_SECONDS)
    if not command(name):
        raise UnityError(f"The session of {name} did not open. {records.log_tail(record)}")


def _claim(record: DispatchRecord, starter_lock: ExitStack) -> DispatchRecord | None:
    """None if somebody else was quicker."""
    with records.editing(record.run_folder) as current:
        if records.load(record.name).run != record.run or liveness.is_attended(current):
            return None
        starter_lock.enter_context(locks.exclusive(current.path(STARTER_LOCK)))
        files.remove(current.path(STOP))
        current.interactive, current.busy, current.tmux_socket = True, False, None
        current.claude, current.machine = record.claude, THIS_MACHINE
        current.launcher, current.job = launchers.DEFAULT, None
    return current
