"""A program that no pack knows is given a verb that deletes. The entry's `names` are local tools with no model."""

import os

from unity_core.paths import is_within
from unity_safety.guard.packs.loading import PackEntry
from unity_safety.guard.packs.use import Danger, Use
from unity_safety.guard.packs.words import DELETING, verb_of
from unity_shell import models

MAX_POSITION = 4
_INTERPRETERS = ("python", "py", "node", "tsx", "ts-node", "bun", "deno", "ruby", "php", "vite-node", "jiti", "esno")


def deletes(use: Use, entry: PackEntry) -> Danger | None:
    is_local = use.program in entry.names or use.program.rstrip("0123456789.-") in entry.names
    if is_local or models.model_of(use.program) or _is_projects_own(use):
        return None
    if _is_removing_cmdlet(use):
        return Danger()
    words = use.words
    if use.args in (["delete"], ["drop"], ["erase"]):  # With nothing to delete, it is just a word.
        return None
    command = [word for at, word in enumerate(words.operands) if at not in words.likely_values][:MAX_POSITION]
    verbs = [word for word in command if verb_of(word) in DELETING and not os.path.lexists(use.call.resolve(word))]
    deletes = any(words.fit(f"... {verb}") for verb in verbs)
    return Danger() if deletes or words.fit_any(entry.says) else None


def _is_removing_cmdlet(use: Use) -> bool:
    in_powershell = use.call.parent is not None and use.call.parent.name in ("powershell", "pwsh")
    return in_powershell and use.program.startswith(("remove-", "unregister-"))


def _is_projects_own(use: Use) -> bool:
    """The model tries out the program that it is writing. A tool that the project merely installed is another thing."""
    call = use.call
    if call.parent and call.parent.name.rstrip("0123456789.") in _INTERPRETERS:
        return True
    if "/" not in call.executable or call.remote or call.executable.startswith("@"):
        return False
    path = call.resolve(call.executable, follow=False)
    installed = any(folder in path for folder in ("/node_modules/", "/vendor/", "venv/"))
    return not installed and any(is_within(path, root) for root in use.scene.places.roots)
