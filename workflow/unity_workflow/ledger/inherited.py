"""The tasks that were there before Unity, and that it has not handled since. They are the team's to edit."""

from unity_core.project import Project
from unity_workflow.ledger.markdown import Task
from unity_workflow.ledger.model import Ledger
from unity_workflow.ledger.store import Store

STATE = "inherited-tasks"


def ids(project: Project) -> set[str]:
    return _recall(Store(project))


def record(project: Project) -> None:
    """For a first install."""
    record_from(Ledger.of(project))


def record_from(ledger: Ledger) -> None:
    found = _recall(ledger.store)
    for tier, document in ledger.documents.items():
        if not ledger.store.opens_as_starter(tier, document.text):
            found |= {task.id for task in document.tasks if not task.has_unitys_note}
    if found:
        _remember(ledger.store, found)


def note_handled(store: Store, tasks: list[Task]) -> None:
    before = _recall(store)
    if handled := before.intersection(task.id for task in tasks):
        _remember(store, before - handled)


def _recall(store: Store) -> set[str]:
    return set(str(store.recall(STATE).get("ids", "")).split())


def _remember(store: Store, task_ids: set[str]) -> None:
    store.remember(STATE, {"ids": " ".join(task_ids)})
