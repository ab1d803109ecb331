"""Programs that run another for each item of their input."""

from __future__ import annotations

import re

from unity_hooks.shell import models, paths
from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.call import program_name
from unity_hooks.shell.marks import UNKNOWN
from unity_hooks.shell.process import Process
from unity_hooks.shell.repetition import rounds

_XARGS_OPTIONS = "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-lines"


def xargs(call: Process) -> None:
    arguments = Arguments(call.args, _XARGS_OPTIONS, in_order=True)
    command = arguments.operands or ["echo"]
    placeholder = arguments.value("-I", "-J") or ("{}" if arguments.has("-i", "--replace") else "")
    name = program_name(command[0])
    if not models.is_modelled(name) or name in ("grep", "wc", "cat"):
        return _run(call, [*command, UNKNOWN])
    text = call.read(arguments.value("-a", "--arg-file") or "-")
    delimiter = arguments.value("-d", "--delimiter")
    if delimiter and not delimiter.startswith("\\"):
        items = text.rstrip("\n").split(delimiter)
    elif placeholder or delimiter or arguments.has("-0", "--null"):
        items = [line for line in re.split("[\n\0]", text) if line]
    else:
        items = [item.strip("'\"") for item in re.findall(r"""'[^'\n]*'|"[^"\n]*"|\S+""", text)]
    if placeholder or arguments.value("-n", "-L", "--max-args") == "1":
        for item in rounds(call.trace, items):
            _run(call, [word.replace(placeholder, item) for word in command] if placeholder else [*command, item])
    elif items or not arguments.has("-r", "--no-run-if-empty"):
        _run(call, command + items)
    return None


def _run(call: Process, argv: list[str]) -> None:
    call.trace.budget.spend_text(sum(map(len, argv)))
    child = call.child(argv, call.cwd)
    child.input = None
    child.start()


def parallel(call: Process) -> None:
    words = Arguments(call.args, "-j -n -N -P -S --jobs --joblog --timeout", in_order=True).operands
    split = words.index(":::") if ":::" in words else len(words)
    template = " ".join(words[:split])
    items = [word for word in words[split:] if word != ":::"] or call.read_input().splitlines()
    for item in rounds(call.trace, items):
        script = template if "{" in template else f"{template} {{}}"
        script = script.replace("{/}", paths.name_of(item)).replace("{}", _quoted(item) if template else item)
        _run(call, ["sh", "-c", script])


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"
