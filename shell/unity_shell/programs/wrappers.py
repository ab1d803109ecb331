"""Programs whose job is to run another."""

from unity_shell.arguments import Arguments
from unity_shell.effects import DiskErasure, Privilege
from unity_shell.process import Process

# The options that take a value, GNU's and BSD's alike.
_VALUED = {
    "exec": "-a",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n --class --classdata",
    "chrt": "-T -P -D --sched-runtime --sched-period --sched-deadline",
    "stdbuf": "-i -o -e --input --output --error",
    "caffeinate": "-t -w",
    "strace": "-a -b -e -I -o -O -p -s -S -u -E -P -X --output --user --env --string-limit",
    "ltrace": "-a -e -l -n -o -p -s -u --output --library",
    "xvfb-run": "-n -s -f -e -p -w --server-num --server-args --auth-file --error-file --wait",
    "dotenv": "-e -f -c -v --file",
    "systemd-run": "-p -u -E -M -H --unit --property --setenv --slice --description --uid --gid --nice",
    "sshpass": "-p -f -d -P",
    "cpulimit": "-l --limit",
    "retry": "-t -d --times --delay --until --while",
    "srun": "-n -N -p -t -c -J -A -o -e -w --ntasks --nodes --partition --time --cpus-per-task --mem --gres --account",
    "numactl": "-N -m -C -i -p --cpunodebind --membind --physcpubind --interleave --preferred",
    "fakeroot": "-l -s -i --lib",
    "arch": "-arch -d -e",
    "proxychains": "-f",
    "unshare": "-S -G -R -w --setuid --setgid --root --wd --propagation",
}
_ONE_OPERAND_FIRST = ("timeout", "chrt", "taskset")
_SUBCOMMANDS = {"dotenv": ("run",), "rtk": ("proxy", "err", "test", "summary")}
_SHORT_RUNS = ("npm:", "pnpm:", "yarn:", "bun:")
_NEW_WINDOWS = ("new", "new-session", "new-window", "neww", "split-window", "splitw", "run-shell", "respawn-pane")
_ENV = "-u -C -S -P -a --unset --chdir --split-string --argv0"
_SUDO = "-u -g -p -C -D -R -T -U -r -t -c --user --group --prompt --chdir --chroot --close-from --role --type --command"


def plain(call: Process) -> None:
    name = "timeout" if call.name == "gtimeout" else call.name
    valued = _VALUED.get(name, "")
    arguments = Arguments(call.args, valued, in_order=True, shortened=valued)
    words = arguments.operands
    if name == "command" and arguments.has("-v", "-V"):
        words = ["which", *words]
    elif name in _ONE_OPERAND_FIRST or arguments.operand(0) in _SUBCOMMANDS.get(name, ()):
        words = words[2:] if words[1:2] == ["--"] else words[1:]
    call.run(words)


def after_dashes(call: Process) -> None:
    """Tools with a grammar of their own, which end in the command that they run."""
    call.may_change_anything()
    marks = ("-c", "--command") if call.name == "nix" else ("--", "--args")
    start = next((at for at, arg in enumerate(call.args, 1) if arg in marks), len(call.args))
    call.run(call.args[start:])
    if call.name in ("doppler", "infisical") and (script := Arguments(call.args, "--command").value("--command")):
        call.run(["sh", "-c", script])


def env(call: Process) -> None:
    arguments = Arguments(call.args, _ENV, in_order=True, shortened=f"{_ENV} --ignore-environment")
    words = arguments.operands
    cleared = words[:1] == ["-"]
    variables = {} if cleared or arguments.has("-i", "--ignore-environment") else dict(call.env)
    for name in arguments.values("-u", "--unset"):
        variables.pop(name, None)
    if line := arguments.value("-S", "--split-string"):
        words = ["sh", "-c", f'{line} "$@"', "env", *words]
    _run_with(call, words[1:] if cleared else words, variables, arguments.value("-C", "--chdir"))


