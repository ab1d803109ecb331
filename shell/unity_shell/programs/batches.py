"""Programs that run another for each item of their input."""

import re

from unity_shell import models, paths
from unity_shell.arguments import Arguments
from unity_shell.call import program_name
from unity_shell.marks import UNKNOWN, quoted
from unity_shell.process import Process
from unity_shell.repetition import rounds

_XARGS = "-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-procs --max-chars --process-slot-var"
_PARALLEL = (
    "-a -C -d -E -I -j -L -n -N -P -S --arg-file --colsep --delimiter --delay --jobs --joblog --timeout --results"
    " --halt --retries --tmpdir --workdir --wd --load --memfree --max-args --max-procs --tagstring --header --env"
    " --sshlogin --sshloginfile --basefile --nice --block"
)


def xargs(call: Process) -> None:
    arguments = Arguments(
        call.args, _XARGS, in_order=True, attached="-i -l -e", shortened=f"{_XARGS} --replace --null --no-run-if-empty"
    )
    command = arguments.operands or ["echo"]
    placeholder = arguments.value("-I", "-J", "-i", "--replace") or ("{}" if arguments.has("-i", "--replace") else "")
    name = program_name(command[0])
    if not (models.is_modelled(name) or "/" in command[0]) or name in ("grep", "wc", "cat", "rg", "head", "tail"):
        return _run(
            call, [word.replace(placeholder, UNKNOWN) for word in command] if placeholder else [*command, UNKNOWN]
        )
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
    arguments = Arguments(call.args, _PARALLEL, in_order=True)
    words = arguments.operands
    if arguments.has("--dry-run", "--dryrun"):
        return
    split = next((at for at, word in enumerate(words) if word.startswith(":::")), len(words))
    template = " ".join(words[:split]).replace(arguments.value("-I") or "{}", "{}")
    items = [word for word in words[split:] if not word.startswith(":::")]
    if not items or words[split] == "::::":
        files = items or arguments.values("-a", "--arg-file") or ["-"]
        items = [line for path in files for line in call.read(path).splitlines()]
    for item in rounds(call.trace, items):
        script = template if "{" in template else f"{template} {{}}"
        script = (
            script.replace("{1}", "{}")
            .replace("{/}", paths.name_of(item))
            .replace("{}", quoted(item) if template else item)
        )
        _run(call, ["sh", "-c", script])


def zargs(call: Process) -> None:
    """`zargs -- ITEM... -- COMMAND...`"""
    marks = [at for at, arg in enumerate(call.args) if arg == "--"]
    if len(marks) > 1:
        _run(call, call.args[marks[1] + 1 :] + call.args[marks[0] + 1 : marks[1]] or ["echo"])
