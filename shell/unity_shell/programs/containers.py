"""Docker and its kin. A running container is another machine; a new one can harm only what is mounted into it."""

from unity_core.paths import is_within
from unity_shell import models, paths
from unity_shell.arguments import Arguments, all_but
from unity_shell.call import program_name
from unity_shell.effects import FileChange
from unity_shell.machine import CONTAINER, Machine
from unity_shell.process import Process
from unity_shell.programs.remote import process_on, start

_GLOBAL, _COMPOSE, _OPTIONS = "-H -c -l", "-f -p", "-v -w -e -p -u -m -h -l -a -c"
_SWITCHES = (
    "--debug --tls --tlsverify --remote --syslog --dry-run --compatibility --all-resources --verbose --detach --rm"
    " --interactive --tty --init --privileged --read-only --publish-all --quiet --quiet-pull --oom-kill-disable"
    " --sig-proxy --disable-content-trust --use-api-socket --build --service-ports --use-aliases --remove-orphans"
    " --replace --rmi --latest --env-host"
)
_READING = ("ps", "logs", "images", "inspect", "stats", "top", "version", "info", "ls", "config", "port", "history")
_RUN_SCRIPTS = ("shells.python", "shells.javascript", "packages.", "runners.", "frameworks.", "make.")
# A new container's own files are put here, where this machine has none.
_ELSEWHERE = "Z:/container"


def docker(call: Process) -> None:
    composed = call.name.endswith("-compose")
    words = _split(call.args, _COMPOSE if composed else _GLOBAL).operands
    if words[:1] in (["compose"], ["container"]):
        composed, words = words[0] == "compose", _split(words[1:], _COMPOSE).operands
    action, *rest = words or ["ps"]
    if action not in _READING:
        call.may_change_anything()  # The project may be mounted in it.
    arguments = _split(rest, _OPTIONS)
    command = arguments.values("--entrypoint") + arguments.operands[1:]
    command = command[1:] if command[:1] == ["--"] else command
    if action not in ("exec", "run") or not command or arguments.has("--help"):
        return
    is_new = action == "run" and not composed
    folder = arguments.value("-w", "--workdir") or (_ELSEWHERE if is_new else None)
    # A service's image mostly has the project in its working folder, so a script there is read from the project.
    runs_project = composed and not folder and not call.remote and _runs_scripts(command[0])
    machine = Machine(CONTAINER, arguments.operand(0), "/root")
    machine.disk.shared = [call.cwd] if runs_project and call.cwd else []
    there = process_on(call, machine, command, call.cwd if runs_project else folder)
    for name, equals, value in (pair.partition("=") for pair in arguments.values("-e", "--env")):
        there.env[name] = value if equals else call.env.get(name, "")
    if is_new:
        _run_new(call, there, _mounts(arguments))
    else:
        start(there)


def _runs_scripts(program: str) -> bool:
    model = models.model_of(program_name(program)) or ""
    return program.startswith(("./", "bin/")) or model.startswith(_RUN_SCRIPTS)


def _split(args: list[str], short_valued: str) -> Arguments:
    return Arguments(args, f"{short_valued} {all_but(_SWITCHES, args)}", in_order=True)


def _mounts(arguments: Arguments) -> dict[str, str]:
    """What can be written to, by its place in the container: a folder of this machine, or a volume's name."""
    mounts = {}
    for volume in arguments.values("-v", "--volume"):
        source, _, target = volume.removesuffix(":rw").removesuffix(":z").removesuffix(":Z").rpartition(":")
        if source and target.startswith("/"):
            mounts[paths.normalize(target)] = source
    for mount in arguments.values("--mount"):
        fields = {name: value for name, _, value in (field.partition("=") for field in mount.split(","))}
        source, target = fields.get("source", fields.get("src", "")), fields.get("target", fields.get("dst", ""))
        if source and target.startswith("/") and not fields.keys() & {"ro", "readonly"}:
            mounts[paths.normalize(target)] = source
    return mounts


def _run_new(call: Process, there: Process, mounts: dict[str, str]) -> None:
    folders = {
        target: call.resolve(source)
        for target, source in mounts.items()
        if source.startswith((".", "/")) or paths.has_drive(source)
    }
    volumes = {target: f"/var/lib/docker/volumes/{name}" for target, name in mounts.items() if target not in folders}
    inside = there.trace
    inside.effects = []
    inside.disk.links = folders | volumes
    inside.disk.shared = list(folders.values()) if call.trace.disk.visible else []
    start(there)
    for change in inside.of(FileChange):
        change.path = (folders | volumes).get(change.path, change.path)
        if any(is_within(change.path, folder) for folder in folders.values()):
            call.record(change)
        elif any(is_within(change.path, volume) for volume in volumes.values()):
            call.trace.remote_effects.append(change)
