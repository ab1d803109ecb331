"""What the usual sed scripts, and Perl's `s///`, make of a text. Anything else gives None."""

import re

from regex import Match

from unity_shell.limits import Budget
from unity_shell.marks import UNKNOWN, is_known
from unity_shell.patterns import Pattern, PatternError
from unity_shell.posix_patterns import translated

MAX_SCRIPT = 20_000
_ADDRESS = r"\d{1,9}|\$|/(?>(?:[^/\\\n]|\\.)+)/"
_COMMAND = re.compile(
    rf"""[\s;]*+ (?: (?P<first>{_ADDRESS}) (?:,(?P<last>{_ADDRESS}))? )? \ *+ (?P<negated>!?) \ *+
    (?: (?P<verb>[dp]) (?=[\s;]|\Z)
      | (?P<adding>[aic]) (?:\ *+\\\n?|\ *+) (?P<text>(?>(?:[^\\\n]|\\[\s\S])+))
      | s (?P<mark>[^\\\n]) (?P<old>(?>(?:(?!(?P=mark))[^\\\n]|\\.)+)) (?P=mark)
          (?P<new>(?>(?:(?!(?P=mark))[^\\\n]|\\[\s\S])*)) (?P=mark) (?P<flags>[gpiI\d]{{0,4}}) (?=[\s;]|\Z)
    ) [\s;]*+""",
    re.VERBOSE,
)
# These hold for a line whatever its marks stand for.
_SAFE_WITH_MARKS = r"\.\*|\^?[\w/ :=@.-]*\$?"


class SedCommand:
    def __init__(self, parts: dict[str, str], dialect: str) -> None:
        """`dialect` is basic, extended or perl."""
        self.parts, self.dialect = parts, dialect
        self.verb = parts["verb"] or parts["adding"] or "s"
        self.in_range = self.has_started = False
        addresses = [address for address in (parts["first"], parts["last"]) if address.startswith("/")]
        self.addresses = {address: self._compiled(address[1:-1]) for address in addresses}
        self.pattern = self._compiled(parts["old"]) if self.verb == "s" else None
        if re.search(r"\\[ULEul]", parts["new"]) or (dialect == "perl" and re.search(r"[$@][{A-Za-z_]", parts["new"])):
            raise PatternError("needs more than plain text")

    @property
    def needed_word(self) -> str:
        """Of a plain rename, which does nothing to a line without it; "" for any other command."""
        word = re.fullmatch(r"(?:\\b)?(\w+)(?:\\b)?", self.parts["old"])
        is_plain = self.verb == "s" and not self.parts["first"] and "i" not in self.parts["flags"].lower()
        return word[1] if word and is_plain else ""

    def _compiled(self, expression: str) -> Pattern:
        if self.dialect != "perl":
            mark = self.parts["mark"] or "/"
            expression = translated(expression.replace(f"\\{mark}", mark), extended=self.dialect == "extended")
        fold_case = "i" in self.parts["flags"].lower()
        return Pattern(expression, fold_case=fold_case, longest=self.dialect != "perl" and "|" in expression)

    def _is_at(self, address: str, line: str, number: int, total: int) -> bool:
        if address in self.addresses:
            return self.addresses[address].search(line) is not None
        return number == (total if address == "$" else int(address))

    def applies(self, line: str, number: int, total: int) -> bool:
        first, last = self.parts["first"], self.parts["last"]
        if self.in_range and last.isdecimal() and number > int(last):
            self.in_range = False  # An earlier command deleted the range's last line, as one may its first.
        continues = self.in_range
        if last and first.isdecimal():
            starts = not self.has_started and int(first) <= number
            starts = starts and not (last.isdecimal() and number > max(int(first), int(last)))
        else:
            starts = not first or self._is_at(first, line, number, total)
        selected = continues or starts
        self.has_started |= selected
        if selected and last.isdecimal():
            self.in_range = number < int(last)
        elif selected and last:
            self.in_range = not ((continues or last == "$") and self._is_at(last, line, number, total))
        return selected != bool(self.parts["negated"])

    def substituted(self, line: str) -> str | None:
        """None if nothing is replaced."""
        assert self.pattern
        flags = self.parts["flags"]
        wanted, seen, reached = int(re.sub(r"\D", "", flags) or 1), 0, -1

        def replacement(found: Match[str]) -> str:
            nonlocal seen, reached
            if found.end() == reached and self.dialect != "perl":
                return ""  # Sed takes no empty match right after another.
            seen, reached = seen + 1, found.end()
            return self._filled(found) if seen == wanted or (seen > wanted and "g" in flags) else found[0]

        changed = self.pattern.substitute(replacement, line)
        return changed if seen >= wanted else None

    def _filled(self, found: Match[str]) -> str:
        def piece(special: re.Match[str]) -> str:
            last = special[0][-1]
            if last.isdecimal():
                return found[int(last)] or ""
            if last == "&" and not special[0].startswith("\\"):
                return found[0]
            return {"n": "\n", "t": "\t"}.get(last, last)

        return re.sub(r"\\[\s\S]|\$[&\d]" if self.dialect == "perl" else r"\\[\s\S]|&", piece, self.parts["new"])

    def added_text(self) -> str:
        return re.sub(r"\\([\s\S])", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), self.parts["text"])


