"""Settings that the client is known to accept. Asking it about a file takes three times as long as an install."""

import re
from typing import NamedTuple


class Fields(NamedTuple):
    """An object with no other keys than these."""

    shapes: dict[str, object]
    required: tuple[str, ...] = ()


class Each(NamedTuple):
    """A list, or an object with any keys, whose members all have one shape."""

    container: type
    shape: object


TEXT, TEXTS, POSITIVE = re.compile(r".+", re.DOTALL), Each(list, str), range(1, 1_000_000)
RULES = Each(list, re.compile(r"mcp__[\w-]+|[A-Z]\w*(\(.+\))?", re.DOTALL))
COMMAND: dict[str, object] = {"type": re.compile("command"), "command": TEXT}
HANDLER = COMMAND | {"args": TEXTS, "timeout": POSITIVE, "if": TEXT, "onFailure": re.compile("block")}
HANDLER |= {"async": bool, "asyncRewake": bool, "rewakeSummary": TEXT, "rewakeMessage": TEXT, "statusMessage": TEXT}
HANDLER |= {"powershell": TEXT}
GROUP = Fields({"matcher": str, "hooks": Each(list, Fields(HANDLER, required=tuple(COMMAND)))}, required=("hooks",))
EVENTS = (
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "UserPromptExpansion", "Notification", "PreCompact"),
    *("PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "Interrupt"),
    *("Stop", "StopFailure", "SubagentStart", "SubagentStop"),
)
PERMISSIONS: dict[str, object] = {"allow": RULES, "ask": RULES, "deny": RULES, "additionalDirectories": TEXTS}
PERMISSIONS["defaultMode"] = re.compile("default|acceptEdits|plan|bypassPermissions")
SETTINGS = Fields(
    {
        "$schema": re.compile(r"https://json\.schemastore\.org/claude-code-settings\.json"),
        "alwaysThinkingEnabled": bool,
        "attribution": Fields({"commit": str, "pr": str}),
        "cleanupPeriodDays": POSITIVE,
        "disabledMcpjsonServers": TEXTS,
        "enableAllProjectMcpServers": bool,
        "enabledMcpjsonServers": TEXTS,
        "enabledPlugins": Each(dict, bool),
        "env": Each(dict, str),
        "hooks": Fields(dict.fromkeys(EVENTS, Each(list, GROUP))),
        "includeCoAuthoredBy": bool,
        "model": TEXT,
        "outputStyle": TEXT,
        "permissions": Fields(PERMISSIONS),
        "spinnerTipsEnabled": bool,
        "statusLine": Fields(COMMAND | {"padding": range(100), "refreshInterval": POSITIVE}, required=tuple(COMMAND)),
    }
)


def fits(value: object, shape: object = SETTINGS) -> bool:
    """False says only that the client has to be asked."""
    if isinstance(shape, Fields):
        if not isinstance(value, dict) or not set(shape.required) <= value.keys() <= shape.shapes.keys():
            return False
        return all(fits(member, shape.shapes[key]) for key, member in value.items())
    if isinstance(shape, Each):
        if not isinstance(value, dict | list) or type(value) is not shape.container:
            return False
        return all(fits(member, shape.shape) for member in (value.values() if isinstance(value, dict) else value))
    if isinstance(shape, re.Pattern):
        return isinstance(value, str) and shape.fullmatch(value) is not None
    if isinstance(shape, range):
        return type(value) is int and value in shape
    return type(value) is shape
