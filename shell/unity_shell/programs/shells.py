"""Shells and interpreters: finding the script that each would run."""

from unity_shell import paths
from unity_shell.arguments import Arguments
from unity_shell.marks import UNKNOWN
from unity_shell.process import Process
from unity_shell.programs.scripts import follow_file, follow_text, written_text

_MODELLED_MODULES = ("pip", "pipx", "uv", "poetry", "pdm", "hatch", "pipenv", "send2trash", "dotenv")
_INPUT = ("-", "/dev/stdin")
_NODE_OPTIONS = (
    "-P -O -C --loader --experimental-loader --env-file --env-file-if-exists --tsconfig --project --compiler-options"
    " --conditions --config --watch-path --exec --ext"
)
_RUNS_NO_FILE = ("-c", "--check", "-l", "--test", "--version")
# Reading Python needs its parser, which most scripts are not worth loading.
_TELLING = (
    "rm",
    "remove",
    "unlink",
    "system",
    "subprocess",
    "open",
    "write",
    "move",
    "rename",
    "trash",
    "exec",
    "copy",
)


def posix(call: Process) -> None:
    args = ["-" + arg[1:] if arg in ("+o", "+O", "+e", "+x") else arg for arg in call.args]
    arguments = Arguments(args, "-o -O --rcfile --init-file", in_order=True)
    operands, language = arguments.operands, "zsh" if call.name == "zsh" else "bash"
    if arguments.has("-n", "--version", "--help"):
        return
    options = [f"set {name} {value};" for name, value in arguments.options if name in ("-e", "-u", "-f", "-o")]
    prelude = "".join(options + [f"shopt -s {value};" for value in arguments.values("-O")])
    if arguments.has("-c", "--command", "--commands"):
        follow_text(call, arguments.operand(0), language, operands[1:], prelude)
    elif operands and operands[0] != "-" and not arguments.has("-s"):
        follow_file(call, operands[0], language, operands, prelude)
    else:
        script, call.input = call.read_input(), None  # The shell has used it up.
        follow_text(call, script, language, [call.name, *operands], prelude)


def powershell(call: Process) -> None:
    args = list(call.args)
    while args and args[0].startswith(("-", "/")) and args[0] != "-" and not args[0].lower().endswith(".ps1"):
        option = args.pop(0).lower().lstrip("-/")
        if "command".startswith(option) or "file".startswith(option):
            break
        if args and (option == "ec" or "encodedcommand".startswith(option)):
            from unity_shell.programs.filters import decode_base64

            args = [decode_base64(args[0], "utf-16-le")]
        elif args and option.startswith(("ex", "ep", "w", "o", "in", "v", "conf")):
            value = args.pop(0)
            if option.startswith(("wo", "wd")):
                call.cwd = call.folder(value)
    if not args or args[0] == "-" or args[0].lower().endswith(".ps1"):
        follow_file(call, args[0] if args else "-", "powershell", args)
    else:
        follow_text(call, " ".join(args), "powershell", [])


def cmd(call: Process) -> None:
    # Git Bash needs the slash doubled.
    switches = [arg.lower().replace("//", "/") for arg in call.args]
    start = next((at for at, switch in enumerate(switches) if switch in ("/c", "/k")), None)
    if start is None:
        return follow_text(call, call.read_input(), "cmd", [])
    words = call.args[start + 1 :]
    if words and words[0].lower().endswith((".bat", ".cmd")) and call.trace.disk.is_file(call.resolve(words[0])):
        return follow_file(call, words[0], "cmd", words)
    words = [word[1:] if word.startswith("//") and len(word) == 3 else word for word in words]
    line = " ".join(f'"{word}"' if " " in word and '"' not in word and len(words) > 1 else word for word in words)
    return follow_text(call, line, "cmd", [])


def python(call: Process) -> None:
    call.may_change_anything()
    args = call.args
    while args and args[0].startswith("-") and args[0] != "-":
        # What follows the value of -c or -m is the script's, so take one option at a time.
        length = 2 if args[0][-1] in "cmWX" and len(args[0]) <= 3 else 1
        option, args = Arguments(args[:length], "-c -m -W -X"), args[length:]
        if script := option.value("-c"):
            return _python(call, script, ["-c", *args])
        if module := option.value("-m"):
            return _module(call, module, args)
    if not args or args[0] in _INPUT:
        return _python(call, call.read_input(), args)
    call.run_unmodelled(args)
    return _file(call, args[0], "python", args[1:])


