"""A hook in any client but Claude Code: whether it has anything to do, and what the adapters share."""

from __future__ import annotations

import json
import os
from binascii import crc32

from unity_core import clients, projects
from unity_core.clients import Client
from unity_core.system.startup import function_named
from unity_hooks.clients.fields import text
from unity_hooks.event import Event, Reply
from unity_hooks.running import failed, run_steps
from unity_hooks.wiring import GUARD_STEP, STEPS_IN_OTHER_CLIENTS
from unity_safety.action import RUN, UNRELATED, Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.clients.fields import Data

HEARD_AT = ("SessionStart", "UserPromptSubmit", "PostToolUse", clients.FAILED_CALL)
# The project's hooks that serve a client which runs Claude Code's, and the event of each.
_FOR_EDITORS = {"guard": "PreToolUse", "stop": "Stop"}
_FOR_COPILOT = _FOR_EDITORS | {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "before-edit": "PreToolUse",
    "other-tool": "PreToolUse",
    "after-tool": "PostToolUse",
    "after-read": "PostToolUse",
    "session-end": "SessionEnd",
}


def answer_user_hook(client: Client, data: Data) -> str:
    """`unity-hook client NAME`, which fires in every folder."""
    event = _event(client, data, client.events.get(text(data, "hook_event_name"), ""))
    return _answer(event, data) if projects.is_set_up_here(event.project) else ""


def answer_project_hook(hook: str, data: Data) -> str:
    if "COPILOT_PROJECT_DIR" not in os.environ:
        event = _event(clients.EDITORS, data, _FOR_EDITORS.get(hook, ""))
        is_other_event = hook == "guard" and text(data, "hook_event_name").lower() not in ("pretooluse", "")
        return "" if is_other_event else _answer(event, data)
    event = _event(clients.OTHERS["copilot"], data, _FOR_COPILOT.get(hook, ""))
    is_served_already = os.path.exists(event.client.hooks_path) and projects.is_set_up_here(event.project)
    return "" if is_served_already or event.name != event.name_as_sent else _answer(event, data)


def _event(client: Client, data: Data, name: str) -> Event:
    # A hook runs where the session started. In Codex, `cwd` is where the command runs.
    event = Event(text(data, "cwd") or os.getcwd(), text(data, "session_id"), start_folder=os.getcwd())
    event.client, event.name, event.name_as_sent = client, name, text(data, "hook_event_name")
    event.subagent, event.source = text(data, "agent_id"), text(data, "source")
    event.listens = name in HEARD_AT
    return event


def _answer(event: Event, data: Data) -> str:
    adapter, reply = f"unity_hooks.clients.{event.client.name}", Reply()
    try:
        event.actions = function_named(f"{adapter}.read")(event, data)
        _identify(event.actions, data)
    except Exception as error:
        failed(GUARD_STEP if event.name == "PreToolUse" else adapter, event, reply, error)
    else:
        reply = run_steps(STEPS_IN_OTHER_CLIENTS.get(event.name, ()), event, needs_install=event.name != "PreToolUse")
    if reply.decision and not event.client.can_ask:
        reply.decision = "deny"  # Codex would run the command.
    return str(function_named(f"{adapter}.write")(reply, event))


def _identify(actions: list[Action], data: Data) -> None:
    """Some clients give a call no id. It must be the same before and after the call."""
    given = json.dumps(data.get("tool_input"), ensure_ascii=False, sort_keys=True)
    call = text(data, "tool_use_id") or f"{crc32(given.encode('utf-8', 'replace')):08x}"
    for position, action in enumerate(actions):
        action.id = f"{call}+{position}" if position else call
        if action.kind == UNRELATED:
            action.arguments = given
        elif action.kind != RUN and not action.arguments:
            action.whole_call = given
