"""Telling a user who is away that YOLO has ended or stalled."""

from unity_core.session import Session
from unity_workflow import notify
from unity_workflow.session.progress import Progress
from unity_workflow.yolo.logbook import Logbook


def tell(session: Session, state: str) -> None:
    if not notify.is_on():
        return
    progress = Progress(session)
    last_closed = [entry.text for entry in Logbook(session).closed[-1:]]
    task = next(filter(None, [*progress.current, progress.next, *last_closed]), "")
    notify.send(session.project, f"YOLO {state}", task)
