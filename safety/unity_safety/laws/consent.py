"""A file tool may change a file that binds the model only with the user's consent. The guard sees to the shell.

The client protects `.claude/` itself, except when it bypasses permissions.
"""

import json
import os

from unity_core import files
from unity_core.config import binding
from unity_core.paths import is_within
from unity_core.project import OWN_LAWS
from unity_safety.action import Action, Verdict
from unity_safety.laws.rulings import leave_to_user
from unity_safety.laws.terms import names_a_check
from unity_safety.laws.write import Write


def check(action: Action, verdict: Verdict, write: Write) -> None:
    def holds_it(bound: str) -> bool:
        return is_within(write.path.lower(), os.path.realpath(bound).lower())

    loosens = any(holds_it(bound) and _may_loosen(bound, write) for bound in binding.paths(action.project))
    if loosens or (any(map(holds_it, binding.paths_of_other_clients(action.project))) and _concerns_hooks(write)):
        leave_to_user(action, verdict, write.name or write.path)


def _concerns_hooks(write: Write) -> bool:
    """In another client's file, in whatever format. A line such as `enabled = false` may be all that changes."""
    return not write.name or "hook" in f"{write.name} {write.before} {write.difference.added}".lower()


def _may_loosen(bound: str, write: Write) -> bool:
    if os.path.basename(bound) in binding.CLIENT_SETTINGS:
        before = files.read_text(write.path)
        after = write.text_after(before)
        return after is None or not _wiring(before) <= _wiring(after) or _disables(after) > _disables(before)
    if os.path.basename(bound) == OWN_LAWS and not write.exists:
        return names_a_check(write.difference.added)
    return True


def _wiring(settings: str) -> set[str]:
    """Unity's hooks in a settings file. The client takes none from a file that it cannot read."""
    try:
        hooks = json.loads(settings)["hooks"]
        handlers = [
            json.dumps([name, group.get("matcher"), handler], sort_keys=True)
            for name, groups in hooks.items()
            for group in groups
            for handler in group["hooks"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return set()
    return {handler for handler in handlers if "unity-hook" in handler}


def _disables(settings: str) -> bool:
    return '"disableAllHooks":true' in "".join(settings.split())
