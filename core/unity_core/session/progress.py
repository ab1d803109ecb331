"""Where the ledger stands for one session. Hooks ask on every turn, so the answer is kept until a file changes."""

from __future__ import annotations

import os

from unity_core import ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_core.ledger.markdown import Task
    from unity_core.session import Session

MAX_TASKS = 20


class Progress:
    """`active` is smallest first. `current` is the part of it that the session's work is charged to."""

    def __init__(self, session: Session) -> None:
        known = _known(session)
        self.summary: str = known.get("summary", "")
        self.active: list[str] = known.get("active", [])
        self.more_active: int = known.get("more_active", 0)
        self.current: list[str] = known.get("current", [])
        self.next: str = known.get("next", "")
        self.last_finalized: str = known.get("last_finalized", "")


def _known(session: Session) -> dict[str, Any]:
    project = session.project
    if not (stamp := ledger.stamp(project.work_root)):
        return {}
    claims = project.state_path("claims.json")
    stamp += f" {os.stat(claims).st_mtime_ns if os.path.exists(claims) else 0} {project.work_root}"
    known = session.read("progress")
    if known.get("stamp") != stamp:
        known = _read_ledger(session) | {"stamp": stamp}
        try:
            session.write("progress", known)
        except OSError:
            pass  # A read-only project is only slower.
    return known


def _read_ledger(session: Session) -> dict[str, Any]:
    from unity_core.ledger.claims import Claims

    loaded = ledger.load_ledger(session.project.work_root)
    claims = Claims(session.project, session)
    available = [task for task in loaded.active() if not claims.rival(task)]
    mine = [task for task in available if claims.is_mine(task)]
    active = sorted(available, key=lambda task: not claims.is_mine(task))
    following = loaded.next(claims.rival)
    return {
        "summary": loaded.summary(),
        "active": [task.text for task in active[:MAX_TASKS]],
        "more_active": len(active[MAX_TASKS:]),
        "current": [task.text for task in _smallest(mine or available)[:MAX_TASKS]],
        "next": following.text if following else "",
        "last_finalized": loaded.last_finalized(),
    }


def _smallest(tasks: list[Task]) -> list[Task]:
    parents = {task.parent for task in tasks}
    return [task for task in tasks if task.tier == tasks[0].tier and task not in parents]
