"""OpenCode. Unity's plugin passes on its calls with Claude Code's names for the events."""

from __future__ import annotations

import json
import os

from unity_core.claude import MCP_PREFIX
from unity_hooks.clients.fields import field, text
from unity_hooks.event import Event, Reply
from unity_safety.action import READ, RUN, UNRELATED, WRITE, Action, Replacement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.clients.fields import Data


def read(event: Event, data: Data) -> list[Action]:
    tool, given = text(data, "tool_name"), data.get("tool_input") or {}
    path = text(given, "filePath")
    if tool == "bash":
        event.cwd = os.path.normpath(os.path.join(event.cwd, text(given, "workdir")))
        return [Action(event, RUN, tool, command=text(given, "command"))]
    if tool == "write":
        return [Action(event, WRITE, tool, path=path, content=text(given, "content"))]
    if tool == "edit":
        change = Replacement(
            text(given, "oldString"), text(given, "newString"), everywhere=bool(given.get("replaceAll"))
        )
        return [Action(event, WRITE, tool, path=path, replacements=[change])]
    if tool == "read":
        if field(data, "shown.totalLines"):
            event.lines_shown = data["shown"]["lineStart"], data["shown"]["lineEnd"], data["shown"]["totalLines"]
        return [Action(event, READ, tool, path=path)]
    if tool == "apply_patch":
        from unity_hooks.clients import patches

        return patches.actions_of(event, text(given, "patchText"))
    if "_" in tool and given:  # SERVER_TOOL.
        from unity_hooks.clients import mcp

        return [mcp.action_of(event, MCP_PREFIX + tool.replace("_", "__", 1), given)]
    return [Action(event, UNRELATED, tool)]


def write(reply: Reply, event: Event) -> str:
    return json.dumps({"refusal": reply.reason, "context": reply.context, "notices": reply.notices})
