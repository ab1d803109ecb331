"""`find` and `fd`: what they would select, and what they would do to it."""

from __future__ import annotations

import os
import re

from unity_shell import models, paths, posix_patterns
from unity_shell.arguments import Arguments
from unity_shell.call import program_name
from unity_shell.globbing import matches
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.process import Process
from unity_shell.programs.search import Found, search
from unity_shell.repetition import rounds

_RUNNING = ("-exec", "-execdir", "-ok", "-okdir")
_PATH_PRINTERS = ("dirname", "realpath", "echo")
_PRINTING = ("-print", "-print0")
_WITHOUT_VALUE = (
    *_PRINTING,
    *("-delete", "-depth", "-d", "-prune", "-empty", "-ls", "-quit", "-true", "-false", "-xdev", "-mount", "-follow"),
    *("-readable", "-writable", "-executable", "-nouser", "-nogroup", "-daystart", "-noleaf", "-ignore_readdir_race"),
)
_SETTINGS = ("-maxdepth", "-mindepth", "-depth", "-d", "-xdev", "-mount", "-follow", "-regextype", "-daystart")


class Expression:
    """An operator (and, or, not) with its operands, or a test or an action with its values."""

    def __init__(self, name: str, operands: list[Expression] | None = None, values: list[str] | None = None) -> None:
        self.name = name
        self.operands = operands or []
        self.values = values or []

    def required_names(self) -> list[str]:
        """Patterns of which one matches each file that passes; none if any name may."""
        if self.name in ("-name", "-iname"):
            return self.values if is_known(self.values[0]) else []
        each = [operand.required_names() for operand in self.operands]
        if self.name == "or" and all(each):
            return [name for names in each for name in names]
        return next(filter(None, each), []) if self.name == "and" else []

    def names_before(self, action: Expression) -> list[str]:
        """The same, for the files that get as far as the action."""
        for at, operand in enumerate(self.operands):
            if operand is action and self.name == "and":
                return Expression("and", self.operands[:at]).required_names()
            if names := operand.names_before(action):
                return names
        return []


class Query:
    def __init__(self, call: Process) -> None:
        self.call = call
        self.words = call.args[::-1]
        while self.words and (self.words[-1] in ("-H", "-L", "-P", "-E", "-x", "-s") or self.words[-1][:2] == "-O"):
            self.words.pop()
        self.starts = []
        while self.words and not self.words[-1].startswith("-") and self.words[-1] not in ("(", "!"):
            self.starts.append(self.words.pop())
        self.depths = {"-mindepth": 0, "-maxdepth": 99}
        self.actions: list[Expression] = []
        self.expression = self._either()
        if not self.actions:
            self.actions.append(Expression("-print"))
            self.expression = Expression("and", [self.expression, self.actions[0]])

    def _either(self) -> Expression:
        choices = [Expression("and")]
        with self.call.trace.budget.nesting:
            while self.words and (word := self.words.pop()) != ")":
                if word in ("-o", "-or", ","):
                    choices.append(Expression("and"))
                elif word not in ("-a", "-and"):
                    choices[-1].operands.append(self._term(word))
        return Expression("or", choices)

    def _term(self, word: str) -> Expression:
        if word == "(":
            return self._either()
        if word in ("!", "-not") and self.words:
            return Expression("not", [self._term(self.words.pop())])
        values: list[str] = []
        if word in _RUNNING:
            while self.words and (value := self.words.pop()) != ";" and (value != "+" or values[-1:] != ["{}"]):
                values.append(value)
        elif word.startswith("-") and word not in _WITHOUT_VALUE:
            values = [self.words.pop() if self.words else ""]
        if word in self.depths and values[0].isdecimal():
            self.depths[word] = int(values[0][:4])
        term = Expression(word, values=values)
        if word in (*_RUNNING, *_PRINTING, "-delete", "-printf", "-ls"):
            self.actions.append(term)
        return term

    def reaching(self, action: Expression) -> list[str]:
        """The paths for which the action would be carried out."""

        def selects(entry: Found) -> bool:
            reached: list[Expression] = []
            # Files lie at any depth, so the made-up one is deep enough for any -mindepth.
            if entry.depth >= self.depths["-mindepth"] or not entry.real:
                _holds(self.expression, entry, reached)
            # -delete leaves a start folder that still holds anything.
            spared = action.name == "-delete" and (entry.depth, entry.kind) == (0, "d")
            return not spared and any(term is action for term in reached)

        names, depth = self.expression.names_before(action), self.depths["-maxdepth"]
        starts = filter(None, self.starts or ["."])
        return [path for start in starts for path in search(self.call, start, selects, depth, names)]


def _holds(expression: Expression, entry: Found, reached: list[Expression]) -> bool | None:
    """None when it may go either way."""
    operator, operands, values = expression.name, expression.operands, expression.values
    if operator == "not":
        holds = _holds(operands[0], entry, reached)
        return None if holds is None else not holds
    if operator in ("and", "or"):
        decisive, sure = operator == "or", True
        for operand in operands:
            result = _holds(operand, entry, reached)
            if result is decisive:
                return decisive
            sure = sure and result is not None
        return not decisive if sure else None
    reached.append(expression)
    entry.pruned = entry.pruned or operator == "-prune"
    return _tested(operator, values[0] if values else "", entry)


