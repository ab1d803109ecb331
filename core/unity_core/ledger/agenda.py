"""One session's share of the ledger. What it added or claimed comes first, and a request is all that it works on."""

from __future__ import annotations

from unity_core.ledger.claims import Claims
from unity_core.ledger.model import position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.ledger.markdown import Task
    from unity_core.ledger.model import Ledger
    from unity_core.ledger.store import Store
    from unity_core.session import Session

STATE = "agenda"


class Agenda:
    """In the user's own shell there is no session, and so nothing comes first."""

    def __init__(self, store: Store, session: Session | None) -> None:
        self._store = store
        self._name = f"sessions/{session.id}/{STATE}" if session else ""
        state = store.recall(self._name) if session else {}
        self.claims = Claims(store.project, session, store)
        # Each of these holds ids.
        self.own: list[str] = state.get("own", [])
        self.closed: list[str] = state.get("closed", [])
        self.request: list[str] | None = state.get("request")  # None unless the user made one with a command.

    def own_tasks(self, ledger: Ledger) -> list[Task]:
        """With all their parts. During a request, only that request's."""
        ids = set(self.own if self.request is None else self.request)
        found = {task for task in ledger.tasks if task.id in ids} if ids else set()
        waiting = list(found)
        while waiting:
            parts = [part for part in waiting.pop().children if part not in found]
            found.update(parts)
            waiting += parts
        return sorted(found, key=position)

    def has_open_tasks(self, ledger: Ledger) -> bool:
        return any(task.open for task in self.own_tasks(ledger))

    def next(self, ledger: Ledger) -> Task | None:
        own = ledger.next(self.claims.rival, among=self.own_tasks(ledger))
        if own or self.request is not None:
            return own
        return ledger.next(self.claims.rival)

    def why_nothing(self, ledger: Ledger) -> str:
        if self.request == []:
            return 'The request is not in the ledger yet. Add it with:  unity tasks add "THE USER\'S WORDS"'
        if any(task.open for task in (ledger.tasks if self.request is None else self.own_tasks(ledger))):
            whose = "" if self.request is None else " of the request"
            return f"Nothing is ready: every open task{whose} is blocked or claimed. See:  unity tasks list"
        return "No open tasks." if self.request is None else "The request is done. Take no other task unasked."

    def adopt(self, task: Task) -> None:
        self.own = _with(self.own, task.id)
        if self.request is not None:
            self.request = _with(self.request, task.id)
        self._save()

    def note_closed(self, task: Task) -> None:
        self.closed = _with(self.closed, task.id)
        self.adopt(task)

    def forget(self, tasks: list[Task]) -> None:
        """They were archived. A request keeps its ids, which show that it was recorded."""
        gone = {task.id for task in tasks}
        self.own = [task_id for task_id in self.own if task_id not in gone]
        self.closed = [task_id for task_id in self.closed if task_id not in gone]
        self._save()

    def begin_request(self) -> None:
        self.request = []
        self._save()

    def end_request(self) -> None:
        if self.request is not None:
            self.request = None
            self._save()

    def _save(self) -> None:
        if self._name:
            self._store.remember(self._name, {"own": self.own, "closed": self.closed, "request": self.request})


def _with(ids: list[str], task_id: str) -> list[str]:
    return ids if task_id in ids else [*ids, task_id]
