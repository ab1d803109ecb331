"""Writing to a disk, or to the kernel's switches, as if it were a file."""

from collections.abc import Iterator

from unity_safety.guard.finding import Finding, spelled
from unity_safety.guard.scene import Scene
from unity_shell.effects import DiskErasure, FileChange

_NOT_DISKS = (
    "nul", "zero", "full", "random", "urandom", "std", "tty", "pts", "fd", "shm", "tcp", "udp", "console",
    "kmsg", "log", "cu.", "serial", "mqueue", "pipe", "clipboard",
)  # fmt: skip
_POWER_SWITCHES = ("/proc/sysrq-trigger", "/sys/power/state")


def check(scene: Scene) -> Iterator[Finding]:
    for effect in scene.of(DiskErasure):
        yield Finding("disk", spelled(effect.call), effect.call)
    for change in scene.of(FileChange):
        if writes_to_disk(change):
            yield Finding("disk", change.path, change.call)
        elif change.path in _POWER_SWITCHES:
            yield Finding("machine", change.path, change.call, harm="stop or restart the machine at once")


def writes_to_disk(change: FileChange) -> bool:
    is_disk = change.path.startswith("/dev/") and not change.path.removeprefix("/dev/").startswith(_NOT_DISKS)
    return is_disk and change.kind not in ("delete", "move", "permissions")
