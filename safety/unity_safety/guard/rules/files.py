"""Deleting, moving or wiping files, judged by where they are."""

import os
from collections.abc import Iterator

from unity_core.paths import is_within
from unity_safety.guard import DENY, RULES
from unity_safety.guard.finding import Finding
from unity_safety.guard.scene import Scene
from unity_shell import paths
from unity_shell.effects import FileChange
from unity_shell.marks import SOME, UNKNOWN

_COPIERS = ("cp", "mv", "install")


def check(scene: Scene) -> Iterator[Finding]:
    changes = [change for change in scene.of(FileChange) if change.kind != "permissions"]
    yield from _emptied_folders(scene, changes)
    spares = None
    for change in changes:
        rule = _rule_for(scene, change)
        if rule == "outside-project":
            from unity_safety.guard.spares import Spares

            spares = spares or Spares(scene)
            if spares.loses_nothing(change):
                continue
        if rule and rule != "guard-off":  # That one is for `settings` to judge.
            yield Finding(rule, change.path, change.call)


def _rule_for(scene: Scene, change: FileChange) -> str | None:
    places, path = scene.places, change.path
    if path.startswith(UNKNOWN):
        wipes = change.kind == "empty" and change.call.name in ("dd", "dcfldd")
        return "unknown-target" if wipes or (change.kind == "delete" and change.recursive) else None
    if change.kind not in ("delete", "move"):
        return _rule_for_writing(scene, change)
    rule = places.rule_for_deleting(path)
    if change.kind == "move":
        thrown_away = change.destination.startswith("/dev/null") or places.is_disposable(change.destination)
        return None if rule == "outside-project" and not thrown_away else rule
    # A name that is wholly unknown may be empty, which would leave the folder before it.
    folder, unknown, _ = f"{path}/".partition(f"/{UNKNOWN}/")
    if unknown and change.recursive and not rule and places.rule_for_deleting(folder or "/"):
        return "unknown-target"
    return rule


def _rule_for_writing(scene: Scene, change: FileChange) -> str | None:
    places, path = scene.places, change.path
    rule = places.rule_inside(path)
    if rule == "protected-path" and (change.kind == "append" or not (os.path.lexists(path) or SOME in path)):
        return None
    if rule == "git-dir" and (change.kind in ("append", "edit") or paths.name_of(path) == "config"):
        return None
    if rule or change.kind in ("append", "edit") or path.startswith(("/dev/", "/proc/", "/sys/")):
        return rule
    rule = places.rule_for_deleting(path)
    if not rule or change.kind == "empty":
        return rule
    if not (os.path.isfile(path) and os.path.getsize(path)):
        return None
    # Emptying a file loses as much as deleting it, and so does `>` for `>>` on a file of settings.
    if change.content is None:
        return None
    if not change.content.text().strip():
        return rule
    return "outside-project" if places.is_setup(path) and change.call.name not in _COPIERS else None


def _emptied_folders(scene: Scene, changes: list[FileChange]) -> Iterator[Finding]:
    """Protected folders that stay, but lose all that is in them."""
    removed: dict[str, list[FileChange]] = {}
    for change in changes:
        folder = paths.parent(change.path)
        tidying = change.kind == "move" and is_within(change.destination, folder)
        if change.kind in ("delete", "move", "empty") and not tidying and not change.path.startswith(UNKNOWN):
            removed.setdefault(folder, []).append(change)
    for folder, inside in removed.items():
        swept = any(change.swept for change in inside)
        names = {paths.name_of(change.path).casefold() for change in inside if not change.call.selective}
        if not swept and len(names) < 2:
            continue
        rule = scene.places.rule_for_deleting(folder)
        if not rule or RULES[rule].verdict != DENY or folder in scene.places.temps:
            continue
        if swept or _is_everything(scene, folder, names):
            yield Finding(rule, f"everything in {folder}", inside[0].call)


def _is_everything(scene: Scene, folder: str, names: set[str]) -> bool:
    visible = {name.casefold() for name in scene.trace.disk.names(folder) if not name.startswith(".")}
    if len(names & visible) < 2:
        return False
    if not visible <= names and folder in scene.places.roots:
        # Build output that is left behind is no comfort.
        tracked = (scene.git.ask(folder, "ls-tree", "-z", "--name-only", "HEAD") or "").casefold().split("\0")
        visible = visible.intersection(tracked) or visible
    may_remain = 1 if len(visible) > 3 else 0
    return len(visible) > 1 and len(visible - names) <= may_remain
