"""Programs whose job is to run another."""

from __future__ import annotations

from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.effects import UnityRemoval
from unity_hooks.shell.process import Process

# The options that take a value, and how many operands precede the command.
_PLAIN = {
    "exec": ("-a", 0),
    "time": ("-f -o --format --output", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "gtimeout": ("-s -k --signal --kill-after", 1),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "chrt": ("", 1),
    "taskset": ("", 1),
    "stdbuf": ("-i -o -e", 0),
    "caffeinate": ("-t -w", 0),
    "strace": ("-e -o -p -s -u -E -P", 0),
    "ltrace": ("-e -o -p -s", 0),
    "xvfb-run": ("-n -s -f -e", 0),
    "dotenv": ("-e -f -c -v", 0),
    "systemd-run": ("-p -u -E --unit --property", 0),
    "sshpass": ("-p -f -d", 0),
    "cpulimit": ("-l", 0),
    "retry": ("-t -d", 0),
    "srun": ("-n -N -p -t -c -J", 0),
}
# The subcommands that run the rest of the line. "" is for a runner that needs none.
_RUNNERS = {
    **dict.fromkeys(("npx", "pnpx", "bunx", "uvx"), ("",)),
    **dict.fromkeys(("npm", "bundle", "mise", "asdf", "direnv", "pyenv", "rbenv", "nodenv"), ("exec", "x")),
    **dict.fromkeys(("pnpm", "yarn", "bun"), ("exec", "dlx", "x")),
    "pip": (),
}
_RUNNER_OPTIONS = (
    "-p -c -C -n -w -e -F --package --call --prefix --dir --cwd --directory --project --with --from --python --name"
    " --workspace --filter --extra --group --env-file --spec --environment"
)


def plain(call: Process) -> None:
    valued, skipped = _PLAIN.get(call.name, ("", 0))
    arguments = Arguments(call.args, valued, in_order=True)
    if call.name == "command" and arguments.has("-v", "-V"):
        call.run(["which", *arguments.operands])
    else:
        call.run(arguments.operands[skipped + (call.name == "dotenv" and arguments.operands[:1] == ["run"]) :])


def after_dashes(call: Process) -> None:
    """Tools with a grammar of their own, which end in the command that they run."""
    marks = ("-c", "--command") if call.name == "nix" else ("--", "--args")
    start = next((at for at, arg in enumerate(call.args, 1) if arg in marks), len(call.args))
    call.run(call.args[start:])


def env(call: Process) -> None:
    arguments = Arguments(call.args, "-u -C -S --unset --chdir --split-string", in_order=True)
    words = (arguments.value("-S", "--split-string") or "").split() + arguments.operands
    cleared = words[:1] == ["-"]
    variables = {} if cleared or arguments.has("-i", "--ignore-environment") else dict(call.env)
    for name in arguments.values("-u", "--unset"):
        variables.pop(name, None)
    _run_with(call, words[cleared:], variables, arguments.value("-C", "--chdir"))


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
    call.hazard("privilege")
    # What it runs still counts, for a user who has switched that rule off.
    arguments = Arguments(call.args, "-u -g -p -C -D -c --user --group --command", in_order=call.name != "su")
    if script := arguments.value("-c", "--command"):
        call.run(["sh", "-c", script])
    elif call.name != "su":
        _run_with(call, arguments.operands, dict(call.env), arguments.value("-D"))


def osascript(call: Process) -> None:
    for script in Arguments(call.args, "-e").values("-e"):
        if "with administrator privileges" in script:
            call.hazard("privilege")
        call.run(["sh", "-c", script.partition('do shell script "')[2].rpartition('"')[0].replace('\\"', '"')])


def runner(call: Process) -> None:
    """Package managers, which run a program in their environment."""
    if call.name == "bun" and call.args[:1] in (["-e"], ["--eval"], ["-p"]):
        return call.run(["node", *call.args])
    outer = Arguments(call.args, _RUNNER_OPTIONS, in_order=True)
    words = outer.operands
    if call.name == "uv" and words[:1] in (["tool"], ["pip"]):
        words = words[1:]
    subcommands = _RUNNERS.get(call.name, ("run",))
    inner = outer
    if words[:1] in (["uninstall"], ["uninstall-all"]):
        if words[0] == "uninstall-all" or {"unity-workflow", "unity_workflow"}.intersection(words):
            call.record(UnityRemoval())
            call.hazard("guard-off")
        return None
    if words and words[0] in subcommands:
        inner = Arguments(words[1:], _RUNNER_OPTIONS, in_order=True)
        words = inner.operands[call.name == "direnv" :]
    elif "" not in subcommands and not ("dlx" in subcommands and words[:1] in (["rimraf"], ["shx"], ["del-cli"])):
        return None
    if script := inner.value("-c", "--call"):
        words = ["sh", "-c", script, *words]
    if words[1:2] == ["--"]:  # After a version for mise, and after the program for npm.
        words = words[2:] if call.name == "mise" else [words[0], *words[2:]]
    folder = ("-C", "--dir", "--cwd", "--directory")
    return _run_with(call, words, dict(call.env), inner.value(*folder) or outer.value(*folder))


def scripted(call: Process) -> None:
    """Programs that hand some of their arguments to a shell."""
    for script in _scripts(call):
        call.run(["sh", "-c", script])


def _scripts(call: Process) -> list[str]:
    if call.name in ("script", "nix-shell") or (call.name == "flock" and "-c" in call.args[:4]):
        return Arguments(call.args, "-c --command --run").values("-c", "--command", "--run")
    if call.name == "at":
        return [call.read_input()]
    if call.name in ("concurrently", "hyperfine"):
        arguments = Arguments(call.args, "-n -c -w -r -p -s --names --warmup --runs --prepare --setup --cleanup")
        return arguments.operands + arguments.values("-p", "--prepare", "--setup", "--cleanup")
    valued = "-n -w -E -S -L -s -t -c -x -y --interval --timeout"
    words = Arguments(call.args, valued.replace("-x", "") if call.name != "tmux" else valued, in_order=True).operands
    if call.name == "tmux":
        starts = words[:1] in (["new"], ["new-session"], ["new-window"], ["neww"], ["split-window"], ["run-shell"])
        words = Arguments(words[1:], valued, in_order=True).operands if starts else []
    if call.name in ("watch", "cross-env-shell") or len(words) == 1:
        return [" ".join(words)]
    call.run(words[call.name == "flock" :])
    return []


def wsl(call: Process) -> None:
    arguments = Arguments(call.args, "-d -u --distribution --user --cd", in_order=True)
    if arguments.has("--unregister"):
        call.hazard("disk")
    elif arguments.operands:
        direct = arguments.has("-e", "--exec") or arguments.operands[0] in ("bash", "sh")
        words = arguments.operands if direct else ["sh", "-c", " ".join(arguments.operands)]
        _run_with(call, words, dict(call.env), arguments.value("--cd"))
