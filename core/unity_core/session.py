"""One session's state, kept under its id so that sessions never see each other's."""

from __future__ import annotations

import json
import os
import time

from unity_core import files
from unity_core.project import Project
from unity_core.system import platforms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# The client's own figures for a session, as its status line last saw them.
METER = "meter"
AGENDA = "agenda"  # Its share of the ledger.
HOUR = 3600
# How long after its last turn a session counts as live. A process id may have been reused, hence a limit for both.
IDLE_WITH_PROCESS = 48 * HOUR
IDLE_WITHOUT_PROCESS = 2 * HOUR


class Session:
    def __init__(self, project: Project, session_id: str) -> None:
        self.project = project
        # The id becomes a folder name.
        self.id = session_id[:100] or "unknown"
        if not self.id.replace("-", "").isalnum():
            self.id = "".join(char if char.isalnum() or char == "-" else "_" for char in self.id)
        self.folder = project.state_path("sessions", self.id)

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def read(self, name: str) -> dict[str, Any]:
        return files.read_state(self.path(f"{name}.json"))

    def write(self, name: str, state: dict[str, Any]) -> None:
        files.write_atomic(self.path(f"{name}.json"), json.dumps(state), mode=0o600)

    def own_copy(self, name: str) -> str:
        return self.path(name.lstrip("."))

    def publish(self, name: str, content: str | bytes) -> None:
        """Save the session's own copy of a named file, and the one in `.claude/` that shows the latest."""
        for path in (self.own_copy(name), self.project.path(name)):
            files.write_atomic(path, content, mode=0o600)

    def lineage(self) -> dict[str, str]:
        """The sessions whose history this one has, itself last, each with the local time up to which it has it."""
        return {**self.read("fork").get("ancestors", {}), self.id: "9999"}

    def in_request(self) -> bool:
        """Whether it works on a `/workflow REQUEST` or a `/yolo REQUEST`, and not on the whole ledger."""
        return self.read(AGENDA).get("request") is not None

    def mark_live(self) -> None:
        """For hooks: the client that runs this one is using the session now."""
        presence = {"pid": os.environ.get("CLAUDE_PID", ""), "machine": platforms.machine()}
        if self.read("presence") == presence:
            os.utime(self.path("presence.json"))
        else:
            self.write("presence", presence)

    def mark_begun(self) -> None:
        if not self.begun_at():
            self.write("begun", {})

    def begun_at(self) -> int:
        """In nanoseconds, by the clock that files go by; 0 if it is not known."""
        path = self.path("begun.json")
        return os.stat(path).st_mtime_ns if os.path.exists(path) else 0

    def mark_ended(self) -> None:
        files.remove(self.path("presence.json"))

    def is_live(self) -> bool:
        """Whether a client still has the session open. One that was killed never says that it ended."""
        try:
            idle = time.time() - os.stat(self.path("presence.json")).st_mtime
        except OSError:
            return False
        presence = self.read("presence")
        pid = str(presence.get("pid"))
        if pid.isdecimal() and presence.get("machine") == platforms.machine():
            return idle < IDLE_WITH_PROCESS and platforms.is_running(int(pid))
        return idle < IDLE_WITHOUT_PROCESS


def calling_session(project: Project) -> Session | None:
    """The session whose shell is running this command, if any."""
    session_id = os.environ.get("CLAUDE_CODE_SESSION_ID")
    return Session(project, session_id) if session_id else None


def in_sandbox() -> bool:
    """Whether this command runs in the client's sandbox."""
    return bool(os.environ.get("SANDBOX_RUNTIME"))


def prune_sessions(project: Project, days: float) -> list[Session]:
    """Delete the state of sessions unused for `days`. Gives the others, the most recent first."""
    kept = []
    with os.scandir(project.state_path("sessions")) as entries:
        for entry in filter(os.DirEntry.is_dir, entries):
            try:
                changed = entry.stat().st_mtime
            except FileNotFoundError:  # Another session pruned it.
                continue
            session = Session(project, entry.name)
            if time.time() - changed < days * 24 * HOUR or session.is_live():
                kept.append((changed, session))
            else:
                import shutil

                shutil.rmtree(entry.path, ignore_errors=True)
    return [session for _, session in sorted(kept, key=lambda pair: -pair[0])]
