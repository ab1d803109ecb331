"""Claude Code: its hook input as an `Event`, and a `Reply` as its hook output."""

from __future__ import annotations

import json
import os
import re

from unity_core.claude import EDIT_TOOLS, LEAVING_TOOL, MCP_PREFIX, PLAN_TOOL, SHELL_TOOLS
from unity_hooks.clients.fields import field, text
from unity_hooks.event import Event, Reply
from unity_safety.action import OTHER, READ, RUN, UNRELATED, WRITE, Action, Replacement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Context from any other event reaches nobody, or starts a new turn.
HEARD_AT = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "SessionStart")
# No field says that the user did not write a prompt, but notices come wrapped in a tag.
NOTICE_TAGS = ("<task-notification", "<teammate-message", "<cross-session-message", "<channel")
# A background shell may be a server that never ends.
AWAITED_TASKS = ("subagent", "workflow")
PASSING_ERRORS = ("rate_limit", "overloaded", "server_error", "max_output_tokens")
FIGURES = {
    "context_percent": "context_window.used_percentage",
    "context_size": "context_window.context_window_size",
    "cache_hit_ratio": "prompt_cache.hit_ratio",
    "cost_usd": "cost.total_cost_usd",
    "up_ms": "cost.total_duration_ms",
    "wait_ms": "cost.total_api_duration_ms",
    "5h_percent": "rate_limits.five_hour.used_percentage",
    "5h_resets_at": "rate_limits.five_hour.resets_at",
    "7d_percent": "rate_limits.seven_day.used_percentage",
    "7d_resets_at": "rate_limits.seven_day.resets_at",
}


def read(data: dict[str, Any]) -> Event:
    start_folder = os.environ.get("CLAUDE_PROJECT_DIR") or text(data, "workspace.project_dir")
    event = Event(data.get("cwd") or os.getcwd(), text(data, "session_id"), start_folder=start_folder)
    event.name = event.name_as_sent = text(data, "hook_event_name")
    event.subagent = text(data, "agent_id")
    event.transcript = text(data, "transcript_path")
    event.listens, event.ends_turn = event.name in HEARD_AT, event.name == "Stop"
    event.interactive = os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "cli"
    event.permission_mode = text(data, "permission_mode")
    event.prompt = _unless_a_notice(text(data, "prompt"))
    event.command, event.arguments = text(data, "command_name"), text(data, "command_args")
    event.source, event.trigger = text(data, "source"), text(data, "trigger")
    # A closed terminal gives the same reason as the end of a headless run.
    event.may_be_resumed = data.get("reason") == "other" and not event.interactive
    event.was_cut_off = data.get("reason") == "other" and event.interactive
    event.tool_input, event.subagent_kind = data.get("tool_input") or {}, text(data, "agent_type")
    event.actions = [_action(event, data)]
    _read_result(event, data)
    _read_end_of_turn(event, data)
    _read_status(event, data)
    return event


def sent(data: dict[str, Any]) -> bool:
    """Copilot CLI, Cursor and VS Code run the hooks in Claude Code's settings too, and add these fields."""
    is_inside_claude = "CLAUDE_PID" in os.environ and "COPILOT_PROJECT_DIR" not in os.environ
    return "cursor_version" not in data and ("timestamp" not in data or is_inside_claude)


def write(reply: Reply, event: Event) -> str:
    specific: dict[str, object] = {}
    output: dict[str, object] = {}
    if reply.is_permitted is not None:
        specific["decision"] = _permission(reply, event)
    elif reply.decision and event.name == "Stop":
        output |= {"decision": "block", "reason": reply.reason}
    elif reply.decision:
        specific |= {"permissionDecision": reply.decision, "permissionDecisionReason": reply.reason}
    if reply.context:
        specific["additionalContext"] = "\n\n".join(reply.context)
    if specific:
        name = "PreToolUse" if "permissionDecision" in specific else event.name_as_sent
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    if reply.notices:
        output["systemMessage"] = "\n".join(reply.notices)
    return json.dumps(output) if output else reply.text


def _permission(reply: Reply, event: Event) -> dict[str, object]:
    if not reply.is_permitted:
        return {"behavior": "deny", "message": reply.reason}
    if reply.answers:
        return {"behavior": "allow", "updatedInput": event.tool_input | {"answers": reply.answers}}
    if event.action.tool == PLAN_TOOL:  # Without an input, the client keeps this dialog open.
        return {"behavior": "allow", "updatedInput": event.tool_input}
    return {"behavior": "allow"}


