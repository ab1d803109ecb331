"""A container can harm only the folders that are mounted into it."""

from __future__ import annotations

from unity_hooks.shell import paths
from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.effects import FileChange
from unity_hooks.shell.limits import Unreadable
from unity_hooks.shell.machine import CONTAINER, Machine
from unity_hooks.shell.process import Process
from unity_hooks.shell.stream import Stream
from unity_hooks.shell.trace import Trace

_OPTIONS = (
    "-v -w -e -p -u -m -h -l --volume --workdir --env --env-file --publish --user --name --network --net --mount"
    " --entrypoint --platform --memory --cpus --gpus --label --add-host --cap-add --device --restart --pull --tmpfs"
)
# The container's own files are put here, where this machine has none.
_ELSEWHERE = "Z:/container"


def run(call: Process) -> None:
    if call.args[:1] != ["run"]:
        return
    arguments = Arguments(call.args[1:], _OPTIONS, in_order=True)
    call.may_change_anything()
    mounts = {}
    for volume in arguments.values("-v", "--volume"):
        source, _, target = volume.removesuffix(":rw").rpartition(":")
        if target.startswith("/") and (source.startswith((".", "/")) or paths.has_drive(source)):
            mounts[paths.normalize(target)] = call.resolve(source)
    command = arguments.values("--entrypoint") + arguments.operands[1:]
    if not (mounts and command):
        return
    inside = Trace(Machine(CONTAINER, arguments.operands[0], "/root"), call.trace.budget)
    inside.disk.visible = True
    inside.disk.links = dict(mounts)
    workdir = arguments.value("-w", "--workdir") or _ELSEWHERE
    try:
        Process(inside, command, workdir, {"HOME": "/root"}, call.input, Stream(inside.budget)).start()
    except Unreadable:
        return  # The container's shell may not be Bash.
    for effect in inside.effects:
        if isinstance(effect, FileChange) and effect.kind == "delete":
            path = mounts.get(effect.path, effect.path)
            if any(paths.within(path, source) for source in mounts.values()):
                call.record(FileChange("delete", path, recursive=effect.recursive, swept=effect.swept))
