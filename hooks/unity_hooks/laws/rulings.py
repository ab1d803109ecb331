"""Turning what a check found into a refusal, a reminder or nothing, as the project chose."""

from __future__ import annotations

import os

from unity_core import laws

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply


class Rulings:
    def __init__(self, event: Event, reply: Reply) -> None:
        self.event = event
        self.project = event.project
        self._reply = reply
        self._modes = {law.name: laws.mode(law, event.config) for law in event.laws}

    @property
    def refused(self) -> bool:
        return self._reply.decision == "deny"

    def in_force(self, name: str) -> bool:
        return self.mode(name) != "off"

    def broken(self, name: str, advice: str) -> None:
        """`advice` says what is wrong and exactly how to comply."""
        if self.mode(name) != "enforce":
            self.remind(name, advice)
        elif (refusal := f"LAW {name} refused this call, so none of it ran. {advice}") not in self._reply.reason:
            self._reply.deny(refusal)

    def mode(self, name: str) -> str:
        return self._modes.get(name, "off")

    def leave_to_user(self, change: str) -> None:
        """Under YOLO nobody is there to answer, and a question would hold up the rest of the work."""
        from unity_core.session import yolo

        if yolo.is_on(self.event.session):
            self._reply.deny(f"Only the user may change {change}. If a task needs that, block it and move on.")
        else:
            self._reply.ask(f"This would change {change}, which binds the model. That is your decision.")

    def remind(self, name: str, advice: str) -> None:
        if self.in_force(name) and (reminder := f"Reminder, LAW {name}: {advice}") not in self._reply.context:
            self._reply.context.append(reminder)

    def inside(self, path: str) -> str | None:
        """A resolved path as seen from the project's root, with forward slashes; None outside the project."""
        for root in (self.project.work_root, self.project.root):
            prefix = os.path.join(root, "")
            if os.path.normcase(path).startswith(os.path.normcase(prefix)):
                return path[len(prefix) :].replace(os.sep, "/")
        return None
