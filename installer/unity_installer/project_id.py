"""The id by which the hooks in the user's settings know a project, wherever it is moved.

Its file has a second name, a hard link in the state folder. That tells a move from a copy, and from a deletion.
Across file systems there is no link, and nothing is known.
"""

import contextlib
import os

from unity_core import files
from unity_core.project import Project
from unity_core.projects import USER_HOOKS_ID
from unity_core.system import folders


def link(project: Project, project_id: str) -> None:
    if is_linked(project, project_id):
        return
    with contextlib.suppress(OSError):
        unlink(project_id)
        path = _link_path(project_id)
        files.make_folders(os.path.dirname(path), 0o700)
        os.link(project.path(USER_HOOKS_ID), path)


def unlink(project_id: str) -> None:
    files.remove(_link_path(project_id))


def was_deleted(project_id: str) -> bool:
    return _names(project_id) == 1


def is_anothers(project: Project, project_id: str) -> bool:
    """Whether the project that was given this id still exists, and is not this one."""
    return _names(project_id) > 1 and not is_linked(project, project_id)


def is_linked(project: Project, project_id: str) -> bool:
    try:
        return os.path.samefile(project.path(USER_HOOKS_ID), _link_path(project_id))
    except OSError:
        return False


def _names(project_id: str) -> int:
    path = _link_path(project_id)
    return os.stat(path).st_nlink if os.path.isfile(path) else 0


def _link_path(project_id: str) -> str:
    return folders.state("user-hooks", os.path.basename(project_id))
