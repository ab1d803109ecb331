"""The ledger's task that a dispatch was started for."""

import os
from pathlib import Path

from unity_core import worktree
from unity_core.errors import UnityError
from unity_core.project import Project, find_project
from unity_core.secrets import mask
from unity_dispatch.parts import Worktree
from unity_dispatch.records import DispatchRecord
from unity_workflow.ledger.copying import copy_task
from unity_workflow.ledger.markdown import Task
from unity_workflow.ledger.model import Ledger
from unity_workflow.usage.timeline import MAX_TEXT, TASK_VARIABLE


def _in_origin(record: DispatchRecord) -> Project:
    """The checkout that the dispatch was started from."""
    if not (made := record.worktree):
        return find_project(record.cwd)
    return find_project(os.path.join(made["origin"], os.path.relpath(record.cwd, made["path"])))


def _find(ledger: Ledger, task_id: str) -> Task | None:
    try:
        return ledger.find(task_id, archived_too=True)
    except UnityError:
        return None


def environment(record: DispatchRecord) -> dict[str, str]:
    """Has the session's tokens charged to the task, whatever the session does to the ledger."""
    if record.task:
        for project in (_in_origin(record), find_project(record.cwd)):
            if task := _find(Ledger.of(project), record.task):
                return {TASK_VARIABLE: mask(task.text, project).replace("\0", "")[:MAX_TEXT]}
    return {}


def bring_along(record: DispatchRecord, made: Worktree) -> dict[str, int]:
    """Copy an uncommitted task into a new worktree. Gives the files that it wrote, as `Byproducts.left` does."""
    if not record.task:
        return {}
    theirs, own = Ledger.of(_in_origin(record)), Ledger.of(find_project(record.cwd))
    is_in_worktree = all(Path(path).resolve().is_relative_to(made["path"]) for path in own.paths.values())
    if not is_in_worktree or own.errors or not (task := _find(theirs, record.task)):
        return {}
    written = copy_task(task, theirs, own)
    return {os.path.relpath(path, made["path"]): worktree.last_change_within(path) for path in written}
