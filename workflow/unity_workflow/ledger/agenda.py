"""One session's share of the ledger. What it added or claimed comes first, and a request is all that it works on."""

from unity_core.session import AGENDA, Session
from unity_workflow.ledger.claims import Claims
from unity_workflow.ledger.markdown import Task
from unity_workflow.ledger.model import Ledger, position
from unity_workflow.ledger.store import Store

NOT_RECORDED = """\
The request is not in the ledger yet. Add it with:  unity tasks add "THE USER'S WORDS"
If they mean a task that is there, find it with `unity tasks list WORDS`, and start it by its id."""


class Agenda:
    """In the user's own shell there is no session, and so nothing comes first."""

    def __init__(self, store: Store, session: Session | None) -> None:
        self._store = store
        self._name = f"sessions/{session.id}/{AGENDA}" if session else ""
        state = store.recall(self._name) if session else {}
        self.claims = Claims(store.project, session, store)
        # Each of these holds ids. Those of archived tasks may stay, since no other task gets them.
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

    def request_goes_on(self, ledger: Ledger) -> bool:
        """Also while it has no task yet: the model may have asked the user a question first."""
        return self.request == [] or any(task.open for task in self.own_tasks(ledger))

    def left(self, ledger: Ledger) -> list[Task]:
        """The open tasks that the session may come to."""
        return [task for task in (ledger.tasks if self.request is None else self.own_tasks(ledger)) if task.open]

    def next(self, ledger: Ledger) -> Task | None:
        own = ledger.next(self.claims.rival, among=self.own_tasks(ledger))
        if own or self.request is not None:
            return own
        return ledger.next(self.claims.rival)

    def why_nothing(self, ledger: Ledger) -> str:
        if self.request == []:
            return NOT_RECORDED
        if self.left(ledger):
            whose = "" if self.request is None else " of the request"
            return f"Nothing is ready: every open task{whose} is blocked or claimed. See:  unity tasks list"
        return "No open tasks." if self.request is None else "The request is done. Take no other task unasked."

    def adopt(self, task: Task) -> None:
        self._enter(task, self.own, self.request)

    def note_closed(self, task: Task) -> None:
        self._enter(task, self.own, self.request, self.closed)

    def _enter(self, task: Task, *lists: list[str] | None) -> None:
        lacking = [ids for ids in lists if ids is not None and task.id not in ids]
        for ids in lacking:
            ids.append(task.id)
        if lacking:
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