def _run_with(call: Process, words: list[str], variables: dict[str, str], folder: str | None) -> None:
    """Run `NAME=value ... COMMAND`."""
    for count, word in enumerate(words):
        name, equals, value = word.partition("=")
        if not equals:
            child = call.child(words[count:], call.folder(folder) if folder else call.cwd)
            child.env = variables
            child.start()
            return
        variables[name] = value


def privileged(call: Process) -> None:
    if call.args in (["--version"], ["-V"], ["--help"], ["-h"], ["/?"]):
        return
    call.record(Privilege())
    # What it runs still counts, for a user who has switched that rule off.
    arguments = Arguments(call.args, _SUDO, in_order=call.name != "su", shortened=_SUDO)
    if script := arguments.value("-c", "--command"):
        call.run(["sh", "-c", script])
    elif call.name != "su":
        shell = ["sh"] if arguments.has("-i", "-s") else []
        _run_with(call, arguments.operands or shell, dict(call.env), arguments.value("-D", "--chdir"))


def osascript(call: Process) -> None:
    for script in Arguments(call.args, "-e").values("-e"):
        if "with administrator privileges" in script:
            call.record(Privilege())
        call.run(["sh", "-c", script.partition('do shell script "')[2].rpartition('"')[0].replace('\\"', '"')])


def scripted(call: Process) -> None:
    """Programs that hand some of their arguments to a shell."""
    for script in _scripts(call):
        call.run(["sh", "-c", script])


def _scripts(call: Process) -> list[str]:
    if call.name == "at":
        return [call.read_input()]
    if call.name in ("concurrently", "hyperfine"):
        arguments = Arguments(call.args, "-n -c -w -r -p -s --names --warmup --runs --prepare --setup --cleanup")
        scripts = arguments.operands + arguments.values("-p", "--prepare", "--setup", "--cleanup")
        # concurrently takes `npm:build` for `npm run build`.
        return [line.replace(":", " run ", 1) if line.startswith(_SHORT_RUNS) else line for line in scripts]
    if call.name in ("script", "nix-shell", "flock"):
        given = Arguments(call.args, "-c --command --run").values("-c", "--command", "--run")
        words = Arguments(call.args, "-w -E --timeout --wait", in_order=True).operands
        if given and (call.name != "flock" or not {"-c", "--command"}.isdisjoint(words[1:2]) or "-c" in call.args[:1]):
            return given
        call.run([] if call.name == "nix-shell" else words[1:])  # After the lock, or the log of BSD's script.
        return []
    valued = "-n -w -e -i -f --interval --watch --exts --ignore" if call.name == "watchexec" else "-n --interval"
    words = Arguments(call.args, valued, in_order=True).operands
    if len(words) > 1 and (call.name == "entr" or "-x" in call.args[:3]):
        call.run(words)
        return []
    return [" ".join(words)]


def terminal(call: Process) -> None:
    """tmux and screen start a command in a new window, or type one into a window that is there."""
    valued = "-n -w -e -S -L -s -t -c -f -p" + (" -x -y -F" if call.name == "tmux" else "")
    action, *words = Arguments(call.args, valued, in_order=True).operands or [""]
    rest = Arguments(words, valued, in_order=True).operands
    if action in ("send-keys", "send", "stuff"):
        from unity_shell.programs.unknown import run_if_command

        call.may_change_anything()
        run_if_command(call, " ".join(key for key in rest if key not in ("Enter", "C-m")).removesuffix("\\n"))
    elif call.name == "screen" or action in _NEW_WINDOWS:
        call.may_change_anything()
        command = [action, *words] if call.name == "screen" else rest
        call.run(["sh", "-c", command[0]] if len(command) == 1 else command)


def wsl(call: Process) -> None:
    arguments = Arguments(call.args, "-d -u --distribution --user --cd", in_order=True)
    if arguments.has("--unregister"):
        call.record(DiskErasure())
    elif arguments.operands:
        direct = arguments.has("-e", "--exec") or arguments.operands[0] in ("bash", "sh")
        words = arguments.operands if direct else ["sh", "-c", " ".join(arguments.operands)]
        _run_with(call, words, dict(call.env), arguments.value("--cd"))