def _action(event: Event, data: dict[str, Any]) -> Action:
    tool, given = text(data, "tool_name"), data.get("tool_input") or {}
    path = text(given, "file_path") or text(given, "notebook_path")
    if tool == "Read":
        action = Action(event, READ, tool, path=path)
    elif tool == "Write":
        action = Action(event, WRITE, tool, path=path, content=text(given, "content"))
    elif tool in EDIT_TOOLS:
        action = Action(event, WRITE, tool, path=path, replacements=_replacements(given))
    elif tool.startswith(MCP_PREFIX):
        from unity_hooks.clients import mcp

        action = mcp.action_of(event, tool, given)
    elif tool == LEAVING_TOOL:
        action = Action(event, OTHER, tool, command=_removal_of_worktree(event, given))
    elif tool and tool not in SHELL_TOOLS:
        action = Action(event, UNRELATED, tool)
        action.arguments = json.dumps(given, ensure_ascii=False, sort_keys=True)
    else:
        language = "powershell" if tool == "PowerShell" else "bash"
        action = Action(event, RUN, tool, command=given.get("command") or "", language=language)
    action.id = text(data, "tool_use_id")
    action.in_background = tool == "Monitor" or bool(given.get("run_in_background"))
    action.as_sent = data
    return action


def _removal_of_worktree(event: Event, given: dict[str, Any]) -> str:
    """The command that would do what the tool does. The call does not name the worktree, but the transcript does."""
    import shlex

    from unity_core import git
    from unity_core.claude.transcripts import rows_backwards

    rows = (row for row in rows_backwards(event.transcript, b'"worktree-state"') if row.get("type") == "worktree-state")
    entered, here = next(rows, {}), git.checkout_root(event.cwd) or event.cwd
    folder = here if git.main_checkout(here) != here else text(entered, "worktreeSession.worktreePath")
    if given.get("action") != "remove" or not folder:
        return ""
    is_as_entered = text(entered, "worktreeSession.worktreePath") == folder
    branch = text(entered, "worktreeSession.worktreeBranch") if is_as_entered else git.branch(folder)
    force = ["--force"] if given.get("discard_changes") else []
    in_main = ["git", "-C", git.main_checkout(folder)]
    commands = [[*in_main, "worktree", "remove", *force, folder]]
    if branch:
        commands.append([*in_main, "branch", "--delete", *force, branch])
    return " && ".join(map(shlex.join, commands))


def _replacements(given: dict[str, Any]) -> list[Replacement]:
    if "new_source" in given:
        return [Replacement(None, text(given, "new_source"))]
    return [
        Replacement(text(edit, "old_string"), text(edit, "new_string"), everywhere=bool(edit.get("replace_all")))
        for edit in given.get("edits") or [given]
    ]


def _read_result(event: Event, data: dict[str, Any]) -> None:
    event.text_before = text(data, "tool_response.originalFile")
    if field(data, "tool_response.file.totalLines") is not None:
        from unity_core.claude.transcripts import lines_in

        event.lines_shown = lines_in(data["tool_response"]["file"])
    elif text(data, "tool_response.type") == "file_unchanged":
        event.lines_shown_before = max(1, field(data, "tool_input.offset") or 1), field(data, "tool_input.limit")


def _read_end_of_turn(event: Event, data: dict[str, Any]) -> None:
    event.last_reply = text(data, "last_assistant_message")
    event.was_continued = bool(data.get("stop_hook_active"))
    tasks = data.get("background_tasks") or ()
    event.has_background_tasks = bool(tasks)
    event.awaits_subagents = any(text(task, "type") in AWAITED_TASKS for task in tasks)
    event.scheduled_prompts = tuple(text(cron, "prompt").strip() for cron in data.get("session_crons") or ())
    event.error = text(data, "error")
    # The client calls a lost connection unknown, and so it does a request that the API will refuse every time.
    is_lost_connection = event.error == "unknown" and not re.search(r"API Error: 4(?!08|09)\d\d\b", event.last_reply)
    event.error_will_pass = event.error in PASSING_ERRORS or is_lost_connection


def _read_status(event: Event, data: dict[str, Any]) -> None:
    event.model = text(data, "model.display_name") or text(data, "model.id")
    values = {name: field(data, path) for name, path in FIGURES.items()}
    event.figures = {
        name: value for name, value in values.items() if isinstance(value, int | float) and 0 <= value < 1e15
    }


def _unless_a_notice(prompt: str) -> str:
    words = prompt.strip()
    is_reminder = words.startswith("<system-reminder>") and words.endswith("</system-reminder>")
    return "" if not words or is_reminder or words.startswith(NOTICE_TAGS) else prompt
