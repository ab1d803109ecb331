"""What the small programs that paths are made with would print. None is for output that cannot be known."""

import os
import re
from collections.abc import Iterable

from unity_shell import paths
from unity_shell.arguments import Arguments
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.process import Process

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "e": "\x1b", "\\": "\\", "'": "'", '"': '"'}


def unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = found[1]
        if code[0] in "01234567":
            return chr(int(code, 8))
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPES.get(code, found[0])

    return re.sub(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|.)", character, text)


def lines(items: Iterable[str]) -> str:
    return "".join(f"{item}\n" for item in items)


def echo(call: Process) -> str:
    count = next((at for at, arg in enumerate(call.args) if arg[:1] != "-" or arg[1:].strip("neE")), len(call.args))
    flags, text = "".join(call.args[:count]), " ".join(call.args[count:])
    return (unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def printf(call: Process) -> str:
    args = call.args[1:] if call.args[:1] == ["--"] else call.args
    template, *values = args or [""]
    pieces = re.split(r"(%[-+ #0-9.]*+[a-zA-Z%])", template)
    pending = values[::-1]
    printed: list[str] = []
    while not printed or (pending and len(pending) < len(values)):
        call.trace.budget.spend_text(len(template))
        for at, piece in enumerate(pieces):
            if at % 2 == 0 or piece == "%%":
                printed.append("%" if at % 2 else unescape(piece))
            else:
                value = pending.pop() if pending else ""
                quoted = re.sub(r"([^\w/.-])", r"\\\1", value) if piece == "%q" else value
                printed.append(unescape(value) if piece == "%b" else quoted)
    return "".join(printed)


def nothing(call: Process) -> str:
    return ""


def name(call: Process) -> str:
    return f"{SOME}\n"


def pwd(call: Process) -> str | None:
    return call.cwd and lines([call.resolve(".") if "-P" in call.args else call.cwd])


def path_part(call: Process) -> str | None:
    operands = Arguments(call.args, "-s").operands or [""]
    if call.name == "basename":
        name = paths.name_of(operands[0]).removesuffix("".join(operands[1:2]))
        return lines([name.replace(UNKNOWN, SOME)])
    folders = [operand.rstrip("/").rpartition("/") for operand in operands]
    if any(UNKNOWN in name or name == SOME for _, _, name in folders):
        return lines(folder + slash + name for folder, slash, name in folders)
    return lines(folder or slash or "." for folder, slash, _ in folders)


def real_path(call: Process) -> str | None:
    arguments = Arguments(call.args)
    if call.name.endswith("path") and call.name != "realpath":
        return lines(arguments.operands)
    return None if arguments.has("--relative-to") else lines(map(call.resolve, arguments.operands))


def mktemp(call: Process) -> str:
    arguments = Arguments(call.args, "-p --suffix")
    template = "".join(arguments.operands[:1])
    folder = arguments.value("-p", "--tmpdir")
    if not folder and (not template or arguments.has("-t", "--tmpdir")):
        folder = call.env.get("TMPDIR") or call.trace.temp
    name = (template or "tmp.").rstrip("X") + SOME
    return lines([paths.join(folder, name) if folder else name])


def which(call: Process) -> str | None:
    """Nothing for a program that this machine lacks. On another, it is taken to be a usual one."""
    disk, names = call.trace.disk, Arguments(call.args).operands
    if not disk.visible or not all(map(is_known, names)):
        return lines(f"/usr/bin/{name}" for name in names) or None
    folders = call.env.get("PATH", "").split(os.pathsep)
    if not all(map(is_known, folders)):
        return None
    places = ([f"{folder}/{name}{ending}" for folder in folders for ending in ("", ".exe")] for name in names)
    found = (next((path for path in each if disk.is_file(call.resolve(path))), "") for each in places)
    return lines(filter(None, found))


def yes(call: Process) -> str:
    return f"{' '.join(call.args) or 'y'}\n" * 2


def printenv(call: Process) -> str | None:
    return lines(call.env.get(name, "") for name in call.args) or None


def ls(call: Process) -> str | None:
    from unity_shell.globbing import matches

    arguments = Arguments(call.args, "-I --ignore")
    if arguments.has("-l", "-R", "-s", "-i"):
        return None
    disk, listed = call.trace.disk, []
    for operand in arguments.operands or ["."]:
        folder = call.resolve(operand)
        if arguments.has("-d") or not disk.is_folder(folder):
            listed.append(operand)
            continue
        names = [name for name in disk.names(folder) if arguments.has("-a", "-A") or not name.startswith(".")]
        ignored = arguments.values("-I", "--ignore")
        listed += [name for name in names if not any(matches(name, pattern) for pattern in ignored)] or [SOME]
    return lines(listed)
