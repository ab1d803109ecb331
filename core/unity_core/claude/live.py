"""The sessions that the client has open. Each keeps a small file up to date, and one that is killed leaves it behind.

The format is the client's own affair: a file that is not recognised is skipped.
"""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from glob import escape, glob
from typing import TYPE_CHECKING, Literal

import psutil

from unity_core import files
from unity_core.claude import endings
from unity_core.claude.folders import client_config_dir

if TYPE_CHECKING:
    from unity_core.claude.transcripts import Row


# "unknown" is a session in a container or on another machine that shares this folder: its process cannot be seen.
State = Literal["working", "idle", "waiting", "crashed", "cut off", "unknown"]
# "shell" is a session between turns that has a command running in the background.
STATES: dict[str, State] = {"busy": "working", "idle": "idle", "shell": "idle", "waiting": "waiting"}
RUNNING = ("working", "idle", "waiting")
MENU_OPEN = "dialog open"  # What a session waits for while the user is in a menu such as /model.
CLOCK_SLACK_SECONDS = 5
_NOT_RECOGNISED = (KeyError, TypeError, ValueError, OverflowError)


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
        row = files.read_state(path)
        # The client's list of agents keeps a spare process ready, and hands its own session over to another.
        if not row.get("spare") and not row.get("parkedJobId"):
            with suppress(*_NOT_RECOGNISED):
                found.append(_session(row))
    found.sort(key=lambda session: (session.state != "crashed", session.state == "waiting", session.changed))
    return {session.id: session for session in found}


def with_endings(found: dict[str, LiveSession]) -> dict[str, LiveSession]:
    """The same, with the sessions that were cut off, and without those that crashed and have since been closed."""
    found = dict(found)
    for row in map(files.read_state, endings.cut_off_files()):
        with suppress(*_NOT_RECOGNISED):
            ended, known = _cut_off(row), found.get(row["sessionId"])
            if not known or (known.state == "crashed" and known.changed < ended.changed):
                found[ended.id] = ended
    return {
        session.id: session
        for session in found.values()
        if session.state in RUNNING or session.changed > endings.closed_at(session.id)
    }


def comes_from_a_session(process: psutil.Process) -> bool:
    """Whether a session started the process. One that has left its parent still has the session's environment."""
    with suppress(psutil.AccessDenied):
        if process.environ().get("CLAUDE_PID"):
            return True
    return session_above(process) is not None


def session_above(process: psutil.Process) -> LiveSession | None:
    """The nearest open session among the process's ancestors."""
    by_pid = {session.pid: session for session in sessions().values() if session.state in RUNNING}
    return next((by_pid[parent.pid] for parent in process.parents() if parent.pid in by_pid), None)


def _cut_off(row: Row) -> LiveSession:
    return LiveSession(
        id=str(row["sessionId"]),
        pid=0,
        name=_name(row),
        cwd=str(row["cwd"]),
        state="cut off",
        waiting_for="",
        headless=False,
        started=datetime.fromisoformat(row["began"]).timestamp(),
        changed=float(row["ended"]),
    )


def _name(row: Row) -> str:
    return str(row.get("name") or str(row["sessionId"])[:8])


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
        name=_name(row),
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
