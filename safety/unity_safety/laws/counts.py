"""How often each LAW refused or reminded on this machine.

A count is the size of a file that grows by a byte, so hooks that run side by side need no lock.
"""

import os

from unity_core import files
from unity_core.project import Project

REFUSED, REMINDED = "refused", "reminded"


def add(project: Project, name: str, outcome: str) -> None:
    try:
        with files.open_private(_path(project, name, outcome)) as file:
            file.write(b".")
    except OSError:
        pass  # The ruling matters more than its count.


def read(project: Project, name: str, outcome: str) -> int:
    path = _path(project, name, outcome)
    return os.path.getsize(path) if os.path.exists(path) else 0


def _path(project: Project, name: str, outcome: str) -> str:
    return project.state_path("law-counts", f"{name.replace('/', '-')}.{outcome}")