def _module(call: Process, module: str, args: list[str]) -> None:
    if module in _MODELLED_MODULES:
        return call.run([module, *args])
    call.run_unmodelled([module, *args])
    name = module.replace(".", "/")
    for path in (f"{name}.py", f"{name}/__main__.py", f"src/{name}.py", f"src/{name}/__main__.py"):
        if call.trace.disk.is_file(call.resolve(path)):
            return _file(call, path, "python", args)
    return None


def _file(call: Process, path: str, language: str, args: list[str]) -> None:
    from unity_shell.programs import code_files

    code_files.run(call, path, language, args)
    if (name := paths.name_of(path)) in ("manage.py", "rails", "rake"):
        from unity_shell.programs import frameworks

        frameworks.follow(call, name, args)


def _python(call: Process, script: str, args: list[str]) -> None:
    if any(word in script for word in _TELLING):
        call.run_script(script, "python", args)
        call.output.add(UNKNOWN)


def javascript(call: Process) -> None:
    """Node, and the languages whose plain one-liners read enough like it."""
    line_editor = call.name in ("perl", "ruby")
    args = call.args if line_editor else ["-e" if arg in ("-p", "--print", "-pe", "eval") else arg for arg in call.args]
    valued = "-e -E -r -I -M --eval --require --import --input-type --run" + (" -d" if call.name == "php" else "")
    language = call.name.rstrip("0123456789.")
    if language not in ("perl", "ruby", "php"):
        language, valued = "javascript", f"{valued} {_NODE_OPTIONS}"
    arguments = Arguments(args, valued, in_order=True, attached="-i" if line_editor else "")
    operands = arguments.operands
    scripts = arguments.values("-r") if call.name == "php" else arguments.values("-e", "-E", "--eval")
    call.may_change_anything()
    if line_editor and arguments.has("-i"):
        from unity_shell.programs.editing import perl_in_place

        by_line = call.name == "perl" and {name for name, _ in arguments.options} <= {"-p", "-i", "-e", "-w", "-l"}
        perl_in_place(call, ";".join(scripts), operands, by_line=by_line and arguments.has("-p"))
    if name := arguments.value("--run"):
        return call.run(["npm", "run", "--ignore-scripts", name, "--", *operands])
    if operands and not scripts:
        _run_tool(call, operands)
    if operands and not scripts and operands[0] not in _INPUT and language != "perl":
        words = operands[1:] if operands[0] in ("run", "watch") and call.name in ("deno", "tsx") else operands
        words = Arguments(words, _NODE_OPTIONS, in_order=True).operands
        if words and not arguments.has(*_RUNS_NO_FILE):
            _file(call, words[0], language, words[1:])
    else:
        script = "\n".join(scripts) or written_text(call, operands[0] if operands else "-")
        follow_text(call, script, "javascript", [call.name, *operands])
    return call.output.add(UNKNOWN)


def other(call: Process) -> None:
    """Of these languages, only a command that is handed to a shell as plain text is followed."""
    from unity_shell.programs.filters import run_embedded_commands

    for script in Arguments(call.args, "-e").values("-e"):
        run_embedded_commands(call, script)


def _run_tool(call: Process, words: list[str]) -> None:
    """An interpreter's file is the real program, as in `php artisan` or `node node_modules/x/cli.js`."""
    if call.name == "deno" and words[0] == "task":
        return call.run(["npm", "run", "--ignore-scripts", *words[1:2], "--", *words[2:]])
    if call.name == "deno":
        words = Arguments(words[1:], in_order=True).operands if words[0] in ("run", "x") else []
    if not words:
        return None
    _, installed, inside = words[0].replace("\\", "/").rpartition("node_modules/")
    name = words[0].removeprefix("npm:")
    if installed:
        package, *below = inside.split("/")
        name = below[0] if package.startswith((".", "@")) and below else package
    return call.run_unmodelled([paths.name_of(name).partition("@")[0] or name, *words[1:]])
