"""What a file that binds the model last said while it was sound, so that damage to it loosens nothing."""

from __future__ import annotations

import os

from unity_core import files
from unity_core.project import LAST_GOOD, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def recall(project: Project, name: str) -> dict[str, Any]:
    """`name` is the file's path inside `.claude/`."""
    return files.read_state(project.path(LAST_GOOD, name))


def remember(project: Project, name: str, content: dict[str, Any]) -> None:
    if content == recall(project, name) or not project.installed:
        return
    path = project.path(LAST_GOOD, name)
    try:
        if content:
            files.write_atomic(path, files.dump_json(content), mode=0o600)
        else:
            os.unlink(path)
    except OSError:
        pass  # The file itself is sound, so it still decides.
