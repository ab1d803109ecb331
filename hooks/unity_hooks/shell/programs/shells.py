"""Shells and interpreters: finding the script that each would run."""

from __future__ import annotations

from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.marks import UNKNOWN
from unity_hooks.shell.process import Process

_BY_EXTENSION = {"ps1": ["pwsh", "-File"], "bat": ["cmd", "/c"], "cmd": ["cmd", "/c"]}


def written_text(call: Process, path: str) -> str:
    """A script that this same command wrote or pipes in. One that was there before is the project's own business."""
    known = path in ("-", "/dev/stdin") or call.resolve(path) in call.trace.disk.files
    return call.read(path) if known else UNKNOWN


def _follow(call: Process, script: str, language: str, args: list[str]) -> None:
    if script.strip() != UNKNOWN:
        call.run_script(script, language, args)


def written_script(call: Process) -> None:
    first_line = written_text(call, call.executable).partition("\n")[0]
    interpreter = first_line[2:].split() if first_line.startswith("#!") else None
    interpreter = interpreter or _BY_EXTENSION.get(call.executable.rpartition(".")[2].lower(), ["sh"])
    call.run([*interpreter, call.executable, *call.args])


def posix(call: Process) -> None:
    args = ["-" + arg[1:] if arg in ("+o", "+O", "+e", "+x") else arg for arg in call.args]
    arguments = Arguments(args, "-o -O --rcfile --init-file", in_order=True)
    operands = arguments.operands
    if arguments.has("-n", "--version", "--help"):
        return
    if arguments.has("-c"):
        script, args = "".join(operands[:1]), operands[1:]
    elif operands and not arguments.has("-s"):
        script, args = written_text(call, operands[0]), operands
    else:
        script, args = call.read_input(), [call.name, *operands]
        call.input = None  # The shell has used it up.
    options = [f"set {name} {value};" for name, value in arguments.options if name in ("-e", "-u", "-f", "-o")]
    options += [f"shopt -s {value};" for value in arguments.values("-O")]
    if script.strip() != UNKNOWN:
        call.run_script("".join(options) + script, "bash", args)


def make(call: Process) -> None:
    """The recipes of the named targets, or of the first, in a makefile that this command wrote."""
    arguments = Arguments(call.args, "-f -C --file")
    call.may_change_anything()
    goals = [goal for goal in arguments.operands if "=" not in goal and not goal.isdigit()]
    if arguments.has("-n", "--dry-run", "-C"):
        return
    text = written_text(call, arguments.value("-f", "--file") or "Makefile")
    targets: list[str] = []
    for line in text.replace("\\\n", " ").splitlines():
        if not line.startswith("\t"):
            targets = line.partition(":")[0].split() if ":" in line and line[0] not in ".#" else []
            goals = goals or targets
        elif set(targets) & set(goals) and "$" not in line:
            call.run(["sh", "-c", line.lstrip("\t@-")])


def powershell(call: Process) -> None:
    args = list(call.args)
    while args and args[0].startswith(("-", "/")) and args[0] != "-" and not args[0].lower().endswith(".ps1"):
        option = args.pop(0).lower().lstrip("-/")
        if "command".startswith(option) or "file".startswith(option):
            break
        if args and (option == "ec" or "encodedcommand".startswith(option)):
            from unity_hooks.shell.programs.filters import decode_base64

            args = [decode_base64(args[0], "utf-16-le")]
        elif args and option.startswith(("ex", "ep", "w", "o", "in", "v", "conf")):
            value = args.pop(0)
            if option.startswith(("wo", "wd")):
                call.cwd = call.folder(value)
    if not args or args[0] == "-" or args[0].lower().endswith(".ps1"):
        _follow(call, written_text(call, args[0] if args else "-"), "powershell", args)
    else:
        _follow(call, " ".join(args), "powershell", [])


def cmd(call: Process) -> None:
    # Git Bash needs the slash doubled.
    switches = [arg.lower().replace("//", "/") for arg in call.args]
    start = next((at for at, switch in enumerate(switches) if switch in ("/c", "/k")), None)
    if start is None:
        return _follow(call, call.read_input(), "cmd", [])
    words = call.args[start + 1 :]
    if words and call.resolve(words[0]) in call.trace.disk.files:
        return _follow(call, written_text(call, words[0]), "cmd", words)
    words = [word[1:] if word.startswith("//") and len(word) == 3 else word for word in words]
    line = words[0] if len(words) == 1 else " ".join(f'"{word}"' if " " in word else word for word in words)
    return _follow(call, line, "cmd", [])


def python(call: Process) -> None:
    args = call.args
    while args and args[0].startswith("-") and args[0] != "-":
        # What follows the value of -c or -m is the script's, so take one option at a time.
        length = 2 if args[0][-1] in "cmWX" and len(args[0]) <= 3 else 1
        option, args = Arguments(args[:length], "-c -m -W -X"), args[length:]
        if script := option.value("-c"):
            return _python(call, script, ["-c", *args])
        if module := option.value("-m"):
            return call.run([module, *args]) if module in ("pip", "pipx", "uv") else None
    return _python(call, written_text(call, args[0] if args else "-"), args)


def _python(call: Process, script: str, args: list[str]) -> None:
    # Reading Python needs its parser, which most scripts are not worth loading.
    call.may_change_anything()
    telling = ("rm", "remove", "unlink", "system", "subprocess", "open", "write", "move", "rename", "trash", "exec")
    if any(word in script for word in telling):
        call.run_script(script, "python", args)
        call.output.add(UNKNOWN)


def javascript(call: Process) -> None:
    """Node, and the languages whose plain one-liners read enough like it."""
    line_editor = call.name in ("perl", "ruby")
    args = call.args if line_editor else ["-e" if arg in ("-p", "--print", "-pe", "eval") else arg for arg in call.args]
    arguments = Arguments(
        args,
        "-e -E -r -I -M --eval --require --import --input-type",
        in_order=True,
        attached="-i" if line_editor else "",
    )
    operands = arguments.operands
    scripts = arguments.values("-r") if call.name == "php" else arguments.values("-e", "-E", "--eval")
    call.may_change_anything()
    if line_editor and arguments.has("-i"):
        from unity_hooks.shell.programs.editing import perl_in_place

        by_line = call.name == "perl" and {name for name, _ in arguments.options} <= {"-p", "-i", "-e", "-w", "-l"}
        perl_in_place(call, ";".join(scripts), operands, by_line=by_line and arguments.has("-p"))
    script = "\n".join(scripts) or written_text(call, operands[0] if operands else "-")
    _follow(call, script, "javascript", [call.name, *operands])
    call.output.add(UNKNOWN)
