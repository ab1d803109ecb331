"""Which session works on which task. Claims are this machine's state, so they stay out of the ledger."""

from __future__ import annotations

import os

from unity_core.ledger.markdown import IN_PROGRESS
from unity_core.ledger.store import Store
from unity_core.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from unity_core.ledger.markdown import Task
    from unity_core.project import Project

    class Claim(TypedDict):
        session: str
        work_root: str


STATE = "claims"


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
        # Another worktree has its own copy of the ledger, so its start does not show in this one.
        if claim and (task.status == IN_PROGRESS or claim["work_root"] != self._project.work_root):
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

    def take(self, task: Task) -> None:
        if self._me is None:
            return self.release([task])
        self._claims = {key: claim for key, claim in self._claims.items() if self._is_remembered(claim["session"])}
        self._claims[task.id] = {"session": self._me, "work_root": self._project.work_root}
        return self._store.remember(STATE, self._claims)

    def release(self, tasks: list[Task]) -> None:
        released = [self._claims.pop(task.id) for task in tasks if task.id in self._claims]
        if released:
            self._store.remember(STATE, self._claims)

    def _is_remembered(self, session_id: str) -> bool:
        return session_id == self._me or os.path.isdir(Session(self._project, session_id).folder)
