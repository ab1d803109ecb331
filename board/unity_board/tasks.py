"""The ledger as columns and milestones."""

from __future__ import annotations

from collections import Counter
from typing import Any

from unity_core.ledger import FINALIZED, TIERS, load_ledger
from unity_core.ledger.claims import Claims
from unity_core.ledger.markdown import DONE, IN_PROGRESS, PENDING, Task
from unity_core.project import Project

COLUMNS = {PENDING: "Pending", IN_PROGRESS: "In progress", DONE: "Done"}
# The archive grows for ever; the page shows its end.
ARCHIVED_SHOWN = 300


def view(project: Project) -> dict[str, Any]:
    ledger = load_ledger(project.work_root)
    archived = ledger.finalized
    columns: dict[str, dict[str, list[Task]]] = {
        status: {tier: [] for tier in (*TIERS, FINALIZED)} for status in COLUMNS
    }
    for task in ledger.tasks:
        columns[task.status][task.tier].append(task)
    for task in reversed(archived[-ARCHIVED_SHOWN:]):
        columns[DONE][task.tier].append(task)
    counts = Counter(task.status for task in ledger.tasks) + Counter({DONE: len(archived)})
    return {
        "columns": [
            {"status": status, "title": title, "count": counts[status], "tiers": columns[status]}
            for status, title in COLUMNS.items()
        ],
        "older": max(0, len(archived) - ARCHIVED_SHOWN),
        "empty": not (ledger.tasks or archived),
        "milestones": _milestones(ledger.tasks, archived),
        "next": ledger.next(Claims(project, None).rival),
        "problems": ledger.problems,
    }


def _milestones(tasks: list[Task], archived: list[Task]) -> list[dict[str, Any]]:
    """Progress counts the tasks right under a milestone, so that splitting one into steps does not move it."""
    total = Counter(task.parent for task in (*tasks, *archived))
    done = Counter(task.parent for task in (*(task for task in tasks if not task.open), *archived))
    majors = [task for task in tasks if task.tier == TIERS[0] and not task.parent]
    majors.sort(key=lambda task: not task.open)
    return [{"task": task, "done": done[task], "total": total[task]} for task in majors]
