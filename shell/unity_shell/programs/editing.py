"""Programs that edit a stream, or files in place."""

import re

from unity_shell.arguments import Arguments
from unity_shell.effects import DatabaseWrite
from unity_shell.marks import UNKNOWN
from unity_shell.process import Process
from unity_shell.programs.reading import pass_on

_SED_LONG = "--in-place --expression --file --regexp-extended --quiet --silent --null-data --line-length"
_SQL_QUERIES = ("select", "explain", ".schema", ".tables", ".dump", ".mode", ".head", ".index", ".width", "pragma")


class Sed:
    def __init__(self, call: Process) -> None:
        self.call = call
        self.arguments = Arguments(call.args, "-e -f -l --expression --file", attached="-i -I", shortened=_SED_LONG)
        self.in_place = self.arguments.has("-i", "-I", "--in-place")
        self.files = list(self.arguments.operands)
        first = self.arguments.operand(0)
        is_suffix = first.startswith(".") and first[1:].isalpha() and not call.trace.disk.exists(call.resolve(first))
        if self.in_place and self.files and (is_suffix or not first):
            del self.files[0]  # BSD's sed takes the backup's suffix as a word of its own.
        scripts = self.arguments.values("-e", "--expression")
        if self.arguments.has("-f", "--file"):
            scripts = [UNKNOWN]
        self.script = "\n".join(scripts) if scripts or not self.files else self.files.pop(0)

    def applied_to(self, text: str) -> str | None:
        from unity_shell.programs.sed import edited

        has = self.arguments.has
        if has("-z", "--null-data"):
            return None
        dialect = "extended" if has("-E", "-r", "--regexp-extended") else "basic"
        quiet = has("-n", "--quiet", "--silent")
        return edited(self.script, text, self.call.trace.budget, dialect=dialect, quiet=quiet)


def sed(call: Process) -> None:
    command = Sed(call)
    # The `w` command and flag write a file, and may look just like text in a pattern.
    may_write = "w" in command.script.lower() and re.search(r"\b[gpiImMe\d]*+[wW][\s/]", command.script)
    if may_write or command.arguments.has("-f", "--file"):
        call.may_change_anything()
    if command.in_place:
        for path in command.files:
            call.edit(path, command.applied_to)
    else:
        pass_on(call, command.files)


def sed_output(call: Process) -> str | None:
    from unity_shell.programs.filters import joined_input

    command = Sed(call)
    return "" if command.in_place else command.applied_to(joined_input(call, command.files))


def perl_in_place(call: Process, script: str, files: list[str], *, by_line: bool) -> None:
    def applied_to(text: str) -> str | None:
        from unity_shell.programs.sed import edited

        return edited(script, text, call.trace.budget, dialect="perl") if by_line else None

    for path in files:
        call.edit(path, applied_to)


def sd(call: Process) -> None:
    arguments = Arguments(call.args, "-f -n --flags --max-replacements")
    for path in [] if arguments.has("-p", "--preview") else arguments.operands[2:]:
        call.write(path, kind="edit")


def awk(call: Process) -> None:
    arguments = Arguments(call.args, "-F -v -f -i -W -e --source --file --assign --field-separator")
    scripts = arguments.values("-e", "--source") + [call.read(path) for path in arguments.values("-f", "--file")]
    files = [word for word in arguments.operands[0 if scripts else 1 :] if "=" not in word]
    script = "\n".join(scripts) or arguments.operand(0)
    if arguments.value("-i") == "inplace":
        for path in files:
            call.write(path, kind="edit")
    else:
        pass_on(call, files)
    printing = script.partition("print")[2]
    if UNKNOWN in script or "system" in script or "getline" in script or ">" in printing or "|" in printing:
        from unity_shell.programs.filters import run_embedded_commands

        call.may_change_anything()
        run_embedded_commands(call, script)


def sqlite(call: Process) -> None:
    valued = ("-cmd", "-init", "-separator", "-newline", "-nullvalue", "-c", "-s")
    pairs = zip(["", *call.args], call.args, strict=False)
    database, *scripts = [arg for before, arg in pairs if not arg.startswith("-") and before not in valued] or [""]
    if database in ("", ":memory:") or {"-readonly", "--readonly", "-version", "--version"} & set(call.args):
        return
    scripts += [arg for before, arg in zip(call.args, call.args[1:], strict=False) if before in ("-cmd", "-c", "-s")]
    text = ";".join(scripts or [call.read_input()]).lower().replace("\n.", ";.")
    statements = [part.strip() for part in text.split(";") if part.strip()]
    if "-init" in call.args or UNKNOWN in text or not all(map(_is_query, statements)):
        if any(statement.startswith((".", UNKNOWN)) for statement in statements):
            call.may_change_anything()
        call.record(DatabaseWrite(call.resolve(database.removeprefix("file:").partition("?")[0])))


def _is_query(statement: str) -> bool:
    if statement.startswith("."):
        return statement.startswith(_SQL_QUERIES) and all(map(_is_query, statement.splitlines()[1:]))
    return statement.startswith(_SQL_QUERIES) and not (statement.startswith("pragma") and "=" in statement)
