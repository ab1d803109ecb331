"""One session's state, kept under its id so that sessions never see each other's."""

from __future__ import annotations

import os

from unity_core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_core.project import Project


class Session:
    def __init__(self, project: Project, session_id: str) -> None:
        self.project = project
        # The id becomes a folder name.
        self.id = "".join(char if char.isalnum() or char in "-_" else "_" for char in session_id[:100]) or "unknown"
        self.folder = project.state_path("sessions", self.id)

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def read(self, name: str) -> dict[str, Any]:
        return files.read_state(self.path(f"{name}.json"))

    def write(self, name: str, state: dict[str, Any]) -> None:
        files.write_atomic(self.path(f"{name}.json"), files.dump_json(state), mode=0o600)


def calling_session(project: Project) -> Session | None:
    """The session whose shell is running this command, if any."""
    session_id = os.environ.get("CLAUDE_CODE_SESSION_ID")
    return Session(project, session_id) if session_id else None
