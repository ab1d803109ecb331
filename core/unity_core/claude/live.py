"""The sessions that the client has open. Each keeps a small file up to date, and one that is killed leaves it behind.

The format is the client's own affair: a file that is not recognised is skipped.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from glob import escape, glob
from typing import TYPE_CHECKING, Literal

import psutil

from unity_core import files
from unity_core.claude.folders import client_config_dir

if TYPE_CHECKING:
    from unity_core.claude.transcripts import Row


# "unknown" is a session in a container or on another machine that shares this folder: its process cannot be seen.
State = Literal["working", "idle", "waiting", "crashed", "unknown"]
STATES: dict[str, State] = {"busy": "working", "idle": "idle", "waiting": "waiting"}
CLOCK_SLACK_SECONDS = 5


@dataclass(frozen=True)
class LiveSession:
    id: str
    pid: int
    name: str
    cwd: str
    state: State
    waiting_for: str  # In the client's words, such as "permission prompt".
    headless: bool
    started: float
    changed: float  # When it came to this state.


def sessions(config_dir: str | None = None) -> dict[str, LiveSession]:
    """By id. A session that crashed and was resumed is given as it is now."""
    folder = os.path.join(os.path.expanduser(config_dir) if config_dir else client_config_dir(), "sessions")
    found = []
    for path in glob(os.path.join(escape(folder), "*.json")):
        try:
            found.append(_session(files.read_state(path)))
        except (KeyError, TypeError, ValueError, OverflowError):
            continue
    found.sort(key=lambda session: (session.state != "crashed", session.state == "waiting", session.changed))
    return {session.id: session for session in found}


def _session(row: Row) -> LiveSession:
    pid, started = int(row["pid"]), float(row.get("startedAt") or 0) / 1000
    if _runs_elsewhere(str(row.get("pidDomain") or "")):
        state: State = "unknown"
    elif _is_alive(pid, str(row.get("procStart") or ""), started):
        state = STATES.get(row.get("status") or "idle", "working")
    else:
        state = "crashed"
    return LiveSession(
        id=str(row["sessionId"]),
        pid=pid,
        name=str(row.get("name") or str(row["sessionId"])[:8]),
        cwd=str(row["cwd"]),
        state=state,
        waiting_for=str(row.get("waitingFor") or "input needed") if state == "waiting" else "",
        headless=str(row.get("entrypoint")).startswith("sdk"),
        started=started,
        changed=float(row.get("statusUpdatedAt") or 0) / 1000 or started,
    )


def _runs_elsewhere(domain: str) -> bool:
    """On Linux, the client names the machine and the namespace in which its process id means something."""
    if not domain.startswith("linux:"):
        return False
    if not os.path.islink("/proc/self/ns/pid"):
        return True
    machine = files.read_text("/etc/machine-id").strip()
    return machine not in domain or not domain.endswith(os.readlink("/proc/self/ns/pid"))


def _is_alive(pid: int, start_ticks: str, started: float) -> bool:
    """Whether that very process runs: its id may have passed to another."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        # Ticks since boot are exact, even where the clock has been set since.
        after_name = files.read_text(f"/proc/{pid}/stat").rpartition(")")[2].split()
        if after_name and start_ticks.isdecimal():
            return after_name[19] == start_ticks  # Field 22 of proc(5), counted from the third.
        return not started or process.create_time() <= started + CLOCK_SLACK_SECONDS
    except psutil.Error:
        return False
