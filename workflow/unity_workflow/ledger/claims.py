"""Which session works on which task. Claims are this machine's state, so they stay out of the ledger."""

from __future__ import annotations

import os
from typing import TypedDict

from unity_core.project import Project
from unity_core.session import Session
from unity_workflow.ledger.markdown import IN_PROGRESS, Task
from unity_workflow.ledger.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:

    class Claim(TypedDict):
        session: str
        work_root: str


STATE = "claims"
LANDED = "landed"


class Claims:
    """The claims as one session sees them; `session` is None in the user's own shell."""

    def __init__(self, project: Project, session: Session | None, store: Store | None = None) -> None:
        self._project = project
        self._me = session.id if session else None
        self._store = store or Store(project)
        self._claims: dict[str, Claim] = {
            task_id: {"session": str(claim.get("session")), "work_root": str(claim.get("work_root"))}
            for task_id, claim in self._store.recall(STATE).items()
            if isinstance(claim, dict)
        }

    def _claimant(self, task: Task) -> str | None:
        claim = self._claims.get(task.id)
        # Another worktree has its own copy of the ledger, so neither its start nor its closing shows in this one.
        if claim and task.open and (task.status == IN_PROGRESS or claim["work_root"] != self._project.work_root):
            return claim["session"]
        return None

    def is_mine(self, task: Task) -> bool:
        return self._me is not None and self._claimant(task) == self._me

    def own_ids(self) -> list[str]:
        """What the session has claimed, whatever an edit has made of their boxes since."""
        return [task_id for task_id, claim in self._claims.items() if claim["session"] == self._me]

    def holder(self, task: Task) -> str | None:
        """The id of the live session that holds the task, in any worktree."""
        claimant = self._claimant(task)
        return claimant if claimant and Session(self._project, claimant).is_live() else None

    def rival(self, task: Task) -> str | None:
        """The holder, if that is another session."""
        return None if self.is_mine(task) else self.holder(task)

    def take(self, task: Task, active: list[Task]) -> None:
        """`active` are the tasks in progress, whose claims a session has again when it is resumed."""
        if self._me is None:
            return self.release(task)
        in_progress = {each.id for each in active}
        self._claims = {key: claim for key, claim in self._claims.items() if self._lasts(claim, key in in_progress)}
        self._claims[task.id] = {"session": self._me, "work_root": self._project.work_root}
        return self._store.remember(STATE, self._claims)

    def release(self, task: Task) -> None:
        if self._claims.pop(task.id, None):
            self._store.remember(STATE, self._claims)

    def _lasts(self, claim: Claim, in_progress: bool) -> bool:
        session = Session(self._project, claim["session"])
        may_resume = in_progress or claim["work_root"] != self._project.work_root
        return session.id == self._me or session.is_live() or (may_resume and os.path.isdir(session.folder))


def note_landed(project: Project, task_id: str, dispatch: str) -> None:
    """That a dispatch's work on a task was merged, for when its record is gone."""
    Store(project).remember(LANDED, landed(project) | {task_id: dispatch})


def landed(project: Project) -> dict[str, str]:
    return Store(project).recall(LANDED)
