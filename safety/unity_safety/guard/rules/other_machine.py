"""What counts on a host, in a container or in a pod, where the guard sees no disk and nothing is saved."""

from collections.abc import Iterator

from unity_core import file_kinds
from unity_safety.guard.finding import Finding, spelled
from unity_safety.guard.places import system_rule
from unity_safety.guard.rules import branches, devices
from unity_safety.guard.scene import Scene
from unity_safety.guard.spares import MADE_AGAIN
from unity_shell import paths
from unity_shell.effects import BranchLoss, Discard, DiskErasure, Effect, FileChange, HistoryRewrite, ReflogExpiry
from unity_shell.machine import HOST
from unity_shell.marks import UNKNOWN, is_known

_TEMPS = ("/tmp/", "/var/tmp/", "/dev/shm/", "/var/lib/apt/lists/")
_SCRATCH_NAMES = {"tmp", "temp", "cache", ".cache", "build", "dist", "target", "coverage", ".venv"}
_SCRATCH_NAMES |= {name for name, kind in file_kinds.FOLDERS.items() if kind in MADE_AGAIN}
_SCRATCH_ENDINGS = (".pid", ".lock", ".sock", ".pyc")
_DATA_FOLDERS = ("/var/lib/", "/data/", "/mnt/", "/srv/", "/backup", "/bitnami/")
_DUMP_ENDINGS = (".sql", ".dump")
_VITAL_FILES = ("/etc/passwd", "/etc/shadow", "/etc/sudoers", "/etc/fstab", "/authorized_keys", "/sshd_config")


def check(scene: Scene) -> Iterator[Finding]:
    for effect in scene.trace.remote_effects:
        if scene.allows(effect.call):
            continue
        if isinstance(effect, BranchLoss) and not effect.local and branches.takes_protected(scene, effect):
            yield Finding("protected-branch", f"{effect.action} {effect.branch}", effect.call)
        elif harm := _harm_of(effect):
            target = effect.path if isinstance(effect, FileChange) else spelled(effect.call)
            yield Finding("other-machine", target, effect.call, harm=f"{harm} on another machine")


def _harm_of(effect: Effect) -> str | None:
    if isinstance(effect, DiskErasure):
        return "format a disk"
    if isinstance(effect, Discard) and not (effect.folder or "").startswith(_TEMPS):
        return "discard any work that is not committed"
    if isinstance(effect, HistoryRewrite | ReflogExpiry):
        return "destroy a repository's history"
    return _harm_to_file(effect) if isinstance(effect, FileChange) else None


def _harm_to_file(change: FileChange) -> str | None:
    path, on_host = change.path, change.call.machine.kind == HOST
    if devices.writes_to_disk(change):
        return "write to a disk"
    if change.made_here or _is_scratch(path):
        return None
    is_vital = not path.startswith(UNKNOWN) and system_rule(path) and path.count("/") <= 1
    if change.kind == "permissions":
        return "change the permissions of a system folder" if is_vital else None
    if change.kind == "move":
        return "move a system folder" if is_vital or change.destination == "/dev/null" else None
    blanks = change.kind == "overwrite" and change.content is not None and not change.content.text().strip()
    if change.kind == "overwrite" and not blanks:
        return "overwrite a file that logging in depends on" if on_host and path.endswith(_VITAL_FILES) else None
    if change.kind not in ("delete", "empty", "overwrite"):
        return None
    # One file in a container is most likely part of its image.
    is_database = file_kinds.of_file(path) == file_kinds.DATABASE or path.endswith(_DUMP_ENDINGS)
    holds_data = is_database or path.startswith(_DATA_FOLDERS)
    return "delete files" if on_host or change.recursive or holds_data or not is_known(path) else None


def _is_scratch(path: str) -> bool:
    names = paths.split_root(path)[1]
    names = names[2:] if names[:1] in (["home"], ["Users"]) else names[1:]  # A user may be called `build`.
    is_scratch_file = path.endswith(_SCRATCH_ENDINGS) or file_kinds.of_file(path) in (file_kinds.CACHE, file_kinds.LOG)
    return is_scratch_file or path.startswith(_TEMPS) or not _SCRATCH_NAMES.isdisjoint(names)
