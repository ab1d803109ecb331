"""Codex. It has no tool for reading, and changes files with patches."""

from __future__ import annotations

from unity_core.claude import MCP_PREFIX
from unity_hooks.clients import claude_code
from unity_hooks.clients.fields import text
from unity_hooks.event import Event
from unity_safety.action import RUN, UNRELATED, Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.clients.fields import Data


write = claude_code.write


def read(event: Event, data: Data) -> list[Action]:
    tool, command = text(data, "tool_name"), text(data, "tool_input.command")
    event.listens = event.name != "Stop"
    if tool == "Bash":
        return [Action(event, RUN, tool, command=command)]
    if tool == "apply_patch":
        event.enclosing_call = text(data, "parent_tool_use_id")
        from unity_hooks.clients import patches

        return patches.actions_of(event, command)
    if tool.startswith(MCP_PREFIX):
        from unity_hooks.clients import mcp

        return [mcp.action_of(event, tool, data.get("tool_input") or {})]
    return [Action(event, UNRELATED, tool)]
