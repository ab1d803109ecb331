"""Ending a process, with all that it has started."""

import time
from collections.abc import Iterable
from contextlib import suppress

import psutil

POLL_SECONDS = 0.03


def end_trees(pids: Iterable[int], grace_seconds: float = 0) -> None:
    """With a grace, they are first asked to end, and what is left after that time is killed."""
    members: set[psutil.Process] = set()
    for pid in pids:
        with suppress(psutil.Error):
            members.add(psutil.Process(pid))
    for end in (psutil.Process.terminate, psutil.Process.kill) if grace_seconds else (psutil.Process.kill,):
        members = _with_descendants(members)
        for member in members:
            with suppress(psutil.Error):
                end(member)
        deadline = time.monotonic() + grace_seconds
        while time.monotonic() < deadline and any(map(_lives, members)):
            time.sleep(POLL_SECONDS)


def _with_descendants(processes: set[psutil.Process]) -> set[psutil.Process]:
    found = set(processes)
    for process in processes:
        with suppress(psutil.Error):
            found.update(process.children(recursive=True))
    return found


def _lives(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
