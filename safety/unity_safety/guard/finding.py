"""One rule that a command breaks, and what the user and the model are told about it."""

from unity_safety.guard import ASK, DENY, RULES
from unity_shell.call import Call
from unity_shell.marks import readable

# These two are no rules, and have no switch: the guard could not tell what the command does.
UNREADABLE, SYNTAX = "unreadable", "syntax"
MAX_TARGET = 500


class Finding:
    """`harm` replaces the rule's own words for what would be lost, and `instead` gives the safer form."""

    def __init__(self, rule: str, target: str, call: Call | None = None, *, harm: str = "", instead: str = "") -> None:
        self.rule = rule
        self.target = readable(_shortened(target))
        self.call = call
        self.harm = harm
        self.instead = instead

    @property
    def verdict(self) -> str:
        if self.rule == SYNTAX:
            return DENY  # It is the model's to fix, so the user is not asked.
        return ASK if self.rule == UNREADABLE else RULES[self.rule].verdict

    @property
    def reason(self) -> str:
        if self.rule in (UNREADABLE, SYNTAX):
            return f"Cannot check this command: {self.target}."
        lines = [f"This would {self.harm or RULES[self.rule].harm}: {self.target}"]
        if call := self.call:
            if call.script:
                lines.append(f"That is in {call.script}" + (f", line {call.line}." if call.line else "."))
            if call.remote:
                lines.append(f"It runs on the {call.machine.kind} {readable(call.machine.name)}.")
            lines.append(" ".join(f"${name} is not set." for name in list(dict.fromkeys(call.unset))[:3]))
        return "\n".join(filter(None, [*lines, self.instead, self._way_to_allow]))

    @property
    def _way_to_allow(self) -> str:
        """A project's own seed script may well be meant to do this."""
        call = self.call
        while call and not call.program:
            call = call.parent
        return way_to_allow(call.argv) if call and call.program and call.program.is_stored else ""


def way_to_allow(words: list[str]) -> str:
    import shlex

    line = f"unity config add guard.allowed_commands {shlex.quote(shlex.join(words))}"
    return f"If that is meant, the user can allow it for good:  {readable(line)}"


def _shortened(text: str) -> str:
    """Between words where it can be, since half of a secret would not be masked."""
    if len(text) <= MAX_TARGET:
        return text
    return f"{text[:MAX_TARGET].rpartition(' ')[0] or text[:MAX_TARGET]} ..."


def spelled(call: Call) -> str:
    """A call as the target of a finding."""
    return " ".join(call.argv)
