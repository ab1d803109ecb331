"""Finding and ending the processes of a run, wherever in the process tree they have got to."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from unity_core.system.processes import end_trees
from unity_dispatch.records import RUN_VARIABLE, DispatchRecord

# How long a process has to end by itself before it is killed.
GRACE_SECONDS = 5
# The watchdog carries this in place of the run's variable, so that it outlives the run's processes.
WATCHDOG_VARIABLE = "UNITY_DISPATCH_WATCHED"


def until(condition: Callable[[], object], seconds: float, pause: float = 0.03) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True


def _members(record: DispatchRecord, variable: str) -> set[int]:
    """Whatever has the run's folder in this variable; never this process or its parents."""
    spared = {psutil.Process(), *psutil.Process().parents()}
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process not in spared and process.environ().get(variable) == record.run_folder:
                found.add(process.pid)
    return found


def end_all(record: DispatchRecord, variable: str = RUN_VARIABLE) -> None:
    """A killed client leaves its shell commands running, each in a process session of its own."""
    end_trees(_members(record, variable), GRACE_SECONDS)
    end_trees(_members(record, variable))  # What they started as they ended.


def has_watchdog(record: DispatchRecord) -> bool:
    """Whether one lives on this machine, which may be this very process."""
    return os.environ.get(WATCHDOG_VARIABLE) == record.run_folder or bool(_members(record, WATCHDOG_VARIABLE))
