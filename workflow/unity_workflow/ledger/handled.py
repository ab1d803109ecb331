"""The tasks that Unity has added or changed. A bare `archive` takes no others."""

from unity_workflow.ledger.markdown import Task
from unity_workflow.ledger.store import Store

STATE = "handled-tasks"
MAX_REMEMBERED = 5000


def among(store: Store, tasks: list[Task]) -> list[Task]:
    ids = set(_recall(store))
    return [task for task in tasks if task.id in ids or task.has_unitys_note]


def note(store: Store, task: Task) -> None:
    ids = _recall(store)
    if task.id not in ids:
        store.remember(STATE, {"ids": " ".join([*ids, task.id][-MAX_REMEMBERED:])})


def has_begun(store: Store) -> bool:
    """Whether Unity has been used on this ledger. Until then its files are the project's own."""
    return store.has_archive() or bool(_recall(store))


def _recall(store: Store) -> list[str]:
    return str(store.recall(STATE).get("ids", "")).split()
