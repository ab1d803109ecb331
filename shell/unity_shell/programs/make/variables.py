"""A makefile's variables, and the expansion of text that uses them."""

import re

from unity_shell.limits import Unreadable
from unity_shell.marks import UNKNOWN
from unity_shell.process import Process
from unity_shell.programs.make.functions import apply, substituted

_BUILT_IN = {"RM": "rm -f", "MAKE": "make", "CC": "cc", "CXX": "g++", "AR": "ar", "CPP": "cc -E", "SHELL": "/bin/sh"}
_BRACKETS = re.compile(r"[(){}]")


class Assignment:
    def __init__(self, name: str, operator: str, text: str, modifiers: list[str] | None = None) -> None:
        self.name = name
        self.operator = operator
        self.text = text
        self.modifiers = modifiers or []


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for found in re.finditer(rf"[(){{}}{separator}]", text):
        if found[0] in "({":
            depth += 1
        elif found[0] in ")}":
            depth -= 1
        elif depth <= 0:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]


def _literal(text: str) -> str:
    return text.replace("$", "$$")


class Variables:
    """Each holds text that is expanded on use. One that was expanded already has its `$` doubled."""

    def __init__(self, call: Process, folder: str) -> None:
        self.call = call
        self.folder = folder
        self.texts = _BUILT_IN | {name: _literal(value) for name, value in call.env.items() if name != "MAKEFILE_LIST"}
        self.set("CURDIR", folder)
        self.incomplete = False  # A part could not be read, so what looks unset may have any value.
        self._given: set[str] = set()
        self._immediate: set[str] = set()
        self._exported: set[str] = set()
        self._exports_all = False
        self._expanding: set[str] = set()
        self._printed: dict[str, str] = {}

    def set(self, name: str, value: str) -> None:
        self.texts[name] = _literal(value)

    def give(self, name: str, text: str) -> None:
        """From the command line, which wins over the file."""
        self.texts[name] = text
        self._given.add(name)
        self._exported.add(name)

    def assign(self, assignment: Assignment) -> None:
        name, operator, text = self.expand(assignment.name), assignment.operator, assignment.text
        if "export" in assignment.modifiers:
            self._exported.add(name)
        if (name in self._given and "override" not in assignment.modifiers) or (
            operator == "?=" and name in self.texts
        ):
            return
        if operator == "!=":
            text = f"$(shell {text})"
        if operator.startswith(":") or operator == "!=":
            self._immediate.add(name)
        elif operator != "+=":
            self._immediate.discard(name)
        if name in self._immediate:
            text = _literal(self.expand(text))
        self.texts[name] = f"{self.texts[name]} {text}" if operator == "+=" and self.texts.get(name) else text
        self.call.trace.budget.spend_text(len(self.texts[name]))

    def enter(self, assignments: list[Assignment]) -> dict[str, str]:
        """Apply a target's own variables. Gives what `leave` puts back."""
        outer = self.texts
        self.call.trace.budget.spend(len(outer) // 64 if assignments else 0)
        self.texts = dict(outer) if assignments else outer
        for assignment in assignments:
            self.assign(assignment)
        return outer

    def leave(self, outer: dict[str, str]) -> None:
        self.texts = outer

    def export(self, names: list[str]) -> None:
        self._exported.update(names)
        self._exports_all |= not names

    def exported(self) -> dict[str, str]:
        names = self.texts.keys() - self.call.env.keys() if self._exports_all else self._exported
        self.call.trace.budget.spend(len(names) // 8)
        return {name: self.value(name) for name in names if name.isidentifier()}

    def value(self, name: str, local: dict[str, str] | None = None) -> str:
        if local and name in local:
            return local[name]
        if name not in self.texts or name in self._expanding:
            return UNKNOWN if self.incomplete or name in self._expanding or UNKNOWN in name else ""
        self._expanding.add(name)
        value = self.expand(self.texts[name], local)
        self._expanding.discard(name)
        return value

    def expand(self, text: str, local: dict[str, str] | None = None) -> str:
        budget = self.call.trace.budget
        pieces, at, size = [], 0, len(text)
        while (dollar := text.find("$", at)) >= 0:
            budget.spend()
            opener = text[dollar + 1 : dollar + 2]
            end = _closing(text, dollar + 1) if opener in ("(", "{") else dollar + 2
            inside = text[dollar + 2 : end - 1] if opener in ("(", "{") else opener
            with budget.nesting:
                value = "$" if opener == "$" else self._reference(inside, local or {})
            pieces += [text[at:dollar], value]
            at, size = end, size + len(value)
            budget.spend_text(len(value))
            budget.check_size(size)
        return "".join(pieces) + text[at:]

    def _reference(self, inside: str, local: dict[str, str]) -> str:
        if function := re.match(r"([a-z-]++)\s++", inside):
            return self._function(function[1], inside[function.end() :], local)
        name, colon, change = self.expand(inside, local).partition(":")
        if not (colon and "=" in change):
            return self.value(name + colon + change, local)
        old, _, new = change.partition("=")
        old, new = (old, new) if "%" in old else (f"%{old}", f"%{new}")
        return substituted(old, new, self.value(name, local))

    def _function(self, name: str, rest: str, local: dict[str, str]) -> str:
        parts = split_outside_brackets(rest, ",")
        if name == "shell":
            return self._output_of(self.expand(rest, local))
        if name == "if":
            test = self.expand(parts[0], local).strip()
            return UNKNOWN if UNKNOWN in test else self.expand("".join(parts[1:2] if test else parts[2:3]), local)
        if name == "foreach" and len(parts) > 2:
            body, words = ",".join(parts[2:]), self.expand(parts[1], local).split()
            self.call.trace.budget.spend_text(len(words) * len(body))
            return " ".join(self.expand(body, local | {parts[0].strip(): word}) for word in words)
        if name == "error":
            raise Unreadable("make stops with an error")
        if name == "eval":
            self.incomplete = True
            return ""
        args = [self.expand(part, local) for part in parts]
        if name == "call":
            return self.value(args[0].strip(), local | {str(at): arg for at, arg in enumerate(args)})
        return apply(name, args, self.call, self.folder)

    def _output_of(self, script: str) -> str:
        if script not in self._printed:
            shell = self.call.run_recipe(self.call.script, script, self.folder, {}, shown=False)
            self._printed[script] = " ".join(shell.output.text().split())
        return self._printed[script]


def _closing(text: str, opener: int) -> int:
    """The position after the bracket that closes the one at `opener`."""
    pair, depth = "()" if text[opener] == "(" else "{}", 0
    for found in _BRACKETS.finditer(text, opener):
        if found[0] in pair:
            depth += 1 if found[0] == pair[0] else -1
            if not depth:
                return found.end()
    return len(text)