def _tested(test: str, value: str, entry: Found) -> bool | None:
    if UNKNOWN in value:
        return None if value.strip("*") == UNKNOWN else False
    if test in ("-name", "-path", "-wholename", "-iname", "-ipath", "-iwholename"):
        text = entry.name if test.endswith("name") and "whole" not in test else entry.path
        return matches(text.casefold(), value.casefold()) if test.startswith("-i") else matches(text, value)
    if test in ("-regex", "-iregex"):
        whole = posix_patterns.translated(value, extended=False) if "\\(" in value else value
        return bool(
            posix_patterns.finds(f"^(?:{whole})$", entry.path.replace(SOME, "\x01"), fold_case=test == "-iregex")
        )
    if test in ("-type", "-xtype"):
        return entry.kind in value.split(",") and (test, value) != ("-xtype", "l")
    if test in ("-empty", "-size", "-lname", "-samefile", "-inum", "-false", "-executable", "-perm"):
        # These pick out a few odd files, never a whole folder, unless they are turned around.
        return test == "-size" and value.startswith("-") and value.lstrip("-") not in ("1", "1c")
    if test in _RUNNING:
        return False if value in ("grep", "test", "[") and not entry.real else None
    return True if test in (*_SETTINGS, *_PRINTING, "-prune", "-true", "-delete") else None


def find(call: Process) -> None:
    if "-fprint" in call.args[:-1]:
        call.write(call.args[call.args.index("-fprint") + 1])
    if "-delete" not in call.args and not any(word in call.args for word in _RUNNING):
        return
    query = Query(call)
    for action in query.actions:
        name, command = action.name, action.values
        if name == "-delete":
            for path in query.reaching(action):
                call.delete(path)
        elif name in _RUNNING and command:
            modelled = models.may_change_files(program_name(command[0])) or command[0] in _PATH_PRINTERS
            _run_each(call, command, query.reaching(action) if modelled else [UNKNOWN], in_its_folder="dir" in name)


def _run_each(call: Process, command: list[str], found: list[str], *, in_its_folder: bool = False) -> None:
    for path in rounds(call.trace, found):
        name = f"./{paths.name_of(path)}" if in_its_folder else path
        folder = call.folder(os.path.dirname(path.rstrip("/")) or ".") if in_its_folder else call.cwd
        call.run_in(folder, [word.replace("{}", name) for word in command])


def found(call: Process) -> str:
    query = Query(call)
    printed = []
    for action in query.actions:
        name, values = action.name, action.values
        template = "%p\\n" if name in _PRINTING else UNKNOWN
        if name == "-printf":
            template = values[0]
        for path in query.reaching(action) if name != "-delete" else []:
            folder, _, file = path.rpartition("/")
            parts = {"p": path, "h": path if file == SOME else folder, "f": file, "P": path.partition("/")[2]}
            printed.append(_formatted(template, parts))
    return "".join(printed)


def _formatted(template: str, parts: dict[str, str]) -> str:
    lines = template.replace("\\0", "\n").replace("\\n", "\n")
    return re.sub(r"%(T?.)", lambda directive: parts.get(directive[1], SOME), lines)


def _fd_query(call: Process) -> tuple[list[str], list[str]]:
    """Its own arguments, and the command that it runs."""
    running = ("-x", "-X", "--exec", "--exec-batch")
    split = next((at for at, arg in enumerate(call.args) if arg in running), len(call.args))
    return call.args[:split], [arg for arg in call.args[split + 1 :] if arg != ";"]


def _fd_search(call: Process) -> list[str]:
    valued = "-e -t -d -E -S --extension --type --max-depth --exclude --size --changed-within --changed-before"
    arguments = Arguments(_fd_query(call)[0], valued)
    pattern, *starts = arguments.operands or ["."]
    kinds = [kind[0] for kind in arguments.values("-t", "--type") if kind]
    narrowed = arguments.has("-e", "--extension", "-S", "--size")
    everything = pattern in ("", ".", ".*", "*", "^") and not narrowed

    def selects(entry: Found) -> bool:
        hidden = "/." in entry.path[len(entry.path.split("/")[0]) :] and not arguments.has("-H", "-u", "--hidden")
        named = (
            matches(entry.name, pattern)
            if arguments.has("-g", "--glob")
            else bool(posix_patterns.finds(pattern, entry.name))
        )
        return (
            bool(entry.depth)
            and not hidden
            and entry.kind in (kinds or "fdl")
            and (everything or (named and not narrowed))
        )

    names = [f"*.{extension.lstrip('.')}" for extension in arguments.values("-e", "--extension")]
    return [path for start in starts or ["."] for path in search(call, start, selects, names=names)]


def fd(call: Process) -> None:
    if command := _fd_query(call)[1]:
        placed = any("{" in word for word in command)
        command = [re.sub(r"\{[/.]+\}", SOME, word) for word in command]
        _run_each(call, command if placed else [*command, "{}"], _fd_search(call))


def fd_found(call: Process) -> str:
    return "".join(f"{path}\n" for path in _fd_search(call))
