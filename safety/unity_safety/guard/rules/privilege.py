"""Running something as another user."""

from collections.abc import Iterator

from unity_safety.guard.finding import Finding, spelled
from unity_safety.guard.scene import Scene
from unity_shell.effects import Privilege


def check(scene: Scene) -> Iterator[Finding]:
    for effect in scene.of(Privilege):
        # A script often holds a `sudo` for a case that does not arise. What it would run is still judged.
        if not (effect.call.script and effect.call.conditional):
            yield Finding("privilege", spelled(effect.call), effect.call)
