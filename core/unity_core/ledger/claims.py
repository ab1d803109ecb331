"""Which session works on which task. Claims are this machine's state, so they stay out of the ledger."""

from __future__ import annotations

from unity_core import files
from unity_core.ledger.markdown import IN_PROGRESS
from unity_core.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.ledger.markdown import Task
    from unity_core.project import Project


class Claims:
    """The claims as one session sees them; `session` is None in the user's own shell."""

    def __init__(self, project: Project, session: Session | None) -> None:
        self._project = project
        self._me = session.id if session else None
        self._path = project.state_path("claims.json")
        self._claims = {key: claim for key, claim in files.read_state(self._path).items() if isinstance(claim, dict)}

    def _holder(self, task: Task) -> str | None:
        claim = self._claims.get(task.id)
        # Another worktree has its own copy of the ledger, so its start does not show in this one.
        if claim and (task.status == IN_PROGRESS or claim.get("work_root") != self._project.work_root):
            return str(claim.get("session"))
        return None

    def is_mine(self, task: Task) -> bool:
        return self._me is not None and self._holder(task) == self._me

    def rival(self, task: Task) -> str | None:
        """The id of another live session that holds the task."""
        holder = self._holder(task)
        return holder if holder and holder != self._me and Session(self._project, holder).is_live() else None

    def take(self, task: Task) -> None:
        if self._me is None:
            self.release(task)
        else:
            self._save(self._claims | {task.id: {"session": self._me, "work_root": self._project.work_root}})

    def release(self, task: Task) -> None:
        if task.id in self._claims:
            self._save({key: claim for key, claim in self._claims.items() if key != task.id})

    def _save(self, claims: dict[str, dict[str, str]]) -> None:
        self._claims = claims
        if self._project.installed:
            files.write_atomic(self._path, files.dump_json(claims))
