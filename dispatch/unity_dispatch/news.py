"""Telling a user who is away that a dispatch has settled or waits."""

from unity_core import files
from unity_core.project import find_project
from unity_dispatch.records import DispatchRecord
from unity_workflow import notify


def tell(record: DispatchRecord, state: str, *, linger: bool = False) -> None:
    if notify.is_on():
        task = files.read_text(record.task_file, notify.MAX_MASKED)
        notify.send(find_project(record.cwd), f"dispatch {record.name} {state}.", task, linger=linger)
