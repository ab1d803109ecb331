"""A file tool may not change what the user has protected, any more than a command may."""

import os

from unity_core.project import PASSES
from unity_safety.action import Action, Verdict

RULE = "protected-path"


def judge(action: Action, verdict: Verdict) -> None:
    if action.whole_call and not verdict.allowed_once and os.path.isdir(action.project.path(PASSES)):
        from unity_safety.guard import passes

        verdict.allowed_once = passes.take(action)
    if verdict.allowed_once:
        return
    config = action.config
    if not (config.get("guard.protected_paths") and config.get("guard.enabled") and os.path.lexists(action.path)):
        return
    from unity_safety import stops
    from unity_safety.guard.places import Places

    places = Places(action.project, config, action.trace)
    if action.addition is None and places.rule_inside(action.trace.disk.resolve(action.path, None)) == RULE:
        reason = f"This would change a path that the user protected: {action.path}"
        verdict.deny(f"Unity's guard blocked this edit.\n[{RULE}] {reason}\n\nLeave that change to the user.")
        stops.note(action, verdict, "deny", RULE, reason, target=action.path)
