"""Changing the permissions of all that is in a system path or a home."""

from collections.abc import Iterator

from unity_safety.guard.finding import Finding
from unity_safety.guard.scene import Scene
from unity_shell import paths
from unity_shell.effects import FileChange
from unity_shell.marks import UNKNOWN


def check(scene: Scene) -> Iterator[Finding]:
    changes = [change for change in scene.of(FileChange) if change.kind == "permissions"]
    # `chown -R me ~/.*` names no protected folder, but reaches every key and setting of the user's.
    if len(changes) > 1:
        home = scene.trace.home
        dotfiles = {paths.join(home, name) for name in scene.trace.disk.names(home) if name.startswith(".")}
        if dotfiles and dotfiles <= {change.path for change in changes}:
            yield Finding("recursive-permissions", f"every dotfile in {home}")
    for change in changes:
        whole = paths.parent(change.path) if change.swept else change.path
        if not change.path.startswith(UNKNOWN) and scene.places.has_shared_permissions(whole):
            yield Finding("recursive-permissions", change.path, change.call)
