"""Turning what a check found into a refusal or a reminder, as the project chose."""

from __future__ import annotations

from unity_core import laws

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply

# A command that writes a thousand files may break a LAW as often.
MAX_SAID = 5


class Ruling:
    """What one LAW that is in force says about one call."""

    def __init__(self, event: Event, reply: Reply, name: str, mode: str) -> None:
        self.name = name
        self.mode = mode
        self._event = event
        self._reply = reply
        self._refusals: list[str] = []
        self._reminders: list[str] = []

    def broken(self, advice: str) -> None:
        """`advice` says what is wrong and exactly how to comply."""
        if self.mode != laws.ENFORCE:
            self.remind(advice)
        elif advice not in self._refusals and len(self._refusals) < MAX_SAID:
            self._refusals.append(advice)
            self._reply.deny(f"LAW {self.name} refused this call, so none of it ran. {advice}")

    def remind(self, advice: str) -> None:
        if advice not in self._reminders and len(self._reminders) < MAX_SAID:
            self._reminders.append(advice)
            self._reply.context.append(laws.reminder(self.name, advice))

    def cannot_tell(self, why: str) -> None:
        """A check that fails must not look like one that passed."""
        problem = f"LAW {self.name} could not check this call: {why}"
        if self.mode == laws.ENFORCE:
            _leave(self._event, self._reply, self.name, problem, f"{problem} Tell the user.")
        else:
            self._reply.notices.append(f"Unity: {problem}")

    def needs_consent(self, change: str) -> None:
        leave_to_user(self._event, self._reply, change, self.name)

    def record(self) -> None:
        if self._refusals:
            _log(self._event, self._reply, "deny", self.name, " ".join(self._refusals))
        if (self._refusals or self._reminders) and not self._event.rehearsal:
            from unity_core.laws import counts

            counts.add(self._event.project, self.name, counts.REFUSED if self._refusals else counts.REMINDED)


def leave_to_user(event: Event, reply: Reply, change: str, name: str = "consent") -> None:
    question = f"This would change {change}, which binds the model. That is your decision."
    _leave(event, reply, name, question, f"Only the user may change {change}.")


def _leave(event: Event, reply: Reply, name: str, question: str, refusal: str) -> None:
    """Under YOLO nobody is there to answer, and a question would hold up the rest of the work."""
    from unity_core.session import yolo

    if yolo.is_on(event.session):
        reply.deny(f"{refusal} If a task needs this call, block it and move on.")
        _log(event, reply, "deny", name, refusal)
    else:
        reply.ask(question)
        _log(event, reply, "ask", name, question)


def _log(event: Event, reply: Reply, verdict: str, name: str, reason: str) -> None:
    from unity_core.guard_log import LAW_PREFIX
    from unity_hooks import stops

    stops.note(event, reply, verdict, LAW_PREFIX + name, reason)
