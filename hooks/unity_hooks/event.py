"""What the client sent to a hook, and what the hook sends back."""

from __future__ import annotations

import json
import os
from functools import cached_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_core.config import Config
    from unity_core.guard_log import Entry
    from unity_core.laws import Law
    from unity_core.project import Project
    from unity_core.session import Session
    from unity_hooks.shell.trace import Trace

# The client replaces longer context with its first 2,000 characters and a file path.
CONTEXT_CAP = 10_000
MACHINE_PROMPTS = ("<task-notification", "<teammate-message", "<cross-session-message", "<channel")


def length(text: str) -> int:
    """As the client counts it, in UTF-16 code units."""
    return len(text) if text.isascii() else len(text.encode("utf-16", "replace")) // 2 - 1


class Event:
    """A hook's input. The project, its settings and the session are looked up on first use."""

    def __init__(self, data: dict[str, Any], *, rehearsal: bool = False) -> None:
        self.data = data
        self.rehearsal = rehearsal  # Only the verdict is wanted: nothing is logged, counted, saved or used up.
        self.allowed_once = False  # The user let this command through, so no step stops it. The guard's step sets it.
        self.name: str = data.get("hook_event_name") or ""
        self.cwd: str = data.get("cwd") or os.getcwd()
        self.tool_name: str = data.get("tool_name") or ""
        self.tool_input: dict[str, Any] = data.get("tool_input") or {}
        self.in_subagent = bool(data.get("agent_id"))
        self.interactive = os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "cli"
        self.transcript: str = data.get("transcript_path") or ""
        self.edited_path: str = "" if self.tool_name == "Read" else str(self.tool_input.get("file_path") or "")

    @cached_property
    def start_folder(self) -> str:
        workspace = self.data.get("workspace") or {}
        return os.environ.get("CLAUDE_PROJECT_DIR") or workspace.get("project_dir") or self.cwd

    @cached_property
    def project(self) -> Project:
        from unity_core.project import find_project

        return find_project(self.start_folder, self.cwd)

    @property
    def laws(self) -> list[Law]:
        return self.config.law_book.laws

    @cached_property
    def user_prompt(self) -> str:
        """The prompt, if the user wrote it.

        No field says so: notices come wrapped in a tag, and scheduled prompts were listed at the last Stop.
        """
        prompt = str(self.data.get("prompt") or "")
        words = prompt.strip()
        by_machine = (
            words.startswith(MACHINE_PROMPTS)
            or (words.startswith("<system-reminder>") and words.endswith("</system-reminder>"))
            or self._was_scheduled(words)
        )
        return prompt if words and not by_machine else ""

    def _was_scheduled(self, prompt: str) -> bool:
        if not (scheduled := self.session.read("scheduled").get("prompts")):
            return False
        from unity_core import secrets

        return secrets.mask(prompt, self.project) in scheduled

    @cached_property
    def command(self) -> str:
        """What a shell tool, or an MCP tool that takes a command, would run."""
        if self.tool_name.startswith("mcp__"):
            from unity_hooks.mcp import command_of

            return command_of(self.tool_input)
        return self.tool_input.get("command") or ""

    @cached_property
    def trace(self) -> Trace:
        """What a shell tool's command would do. It is worked out once, for all the steps."""
        from unity_hooks.shell.follow import follow, language_of

        # The client gives this variable to hooks, but not to the model's shell.
        env = {name: value for name, value in os.environ.items() if name != "CLAUDE_PROJECT_DIR"}
        return follow(self.command, language_of(self.tool_name), self.cwd, env)

    @cached_property
    def config(self) -> Config:
        from unity_core.config import load_config

        return load_config(self.project)

    @cached_property
    def session(self) -> Session:
        from unity_core.session import Session

        return Session(self.project, str(self.data.get("session_id") or ""))


class Reply:
    """Collects what the steps of one hook have to say. There is no way to grant a permission."""

    def __init__(self) -> None:
        self.context: list[str] = []  # For the model.
        self.notices: list[str] = []  # For the user.
        self.text = ""  # Plain output: the status line, or instructions for the summariser.
        self.wake = ""  # Starts a new turn, from an asyncRewake hook.
        self.decision = ""
        self.reason = ""
        self.stops: list[Entry] = []  # The rules behind the decision; see `stops.note`.

    def deny(self, reason: str) -> None:
        self.reason = f"{self.reason}\n\n{reason}" if self.decision == "deny" else reason
        self.decision = "deny"

    def ask(self, reason: str) -> None:
        if not self.decision:
            self.decision, self.reason = "ask", reason

    def render(self, event_name: str) -> str:
        specific: dict[str, str] = {}
        if self.decision:
            specific |= {"permissionDecision": self.decision, "permissionDecisionReason": self.reason}
        if self.context:
            specific["additionalContext"] = "\n\n".join(self.context)
        output: dict[str, object] = (
            {"hookSpecificOutput": {"hookEventName": event_name, **specific}} if specific else {}
        )
        if self.notices:
            output["systemMessage"] = "\n".join(self.notices)
        return json.dumps(output) if output else self.text
