"""What follows a change to the ledger under YOLO."""

from __future__ import annotations

from unity_core.ledger.actions import Outcome
from unity_core.session import Session, yolo


def after(session: Session, outcome: Outcome) -> list[str]:
    """Gives what to tell the model."""
    if outcome.change != "close":
        return []
    lines = [f"YOLO: write {yolo.TEST_PLAN}."]
    if outcome.task.is_milestone:
        run = yolo.Run(session)
        run.milestones.append(outcome.task.text)
        run.save()
        lines.append("A milestone has closed: archive it, report, and end your turn.")
    return lines
