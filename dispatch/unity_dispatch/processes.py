"""Finding and ending the processes of a run, wherever in the process tree they have got to."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from unity_dispatch.records import RUN_VARIABLE, DispatchRecord

# How long a process has to end by itself before it is killed.
GRACE_SECONDS = 5


def until(condition: Callable[[], object], seconds: float, pause: float = 0.03) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True


def _members(record: DispatchRecord) -> set[psutil.Process]:
    """Whatever carries the run's variable, and its children; never this process or its parents."""
    spared = {psutil.Process(), *psutil.Process().parents()}
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process not in spared and process.environ().get(RUN_VARIABLE) == record.run_folder:
                found |= {process, *process.children(recursive=True)}
    return found


def _lives(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def end_all(record: DispatchRecord) -> None:
    """A killed client leaves its shell commands running, each in a process session of its own."""
    members: set[psutil.Process] = set()
    for end in (psutil.Process.terminate, psutil.Process.kill):
        members |= _members(record)
        for process in members:
            with suppress(psutil.Error):
                end(process)
        until(lambda: not any(map(_lives, members)), GRACE_SECONDS)  # noqa: B023
