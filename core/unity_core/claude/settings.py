"""The client's own settings files, and which of them decides."""

from __future__ import annotations

import os

from unity_core import files
from unity_core.project import Project
from unity_core.system.platforms import MACOS, WINDOWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


USER, PROJECT, LOCAL, MANAGED = "user", "project", "local", "managed"


class SettingsFile:
    def __init__(self, scope: str, path: str, content: dict[str, Any] | None = None) -> None:
        self.scope = scope
        self.path = path
        self.content = files.read_state(path) if content is None else content

    def get(self, *names: str) -> Any:
        """The value under nested names; None if it is not set."""
        value: Any = self.content
        for name in names:
            value = value.get(name) if isinstance(value, dict) else None
        return value


def user_path() -> str:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join("~", ".claude")
    return os.path.abspath(os.path.expanduser(os.path.join(folder, "settings.json")))


def managed_folder() -> str:
    if WINDOWS:
        return r"C:\Program Files\ClaudeCode"
    return "/Library/Application Support/ClaudeCode" if MACOS else "/etc/claude-code"


def managed_files() -> list[SettingsFile]:
    """An administrator's file, then its drop-ins in the order of their names."""
    drop_ins = os.path.join(managed_folder(), "managed-settings.d")
    try:
        names = sorted(name for name in os.listdir(drop_ins) if name.endswith(".json") and not name.startswith("."))
    except OSError:
        names = []
    paths = [os.path.join(managed_folder(), "managed-settings.json"), *(os.path.join(drop_ins, name) for name in names)]
    return [SettingsFile(MANAGED, path) for path in paths if os.path.exists(path)]


def own_files(project: Project) -> list[SettingsFile]:
    return [
        SettingsFile(USER, user_path()),
        SettingsFile(PROJECT, project.path("settings.json")),
        SettingsFile(LOCAL, project.path("settings.local.json")),
    ]


def deciding(stack: list[SettingsFile], *names: str) -> SettingsFile | None:
    """The last file that has the key decides, even with a value that the client then ignores."""
    return next((file for file in reversed(stack) if file.get(*names) is not None), None)


def value(project: Project, *names: str) -> Any:
    file = deciding([*own_files(project), *managed_files()], *names)
    return file.get(*names) if file else None


def is_switched_on(variable: object) -> bool:
    """How the client reads one of its environment variables."""
    return str(variable).strip().lower() in ("1", "true", "yes", "on")
