"""The builtins that change the shell. Each gives the states that it may leave."""

from unity_shell import models, paths
from unity_shell.arguments import Arguments
from unity_shell.bash.interpreter import Shell
from unity_shell.bash.state import EITHER, FAILED, LIKELY, SUCCEEDED, UNLIKELY, State
from unity_shell.call import OPAQUE
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.process import Process

MAX_SOURCED = 32 * 1024  # A larger one is a tool such as nvm, and would slow every command that loads it.
_MAKING = ("new", "create", "init", "clone", "degit", "startproject", "venv", "unzip", "cmake")
_SHORT_OPTIONS = {"a": "allexport", "e": "errexit", "f": "noglob", "u": "nounset"}


def change_folder(shell: Shell, call: Process, state: State) -> list[State]:
    arguments = Arguments(call.args)
    stack = state.get("DIRSTACK")
    if len(arguments.operands) > 1 and call.name != "popd":
        return [state.but(status=FAILED)]
    if call.name == "popd" or (call.name == "pushd" and not arguments.operands):
        if not stack:
            return [state.but(status=FAILED)]
        target, stack = stack[0], stack[1:]
    else:
        target = (arguments.operands or state.get("HOME") or [""])[0]
        target = "".join(state.get("OLDPWD")) if target == "-" else target
    if call.name == "pushd":
        stack = (state.cwd or UNKNOWN, *stack)
    written = None if target.startswith(UNKNOWN) else paths.absolute(target, state.cwd)
    cwd = written and (call.folder(written) if arguments.has("-P") or UNKNOWN in written else paths.normalize(written))
    moved = state.moved_to(cwd).assign("DIRSTACK", stack)
    trusted = cwd is None or state.improbable or call.remote or _was_made(call, target)
    if trusted or call.trace.disk.is_folder(call.resolve(cwd or "")):
        return [moved.but(status=LIKELY)]
    # The folder is not there now. An earlier program may make it; if not, the script goes on where it was.
    return [moved.but(status=SUCCEEDED), state.but(status=FAILED)]


def _was_made(call: Process, folder: str) -> bool:
    """Whether a program just before looks as though it makes the folder, as `cargo new NAME` does."""
    if call.script and any(earlier.footprint == OPAQUE and earlier.script for earlier in call.trace.calls[-8:]):
        return True  # A script's author knew what its programs make.
    return any(
        folder.rstrip("/") in earlier.args and any(word.startswith(_MAKING) for word in earlier.argv)
        for earlier in call.trace.calls[-8:]
    )


def leave(shell: Shell, call: Process, state: State) -> list[State]:
    if not {"exit": True, "return": bool(shell.running)}.get(call.name, shell.looping):
        return [state.but(status=UNLIKELY)]  # Out of place, it only prints an error.
    status = LIKELY if call.args == ["0"] else UNLIKELY
    return [state.but(leaving=call.name, status=status if call.args and is_known(call.args[0]) else EITHER)]


def constant(shell: Shell, call: Process, state: State) -> list[State]:
    return [state.but(status=UNLIKELY if call.name == "false" else LIKELY)]


def test(shell: Shell, call: Process, state: State) -> list[State]:
    from unity_shell.bash.conditions import decide, is_sure

    words = call.args[:-1] if call.name == "[" else call.args
    return [state.but(status=decide(words, call.trace.disk, state.cwd, sure=is_sure(call.unset, call)))]


def set_options(shell: Shell, call: Process, state: State) -> list[State]:
    options = set(state.options)
    args = list(call.args)
    if call.name == "shopt":
        if "-s" in args:
            options.update(args)
        elif "-u" in args:
            options.difference_update(args)
        args = []
    while args and args[0].startswith(("-", "+")) and args[0] != "--":
        flags = args.pop(0)
        names = {_SHORT_OPTIONS[letter] for letter in flags if letter in _SHORT_OPTIONS}
        if flags.endswith("o") and args:
            names.add(args.pop(0))
        options = options | names if flags[0] == "-" else options - names
    if args:
        state = state.assign("@", tuple(args[1:] if args[0] == "--" else args))
    return [state.but(options=frozenset(options), status=LIKELY)]


def shift(shell: Shell, call: Process, state: State) -> list[State]:
    count = int(call.args[0][:9]) if call.args and call.args[0].isdecimal() else 1
    return [state if state.get("@") == (UNKNOWN,) else state.assign("@", state.get("@")[count:])]


def unset(shell: Shell, call: Process, state: State) -> list[State]:
    for name in Arguments(call.args).operands:
        state = state.assign(name, ())
    return [state.but(status=LIKELY)]


