"""Turning what a check found into a refusal, a question or a reminder, as the project chose."""

from collections.abc import Iterable
from itertools import islice

from unity_safety import laws
from unity_safety.action import Action, Verdict

# A command that writes a thousand files may break a LAW as often.
MAX_SAID = 5
MAX_NAMED = 3


class Breach:
    """One way in which a call breaks a LAW. `path` is from the project's root, and `text` is the line at fault."""

    def __init__(self, what: str, path: str = "", text: str = "") -> None:
        self.what = what
        self.path = path
        self.text = text


class Ruling:
    """What one LAW that is in force says about one call."""

    def __init__(self, action: Action, verdict: Verdict, name: str, mode: str) -> None:
        self.name = name
        self.mode = mode
        self._action = action
        self._verdict = verdict
        self._refusals: list[str] = []
        self._reminders: list[str] = []

    def broken(self, advice: str, path: str = "", text: str = "") -> None:
        """`advice` says what is wrong and exactly how to comply. The others are as in a `Breach`."""
        if self.mode not in laws.STOPPING:
            self.remind(advice)
        elif advice not in self._refusals and len(self._refusals) < MAX_SAID:
            self._refusals.append(advice)

    def broken_by(self, breaches: Iterable[Breach], advice: str) -> None:
        """The first few are enough for the model, and the rest may take long to find."""
        if named := dict.fromkeys(breach.what for breach in islice(breaches, MAX_NAMED)):
            self.broken(" ".join([*named, advice]))

    def remind(self, advice: str, path: str = "", text: str = "") -> None:
        if advice not in self._reminders and len(self._reminders) < MAX_SAID:
            self._reminders.append(advice)
            self._verdict.context.append(laws.reminder(self.name, advice))

    def cannot_tell(self, why: str) -> None:
        """A check that fails must not look like one that passed."""
        problem = f"LAW {self.name} could not check this call: {why}"
        if self.mode in laws.STOPPING:
            ask_user(self._action, self._verdict, self.name, problem, f"{problem} Tell the user.")
        else:
            self._verdict.notices.append(f"Unity: {problem}")

    def needs_consent(self, change: str) -> None:
        leave_to_user(self._action, self._verdict, change, self.name)

    def record(self) -> None:
        said = " ".join(self._refusals)
        if self._refusals and self.mode == laws.ASK:
            question = f"LAW {self.name} leaves this call to you. {said}"
            refusal = f"LAW {self.name} needs the user's consent for this call, and nobody is there. {said}"
            ask_user(self._action, self._verdict, self.name, question, refusal)
        elif self._refusals:
            from unity_safety import guard_log, stops

            for advice in self._refusals:
                self._verdict.deny(f"LAW {self.name} refused this call, so none of it ran. {advice}")
            stops.note(self._action, self._verdict, "deny", guard_log.LAW_PREFIX + self.name, said)
        if (self._refusals or self._reminders) and not self._action.rehearsal:
            from unity_safety.laws import counts

            counts.add(self._action.project, self.name, counts.REFUSED if self._refusals else counts.REMINDED)


def leave_to_user(action: Action, verdict: Verdict, change: str, name: str = "consent") -> None:
    question = f"This would change {change}, which binds the model. That is your decision."
    ask_user(action, verdict, name, question, f"Only the user may change {change}.")


def ask_user(action: Action, verdict: Verdict, name: str, question: str, refusal: str) -> None:
    from unity_safety import guard_log, stops

    refusal += " If a task needs this call, block it and move on."
    stops.ask(action, verdict, guard_log.LAW_PREFIX + name, question, question=question, refusal=refusal)
