"""Which tasks a session worked on during its turn. One may start and close before the turn's usage is recorded."""

import os

from unity_core import git
from unity_core.session import Session
from unity_workflow import usage

MAX_TEXT = 500
# The text of the task that a dispatch was started for. All of its work is charged to that.
TASK_VARIABLE = "UNITY_DISPATCH_TASK"


class Timeline:
    def __init__(self, session: Session) -> None:
        state = session.read("timeline")
        self.changes: list[tuple[str, list[str]]] = state.get("changes", [])
        self.branch: str | None = state.get("branch")
        self.switched: str | None = state.get("switched")  # When the turn came to that branch, if it did.
        self.seen: str = state.get("seen", "")
        self.closed: bool = state.get("closed", True)

    def tasks_at(self, moment: str) -> list[str]:
        """The tasks in progress then. Planning goes to the turn's next task, and wrapping up to its last."""
        earlier = [tasks for since, tasks in self.changes if since <= moment]
        later = [tasks for since, tasks in self.changes if since > moment]
        for tasks in (*earlier[-1:], *later, *reversed(earlier)):
            if tasks:
                return tasks
        return []

    def branch_at(self, moment: str, logged: str | None) -> str | None:
        """The client logs a branch with each request, but takes a second or two to notice a switch."""
        settled = self.switched and self.switched <= moment <= self.seen
        return self.branch if settled or not logged else logged


def observe(
    session: Session, current: list[str] | None = None, *, opens_turn: bool = False, closes_turn: bool = False
) -> None:
    """Note the tasks in progress and the branch whenever they may have changed. `current` spares looking them up."""
    if not usage.is_on(session.project):
        return
    timeline = Timeline(session)
    same_turn = not (opens_turn or timeline.closed)
    changes = timeline.changes if same_turn else []
    if assigned := os.environ.get(TASK_VARIABLE):
        current = [assigned]
    elif current is None:
        from unity_workflow.session.progress import Progress

        current = Progress(session).current
    tasks = [text[:MAX_TEXT] for text in current]
    if not changes or changes[-1][1] != tasks:
        changes.append((usage.timestamp(), tasks))
    branch = git.branch(session.project.work_root)
    switched = None
    if same_turn and (branch != timeline.branch or timeline.switched):
        switched = _last_switch(session.project.work_root)
    state = {"changes": changes, "branch": branch, "switched": switched, "seen": usage.timestamp()}
    session.write("timeline", state | {"closed": closes_turn})


def _last_switch(folder: str) -> str | None:
    checkout = git.checkout_root(folder)
    return checkout and usage.timestamp(os.stat(os.path.join(git.git_dir(checkout), "HEAD")).st_mtime_ns)
