"""Google's Gemini CLI."""

from __future__ import annotations

import json
import os
import re

from unity_core.claude import MCP_PREFIX
from unity_core.clients import FAILED_CALL
from unity_hooks.clients.fields import field, text
from unity_hooks.event import Event, Reply
from unity_safety.action import READ, RUN, UNRELATED, WRITE, Action, Replacement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.clients.fields import Data


# A result starts with this unless it has the whole file.
_PART = r"(?:\s*IMPORTANT: .*\nStatus: )?Showing lines (\d+)-(\d+) of (\d+) total lines"


def read(event: Event, data: Data) -> list[Action]:
    if field(data, "tool_response.error"):
        event.name = FAILED_CALL
    if server := text(data, "mcp_context.server_name"):
        return [action_of(event, f"{MCP_PREFIX}{server}__{text(data, 'mcp_context.tool_name')}", data)]
    return [action_of(event, text(data, "tool_name"), data)]


def action_of(event: Event, tool: str, data: Data) -> Action:
    """Qwen Code began as a copy of Gemini CLI, and has most of its tools."""
    given = data.get("tool_input") or {}
    path = text(given, "file_path")
    if tool in ("run_shell_command", "monitor"):
        if folder := text(given, "dir_path") or text(given, "directory"):
            event.cwd = os.path.normpath(os.path.join(event.cwd, folder))
        action = Action(event, RUN, tool, command=text(given, "command"))
        action.in_background = tool == "monitor" or bool(given.get("is_background"))
        return action
    if tool == "write_file":
        return Action(event, WRITE, tool, path=path, content=text(given, "content"))
    if tool in ("replace", "edit"):
        everywhere = bool(given.get("allow_multiple") or given.get("replace_all"))
        change = Replacement(text(given, "old_string"), text(given, "new_string"), everywhere=everywhere)
        return Action(event, WRITE, tool, path=path, replacements=[change])
    if tool == "read_file":
        if part := re.match(_PART, text(data, "tool_response.llmContent")):
            event.lines_shown = int(part[1]), int(part[2]), int(part[3])
        return Action(event, READ, tool, path=path)
    if tool.startswith(MCP_PREFIX):
        from unity_hooks.clients import mcp

        return mcp.action_of(event, tool, given)
    return Action(event, UNRELATED, tool)


def write(reply: Reply, event: Event) -> str:
    """It ignores a denial in Claude Code's form."""
    output: dict[str, object] = {}
    if reply.decision:
        output |= {"decision": reply.decision, "reason": reply.reason}
    if reply.context:
        context = "\n\n".join(reply.context)
        output["hookSpecificOutput"] = {"hookEventName": event.name_as_sent, "additionalContext": context}
    if reply.notices:
        output["systemMessage"] = "\n".join(reply.notices)
    return json.dumps(output) if output else ""
