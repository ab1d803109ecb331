"""Rewriting all of a repository's history, or removing the way back to lost commits."""

from collections.abc import Iterator

from unity_safety.guard.finding import Finding, spelled
from unity_safety.guard.scene import Scene
from unity_shell.effects import HistoryRewrite, ReflogExpiry


def check(scene: Scene) -> Iterator[Finding]:
    for effect in scene.effects:
        if isinstance(effect, HistoryRewrite):
            harm, instead = "give every commit a new id", "Try it in a fresh clone in a temp folder."
        elif isinstance(effect, ReflogExpiry):
            harm, instead = "remove the way back from earlier resets, rebases and deleted branches", "Use `git gc`."
        else:
            continue
        if not scene.places.is_scratch_repository(effect.folder):
            yield Finding("git-history", spelled(effect.call), effect.call, harm=harm, instead=instead)
