"""Cursor and VS Code, from their documents alone. Only their terminal commands are judged."""

from __future__ import annotations

import os

from unity_hooks.clients import claude_code
from unity_hooks.clients.fields import text
from unity_hooks.event import Event
from unity_safety.action import READ, RUN, Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.clients.fields import Data


SHELL_TOOLS = ("Shell", "run_in_terminal", "Bash")

write = claude_code.write


def read(event: Event, data: Data) -> list[Action]:
    tool = text(data, "tool_name")
    event.session_id = event.session_id or text(data, "conversation_id") or text(data, "sessionId")
    folder = text(data, "tool_input.working_directory") or text(data, "cwd") or (data.get("workspace_roots") or [""])[0]
    event.cwd = os.path.normpath(os.path.join(event.cwd, folder))
    if tool not in SHELL_TOOLS:
        return [Action(event, READ, tool)]
    language = "powershell" if os.name == "nt" else "bash"
    return [Action(event, RUN, tool, command=text(data, "tool_input.command"), language=language)]