def edited(script: str, text: str, budget: Budget, *, dialect: str, quiet: bool = False) -> str | None:
    try:
        commands = _parsed(script, dialect)
        return None if commands is None else _run(commands, text, budget, quiet)
    except (PatternError, IndexError):  # The latter is for a group that the pattern lacks.
        return None


def _parsed(script: str, dialect: str) -> list[SedCommand] | None:
    if len(script) > MAX_SCRIPT or UNKNOWN in script:
        return None
    commands, at = [], 0
    while at < len(script):
        found = _COMMAND.match(script, at)
        if not found or found["first"] == "0" or (dialect == "perl" and (found["first"] or not found["mark"])):
            return None
        commands.append(SedCommand(found.groupdict(""), dialect))
        at = found.end()
    return commands


def _run(commands: list[SedCommand], text: str, budget: Budget, quiet: bool) -> str | None:
    plain = all(not each.parts["first"] and re.fullmatch(_SAFE_WITH_MARKS, each.parts["old"]) for each in commands)
    if not (plain or is_known(text)):
        return None
    words = [command.needed_word for command in commands] if commands and not quiet else [""]
    if not any(word in text for word in words):
        return text
    lines = text.removesuffix("\n").split("\n") if text else []
    printed: list[str] = []
    size = 0
    for number, line in enumerate(lines, 1):
        if not any(map(line.__contains__, words)):
            printed.append(f"{line}\n")
            continue
        budget.check_time()
        printed += _cycle(commands, line, number, len(lines), budget, quiet)
        size += len(printed[-1]) if printed else 0
        budget.check_size(size)
    return "".join(printed) if text.endswith("\n") else "".join(printed).removesuffix("\n")


def _cycle(commands: list[SedCommand], line: str, number: int, total: int, budget: Budget, quiet: bool) -> list[str]:
    printed, appended, kept = [], [], not quiet
    for command in commands:
        if not command.applies(line, number, total):
            continue
        if command.verb == "s":
            budget.check_size(len(line) * len(command.parts["new"]) // len(command.parts["old"]) // 8)
            if (changed := command.substituted(line)) is not None:
                line = changed
                if "p" in command.parts["flags"]:
                    printed.append(line)
        elif command.verb == "p":
            printed.append(line)
        elif command.verb == "a":
            appended.append(command.added_text())
        elif command.verb == "i" or (command.verb == "c" and not command.in_range):
            printed.append(command.added_text())
        if command.verb in "dc":
            kept = False
            break
    if kept:
        printed.append(line)
    return [f"{line}\n" for line in printed + appended]
