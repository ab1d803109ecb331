"""What a unified diff does to each of its files."""

import re

from unity_shell.arguments import Arguments
from unity_shell.limits import MAX_CHARACTERS
from unity_shell.process import Process
from unity_shell.stream import Stream

_HEADER = r"(?m)^--- ([^\t\r\n]++).*\n\+\+\+ ([^\t\r\n]++).*\n(?=@@)"


def patch(call: Process) -> None:
    arguments = Arguments(call.args, "-p -i -d -o -F -r -B -z --strip --input --directory --output")
    if arguments.has("--dry-run", "--help", "--version", "-C"):
        return
    call.may_change_anything()
    place = arguments.value("-d", "--directory")
    if not (arguments.operands or arguments.has("-R", "--reverse", "-o", "--output")):
        diff = call.read(arguments.value("-i", "--input") or "-", MAX_CHARACTERS)
        apply(call, diff, call.folder(place) if place else call.cwd, arguments.value("-p", "--strip") or "999")
    elif arguments.operands and not arguments.has("-o", "--output"):
        call.write(arguments.operands[0], kind="edit")


def apply(call: Process, diff: str, folder: str | None, strip: str) -> None:
    """`strip` is how many leading folders of each name are dropped. An edit's content is the lines that it adds."""
    call.trace.budget.spend_text(len(diff))
    _, *pieces = re.split(_HEADER, diff)
    for old, new, hunks in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        names = (old if new == "/dev/null" else new).strip('"').split("/")
        name = "/".join(names[int(strip[:3]) :] or names[-1:]) if strip.isdecimal() else ""
        path = call.trace.disk.resolve(name, folder)
        added = Stream(call.trace.budget, "".join(re.findall(r"(?m)^\+(.*\n)", hunks)))
        if name and new == "/dev/null":
            call.delete(path, recursive=False)
        elif name:
            call.write(path, added, "overwrite" if old == "/dev/null" else "edit")