def read(shell: Shell, call: Process, state: State) -> list[State]:
    arguments = Arguments(call.args, "-a -d -i -n -N -p -t -u")
    line = UNKNOWN if arguments.has("-u") else call.read_input().partition("\n")[0]
    separator = call.env.get("IFS", "".join(state.variables.get("IFS", (" ",))))[:1]
    names = arguments.operands or ["REPLY"]
    array = arguments.value("-a")
    fields = line.split(separator.strip() or None, -1 if array else len(names) - 1) if separator else [line]
    if array:
        return [state.assign(array, tuple(fields)).but(status=EITHER)]
    past_the_end = UNKNOWN if UNKNOWN in line else ""
    for index, name in enumerate(names):
        state = state.assign(name, (fields[index] if index < len(fields) else past_the_end,))
    return [state.but(status=EITHER)]


def mapfile(shell: Shell, call: Process, state: State) -> list[State]:
    names = Arguments(call.args, "-d -n -O -s -u -C -c").operands or ["MAPFILE"]
    return [state.assign(names[0], tuple(call.read_input().splitlines())).but(status=LIKELY)]


def getopts(shell: Shell, call: Process, state: State) -> list[State]:
    letters, name = [*call.args, "", ""][:2]
    args = call.args[2:] or list(state.get("@"))
    if not all(map(is_known, args)):
        state = state.assign("OPTARG", (UNKNOWN,)).assign(name, (UNKNOWN,))
        return [state.assign("OPTIND", (SOME,)).but(status=EITHER)]
    valued = " ".join(f"-{letter}" for letter in letters if f"{letter}:" in letters)
    arguments = Arguments(args, valued, in_order=True)
    taken = len(state.get("getopts[taken]"))
    if taken >= len(arguments.options):
        state = state.assign("OPTIND", (str(len(args) - len(arguments.operands) + 1),))
        return [state.assign("getopts[taken]", ()).but(status=FAILED)]
    option, value = arguments.options[taken]
    state = state.assign(name, (option[1:] if option[1:] in letters else "?",)).assign("OPTARG", (value,))
    return [state.assign("getopts[taken]", ("",) * (taken + 1)).but(status=SUCCEEDED)]


def printf(shell: Shell, call: Process, state: State) -> list[State]:
    if call.args[:1] == ["-v"] and len(call.args) > 2:
        state = state.assign(call.args[1], (models.output_of(call.child(["printf", *call.args[2:]], call.cwd)),))
    else:
        call.start()
    return [state.but(status=LIKELY)]


def trap(shell: Shell, call: Process, state: State) -> list[State]:
    operands = Arguments(call.args, in_order=True).operands
    added = operands[:1] if len(operands) > 1 else []
    return [state.but(traps=tuple(dict.fromkeys((*state.traps, *added))), status=LIKELY)]


def alias(shell: Shell, call: Process, state: State) -> list[State]:
    for name, _, value in (arg.partition("=") for arg in call.args):
        if value and value.split()[:1] != [name]:
            shell.define(name, shell.parse(f'{value.rstrip("; ")} "$@"'))
    return [state]


def evaluate(shell: Shell, call: Process, state: State) -> list[State]:
    call.trace.calls.append(call)
    return _in_this_shell(shell, call, " ".join(call.args), state)


def source(shell: Shell, call: Process, state: State) -> list[State]:
    from unity_shell.programs.scripts import is_stored, stored_text, written_text

    call.trace.calls.append(call)
    path = call.args[0] if call.args else UNKNOWN
    entered = state.assign("@", tuple(call.args[1:]) or state.get("@")).assign("BASH_SOURCE", (path,))
    ends: list[State] = []
    shell.running.append(call.name)
    if not is_stored(call, path):
        ends += _in_this_shell(shell, call, written_text(call, path), entered)
    elif path.endswith((".sh", ".bash", ".zsh")):  # Settings and secrets in other files are left unread.
        library = shell.for_library(call)
        text = stored_text(call, path, MAX_SOURCED)
        if call.follow_stored(call.resolve(path), lambda: ends.extend(_in_this_shell(library, call, text, entered))):
            shell.functions = library.functions
    shell.running.pop()
    ends = ends or _in_this_shell(shell, call, UNKNOWN, entered)
    ends = [end.assign("@", state.get("@")).assign("BASH_SOURCE", state.get("BASH_SOURCE")) for end in ends]
    return [end.but(leaving="exit" if end.leaving == "exit" else "") for end in ends]


def _in_this_shell(shell: Shell, call: Process, script: str, state: State) -> list[State]:
    if script.strip() == UNKNOWN:
        call.may_change_anything()
        # From here on, a variable that looks unset may have any value.
        return [state.but(options=state.options | {"sourced"}, status=EITHER)]
    with call.trace.budget.nesting:
        return shell.redirected(shell.parse(script), [state], call.input, call.output)
