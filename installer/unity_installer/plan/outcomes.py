"""A plan: the changes to make, and what the user is told about each file."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import NamedTuple

from unity_installer.apply.changes import Change, Kind


class Treatment(enum.StrEnum):
    RETIRED = "retired"
    ADDED = "added"
    UPDATED = "updated"
    MERGED = "merged"
    CONFLICT = "conflict"
    REMOVED = "removed"
    RESTORED = "restored"
    KEPT = "kept"
    SKIPPED = "skipped"


class FileOutcome(NamedTuple):
    path: str
    action: Treatment
    detail: str = ""


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)  # In the order of writing.
    outcomes: list[FileOutcome] = field(default_factory=list)

    def add(self, change: Change, action: Treatment | None = None, detail: str = "") -> None:
        """Note a change, if it is one. Unity's own bookkeeping is not worth telling."""
        if not change.needed:
            return
        self.changes.append(change)
        if change.kind is not Kind.RECORD:
            self.tell(change.path, action or _usual_action(change), detail)

    def tell(self, path: str, action: Treatment, detail: str = "") -> None:
        self.outcomes.append(FileOutcome(path, action, detail))

    def extend(self, other: Plan) -> None:
        self.changes += other.changes
        self.outcomes += other.outcomes


def _usual_action(change: Change) -> Treatment:
    if not change.after:
        return Treatment.REMOVED
    return Treatment.UPDATED if change.before else Treatment.ADDED
