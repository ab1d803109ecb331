"""Which tasks a session worked on during its turn. One may start and close before the turn's usage is recorded."""

from __future__ import annotations

from unity_core import git, usage
from unity_core.progress import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.session import Session

MAX_TEXT = 500


class Timeline:
    def __init__(self, session: Session) -> None:
        state = session.read("timeline")
        self.changes: list[tuple[str, list[str]]] = state.get("changes", [])
        self.branch: str | None = state.get("branch")
        self.closed: bool = state.get("closed", True)

    def tasks_at(self, moment: str) -> list[str]:
        """The tasks in progress then. Planning goes to the turn's next task, and wrapping up to its last."""
        earlier = [tasks for since, tasks in self.changes if since <= moment]
        later = [tasks for _, tasks in self.changes[len(earlier) :]]
        return next(filter(None, [*earlier[-1:], *later, *reversed(earlier)]), [])


def observe(session: Session, *, opens_turn: bool = False, closes_turn: bool = False) -> None:
    """Note the tasks in progress and the branch. Call it whenever they may have changed."""
    if not usage.is_on(session.project):
        return
    timeline = Timeline(session)
    changes = [] if opens_turn or timeline.closed else timeline.changes
    tasks = [text[:MAX_TEXT] for text in Progress(session).current]
    if not changes or changes[-1][1] != tasks:
        changes.append((usage.timestamp(), tasks))
    branch = git.branch(session.project.work_root)
    session.write("timeline", {"changes": changes, "branch": branch, "closed": closes_turn})
