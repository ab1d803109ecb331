"""SQL that destroys data in a database file which no checkpoint will save."""

from __future__ import annotations

import os

from unity_hooks.guard.packs.checks import sql
from unity_hooks.guard.packs.use import Loss, Use
from unity_hooks.shell import paths
from unity_hooks.shell.effects import DatabaseWrite
from unity_hooks.shell.marks import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


def check(use: Use, entry: Entry) -> Loss | None:
    trace = use.scene.trace
    effects = trace.remote_effects if use.call.remote else trace.effects
    written = [effect.path for effect in effects if isinstance(effect, DatabaseWrite) and effect.call is use.call]
    return sql.check(use, entry) if any(_is_at_risk(use, path) for path in written) else None


def _is_at_risk(use: Use, path: str) -> bool:
    scene = use.scene
    is_hosted = paths.name_of(path).startswith(("md:", "motherduck:"))
    if use.call.remote or is_hosted or not is_known(path):
        return True
    if scene.places.is_disposable(path):
        return False
    return bool(scene.places.rule_for_deleting(path)) or (os.path.exists(path) and not scene.config.get("undo.enabled"))
