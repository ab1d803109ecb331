"""Reading a makefile into rules and variables."""

import re
from collections.abc import Iterator

from unity_shell.marks import UNKNOWN, is_known
from unity_shell.programs.make.variables import Assignment, Variables, split_outside_brackets
from unity_shell.programs.scripts import stored_text

_ASSIGNMENT = re.compile(r"((?>(?:(?:export|override|private)\s++)*))([^\s:#=?+!]++)\s*+(:{0,3}=|[?+!]=)\s*+(.*)", re.S)
_CONDITIONS = ("ifeq", "ifneq", "ifdef", "ifndef")


class MakeRule:
    def __init__(self, prerequisites: list[str]) -> None:
        self.prerequisites = prerequisites
        self.recipe: list[str] = []


class Condition:
    """`holds` is None if it cannot be told."""

    def __init__(self, holds: bool | None) -> None:
        self.holds = holds
        self.taken = holds  # Whether any of its branches so far holds.

    def otherwise(self, holds: bool | None) -> None:
        if self.taken or holds is False:
            self.holds = False
        else:
            self.holds = self.taken = None if self.taken is None else holds


class Makefile:
    def __init__(self, variables: Variables) -> None:
        self.variables = variables
        self.budget = variables.call.trace.budget
        self.rules: dict[str, list[MakeRule]] = {}
        self.patterns: list[tuple[str, MakeRule]] = []
        self.specific: dict[str, list[Assignment]] = {}  # By target.
        self.first_target: list[str] = []
        self._rule: MakeRule | None = None  # The one that recipe lines belong to.
        self._conditions: list[Condition] = []

    def include(self, name: str, *, required: bool) -> None:
        call = self.variables.call
        path = call.trace.disk.resolve(name, self.variables.folder)
        text = stored_text(call, "-" if name == "-" else path)
        if text == UNKNOWN:
            self.variables.incomplete |= required or not is_known(name) or "*" in name
            return
        self.variables.set("MAKEFILE_LIST", f"{self.variables.value('MAKEFILE_LIST')} {name}".strip())
        self.read(text)

    def read(self, text: str) -> None:
        self.budget.spend_text(len(text))
        lines = iter(re.split(r"(?<!\\)\n", text))
        with self.budget.nesting:
            for line in lines:
                self.budget.spend(1 + len(self._conditions) // 16)
                if not (line.startswith("\t") and self._rule):
                    self._statement(re.split(r"(?<!\\)#", " ".join(map(str.strip, line.split("\\\n"))))[0], lines)
                elif self._is_active():
                    self._rule.recipe.append(line[1:])

    def _is_active(self) -> bool | None:
        outcomes = [condition.holds for condition in self._conditions]
        if False in outcomes:
            return False
        return None if None in outcomes else True

    def _statement(self, line: str, lines: Iterator[str]) -> None:
        word, rest = _first_word(line)
        if word in _CONDITIONS:
            self._conditions.append(Condition(self._is_active() is not False and self._holds(word, rest)))
        elif word == "else" and self._conditions:
            self._conditions[-1].otherwise(self._holds(*_first_word(rest)) if rest else True)
        elif word == "endif":
            del self._conditions[-1:]
        elif word == "define":
            body = "\n".join(iter(lambda: _body_line(lines), None))
            self._assign(Assignment(_first_word(rest)[0].rstrip(":="), "=", body))
        elif word and self._is_active() is not False:
            self._directive(word, rest, line)

    def _holds(self, word: str, rest: str) -> bool | None:
        if word.endswith("def"):
            sides = [self.variables.value(self.variables.expand(rest)), ""]
        elif rest.startswith("("):
            sides = [self.variables.expand(side.strip()) for side in split_outside_brackets(rest[1:-1], ",")]
        else:
            sides = [self.variables.expand(side[1:-1]) for side in re.findall(r"\"[^\"]*\"|'[^']*'", rest)]
        if len(sides) != 2 or UNKNOWN in "".join(sides) or (all(sides) and not is_known("".join(sides))):
            return None
        return (sides[0] == sides[1]) == (word in ("ifeq", "ifndef"))

    def _assign(self, assignment: Assignment) -> None:
        active = self._is_active()
        if active is not False:
            self.variables.assign(assignment if active else Assignment(assignment.name, ":=", UNKNOWN))

    def _directive(self, word: str, rest: str, line: str) -> None:
        if assignment := _assignment(line):
            self._rule = None
            self._assign(assignment)
        elif word in ("include", "-include", "sinclude"):
            for name in self.variables.expand(rest).split():
                self.include(name, required=word == "include")
        elif word == "export":
            self.variables.export(self.variables.expand(rest).split())
        elif len(sides := split_outside_brackets(line, ":")) > 1:
            self._add_rule(self.variables.expand(sides[0]).split(), ":".join(sides[1:]).removeprefix(":").strip())
        elif "$" in line and (self._is_active() or "error" not in line):
            self.variables.expand(line)

    def _add_rule(self, targets: list[str], rest: str) -> None:
        self.budget.spend(len(targets) // 8)
        if assignment := _assignment(rest):
            for target in targets:
                self.specific.setdefault(target, []).append(assignment)
            return
        needed, *inline = split_outside_brackets(rest, ";")
        names = self.variables.expand(needed).replace("|", " ").split()
        self._rule = rule = MakeRule([] if ":" in "".join(names) and "%" in needed else names)
        if inline:
            rule.recipe.append(";".join(inline))
        for target in targets:
            if "%" in target:
                self.patterns.append((target, rule))
                continue
            self.rules.setdefault(target, []).append(rule)
            if not (self.first_target or target.startswith(".")):
                self.first_target = [target]


def _first_word(line: str) -> tuple[str, str]:
    word, *rest = line.split(None, 1) or [""]
    return word, "".join(rest).strip()


def _body_line(lines: Iterator[str]) -> str | None:
    line = next(lines, "endef")
    return None if line.strip() == "endef" else line


def _assignment(line: str) -> Assignment | None:
    found = _ASSIGNMENT.fullmatch(line.strip())
    return found and Assignment(found[2], found[3], found[4], found[1].split())
