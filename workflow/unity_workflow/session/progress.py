"""Where the ledger stands for one session. Hooks ask on every turn, so the answer is kept until an input changes."""

from __future__ import annotations

import os

from unity_core import cache, files, secrets, worktree
from unity_core.project import Project
from unity_core.session import AGENDA, Session
from unity_workflow.ledger.location import Location
from unity_workflow.session import privacy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from unity_workflow.ledger.agenda import Agenda
    from unity_workflow.ledger.markdown import Task
    from unity_workflow.ledger.model import Ledger

    class Known(TypedDict, total=False):
        summary: str
        active: list[str]
        more_active: int
        current: list[str]
        next: str
        last_finalized: str


CACHE = "progress.cache"
MAX_TASKS = 20


class Progress:
    """`active` is the session's own first, then smallest first. `current` is what its work is charged to.

    These words go on into logs, and a task that was typed by hand may hold a secret, so they are masked.
    """

    def __init__(self, session: Session) -> None:
        location = Location(session.project)
        known = _known(session, location)
        self.folder = location.name
        self.summary = known.get("summary", "")
        self.active = known.get("active", [])
        self.more_active = known.get("more_active", 0)
        self.current = known.get("current", [])
        self.next = known.get("next", "")
        self.last_finalized = known.get("last_finalized", "")


def inputs(project: Project, location: Location | None = None) -> str:
    """Changes whenever the tasks, their ids or their holders may have. A claim lapses with no file changing."""
    location = location or Location(project)
    claims = files.read_state(project.state_path("claims.json"))
    claimants = {str(claim.get("session")) for claim in claims.values() if isinstance(claim, dict)}
    live = [session_id for session_id in sorted(claimants) if Session(project, session_id).is_live()]
    state = [str(worktree.stamp(project.state_path(name))) for name in ("claims.json", "task-ids.json")]
    return " ".join([location.folder, location.problem, location.stamp(), project.work_root, *state, *live])


def charged_to(session: Session, ledger: Ledger, agenda: Agenda) -> list[str]:
    """`Progress.current`, for a caller that has the ledger at hand."""
    return [secrets.mask(task.text, session.project) for task in _smallest(_active(ledger, agenda), agenda)]


def _known(session: Session, location: Location) -> Known:
    if not location.stamp() and not location.problem:
        return {}
    agenda_stamp = worktree.stamp(session.path(f"{AGENDA}.json"))
    made_from = os.fsencode(f"{inputs(session.project, location)} {agenda_stamp} {privacy.is_dispatch()}")
    known: Known | None = cache.recall(session.path(CACHE), made_from)
    if known is None:
        from unity_workflow.ledger.agenda import Agenda
        from unity_workflow.ledger.model import Ledger

        ledger = Ledger.of(session.project)
        known = _work_out(session, ledger, Agenda(ledger.store, session))
        cache.keep(session.path(CACHE), made_from, known)
    return known


def _work_out(session: Session, ledger: Ledger, agenda: Agenda) -> Known:
    active, following = _active(ledger, agenda), agenda.next(ledger)
    if privacy.is_dispatch() and following not in agenda.own_tasks(ledger):
        following = None  # It has its task, and the backlog's next one would only mislead.
    mask = secrets.Masker(session.project).mask
    return {
        "summary": mask(ledger.summary()),
        "active": [mask(task.text) for task in active[:MAX_TASKS]],
        "more_active": len(active[MAX_TASKS:]),
        "current": [mask(task.text) for task in _smallest(active, agenda)],
        "next": mask(following.text) if following else "",
        "last_finalized": mask(ledger.last_finalized()),
    }


def _active(ledger: Ledger, agenda: Agenda) -> list[Task]:
    claims = agenda.claims
    available = [task for task in ledger.active() if not claims.rival(task)]
    mine = [task for task in available if claims.is_mine(task)]
    others = [task for task in available if not claims.is_mine(task)]
    if agenda.request is not None or privacy.is_dispatch():
        requested = set(agenda.own_tasks(ledger))
        others = [task for task in others if task in requested]
    return mine + others


def _smallest(active: list[Task], agenda: Agenda) -> list[Task]:
    tasks = [task for task in active if agenda.claims.is_mine(task)] or active
    parents = {task.parent for task in tasks}
    return [task for task in tasks if task.tier == tasks[0].tier and task not in parents][:MAX_TASKS]
