"""Turning what a check found into a refusal or a reminder, as the project chose."""

from unity_safety import laws
from unity_safety.action import Action, Verdict

# A command that writes a thousand files may break a LAW as often.
MAX_SAID = 5


class Ruling:
    """What one LAW that is in force says about one call."""

    def __init__(self, action: Action, verdict: Verdict, name: str, mode: str) -> None:
        self.name = name
        self.mode = mode
        self._action = action
        self._verdict = verdict
        self._refusals: list[str] = []
        self._reminders: list[str] = []

    def broken(self, advice: str) -> None:
        """`advice` says what is wrong and exactly how to comply."""
        if self.mode != laws.ENFORCE:
            self.remind(advice)
        elif advice not in self._refusals and len(self._refusals) < MAX_SAID:
            self._refusals.append(advice)
            self._verdict.deny(f"LAW {self.name} refused this call, so none of it ran. {advice}")

    def remind(self, advice: str) -> None:
        if advice not in self._reminders and len(self._reminders) < MAX_SAID:
            self._reminders.append(advice)
            self._verdict.context.append(laws.reminder(self.name, advice))

    def cannot_tell(self, why: str) -> None:
        """A check that fails must not look like one that passed."""
        problem = f"LAW {self.name} could not check this call: {why}"
        if self.mode == laws.ENFORCE:
            _leave(self._action, self._verdict, self.name, problem, f"{problem} Tell the user.")
        else:
            self._verdict.notices.append(f"Unity: {problem}")

    def needs_consent(self, change: str) -> None:
        leave_to_user(self._action, self._verdict, change, self.name)

    def record(self) -> None:
        if self._refusals:
            from unity_safety import guard_log, stops

            stops.note(self._action, self._verdict, "deny", guard_log.LAW_PREFIX + self.name, " ".join(self._refusals))
        if (self._refusals or self._reminders) and not self._action.rehearsal:
            from unity_safety.laws import counts

            counts.add(self._action.project, self.name, counts.REFUSED if self._refusals else counts.REMINDED)


def leave_to_user(action: Action, verdict: Verdict, change: str, name: str = "consent") -> None:
    question = f"This would change {change}, which binds the model. That is your decision."
    _leave(action, verdict, name, question, f"Only the user may change {change}.")


def _leave(action: Action, verdict: Verdict, name: str, question: str, refusal: str) -> None:
    from unity_safety import guard_log, stops

    refusal += " If a task needs this call, block it and move on."
    stops.ask(action, verdict, guard_log.LAW_PREFIX + name, question, question=question, refusal=refusal)
