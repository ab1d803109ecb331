"""Qwen Code: Gemini CLI's tools, and Claude Code's answers."""

from __future__ import annotations

import os

from unity_core import git
from unity_hooks.clients import claude_code, gemini
from unity_hooks.clients.fields import text
from unity_hooks.event import Event
from unity_safety.action import OTHER, WRITE, Action, Replacement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.clients.fields import Data


write = claude_code.write


def read(event: Event, data: Data) -> list[Action]:
    tool = text(data, "tool_name")
    if event.name == "UserPromptSubmit" and not text(data, "prompt"):
        event.name = ""  # One follows every tool call.
    if tool == "notebook_edit":
        change = Replacement(None, text(data, "tool_input.new_source"))
        return [Action(event, WRITE, tool, path=text(data, "tool_input.notebook_path"), replacements=[change])]
    if tool == "exit_worktree" and text(data, "tool_input.action") == "remove":
        return [Action(event, OTHER, tool, command=_removal_of_worktree(event, data))]
    return [gemini.action_of(event, tool, data)]


def _removal_of_worktree(event: Event, data: Data) -> str:
    import shlex

    folder = os.path.join(git.checkout_root(event.project.root) or "", ".qwen/worktrees", text(data, "tool_input.name"))
    force = ["--force"] if text(data, "tool_input.discard_changes") else []
    return shlex.join(["git", "worktree", "remove", *force, folder])
