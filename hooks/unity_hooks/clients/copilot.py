"""GitHub's Copilot CLI. Its hooks get Claude Code's names for tools, with other fields."""

from __future__ import annotations

import json

from unity_core.claude import MCP_PREFIX
from unity_hooks.clients.fields import field, text
from unity_hooks.event import Event, Reply
from unity_safety.action import READ, RUN, UNRELATED, WRITE, Action, Replacement
from unity_workflow.laws.reads import MANY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.clients.fields import Data


def read(event: Event, data: Data) -> list[Action]:
    tool, given = text(data, "tool_name"), data.get("tool_input") or {}
    event.listens = event.name != "Stop"
    path = text(given, "path")
    if tool == "Bash":
        action = Action(event, RUN, tool, command=text(given, "command"))
        action.in_background = given.get("mode") == "async" or bool(given.get("detach"))
        return [action]
    if tool == "Edit" and not path:
        from unity_hooks.clients import patches

        return patches.actions_of(
            event, given if isinstance(given, str) else text(given, "input") or text(given, "patch")
        )
    if tool == "Edit":
        change = Replacement(text(given, "old_str"), text(given, "new_str"))
        return [Action(event, WRITE, "edit", path=path, replacements=[change])]
    if tool == "Write":
        return [Action(event, WRITE, "create", path=path, content=text(given, "file_text"))]
    if tool == "Read":
        event.lines_shown = _lines_shown(data)
        return [Action(event, READ, "view", path=path)]
    if "-" in tool:  # SERVER-TOOL.
        from unity_hooks.clients import mcp

        return [mcp.action_of(event, MCP_PREFIX + "__".join(tool.rsplit("-", 1)), given)]
    return [Action(event, UNRELATED, tool)]


def _lines_shown(data: Data) -> tuple[int, int, int]:
    if text(data, "tool_result.text_result_for_llm").startswith("File too large to read at once"):
        return 1, 0, MANY
    first, last = field(data, "tool_input.view_range") or (1, -1)
    return first, MANY if last < 0 else last, MANY


def write(reply: Reply, event: Event) -> str:
    """It shows the user nothing from a hook, so the model is given those words too."""
    output: dict[str, str] = {}
    if reply.decision and event.name == "Stop":
        output |= {"decision": "block", "reason": reply.reason}
    elif reply.decision:
        output |= {"permissionDecision": reply.decision, "permissionDecisionReason": reply.reason}
    if words := dict.fromkeys([*reply.context, *reply.notices]):
        output["additionalContext"] = "\n\n".join(words)
    return json.dumps(output) if output else ""
