"""What Unity puts into a client's file, as a change of its text."""

import json
import shlex
from importlib import resources
from typing import Any

from unity_core.claude.handlers import HOOK_PROGRAM
from unity_core.clients import Client
from unity_core.errors import UnityError
from unity_installer.clients import commented_json
from unity_installer.tool import environment

# Before a tool and at a turn's end the project's check may run, and most clients take a timeout for a pass.
SECONDS = {"PreToolUse": 3700, "Stop": 3700, "SessionEnd": 3}
USUAL_SECONDS = 30


def is_plugin(client: Client) -> bool:
    return client.hooks_path.endswith(".js")


def is_ours(client: Client, command: object) -> bool:
    return HOOK_PROGRAM in str(command) and f" client {client.name} " in f"{command} "


def are_in(client: Client, text: str) -> bool:
    return (
        f"`unity client add {client.name}`" in text if is_plugin(client) else bool(_ours(client, _hooks(client, text)))
    )


def added(client: Client, text: str) -> str:
    """They go last, and those that are right stay, since Codex trusts a hook by its position."""
    if is_plugin(client):
        if text and not are_in(client, text):
            raise UnityError(f"{client.hooks_path} is not Unity's plugin.", fix="Rename it, then run this again.")
        plugin = resources.files(__package__).joinpath(f"{client.name}_plugin.js").read_text()
        return plugin.replace(json.dumps(HOOK_PROGRAM), json.dumps(str(environment.program(HOOK_PROGRAM))))
    for event in client.events:
        groups, wanted = _hooks(client, text).get(event, []), {"hooks": [_handler(client, event)]}
        if [groups[group] for _, group, _ in _ours(client, {event: groups})] != [wanted]:
            text = commented_json.append(_without(client, text, event), ("hooks", event), wanted)
    return text


def removed(client: Client, text: str, original: str) -> str:
    """What is then empty goes too, unless the `original` had it."""
    if is_plugin(client):
        return ""
    had = commented_json.parse(original, client.hooks_path)
    for event in dict.fromkeys(event for event, _, _ in _ours(client, _hooks(client, text))):
        text = _without(client, text, event)
        if not _hooks(client, text)[event] and event not in had.get("hooks", ()):
            text = commented_json.remove(text, ("hooks", event))
    if not _hooks(client, text) and "hooks" not in had:
        text = commented_json.remove(text, ("hooks",))
    return text


def precede_others(client: Client, text: str) -> bool:
    hooks = {} if is_plugin(client) else _hooks(client, text)
    return any(group + 1 < len(hooks[event]) for event, group, _ in _ours(client, hooks))


def _handler(client: Client, event: str) -> dict[str, object]:
    is_guard = client.events[event] == "PreToolUse"
    # 2 refuses the call, so a guard that crashes or is missing lets nothing through.
    command = (
        f"{shlex.quote(str(environment.program(HOOK_PROGRAM)))} client {client.name} || exit {2 if is_guard else 1}"
    )
    timeout = SECONDS.get(client.events[event], USUAL_SECONDS) * client.timeout_scale
    return {"type": "command", "command": command, "timeout": timeout} | (client.guard_fields if is_guard else {})


def _without(client: Client, text: str, event: str) -> str:
    groups = _hooks(client, text).get(event, [])
    for _, group, position in reversed(_ours(client, {event: groups})):
        del groups[group]["hooks"][position]
        inside = ("hooks", position) if groups[group]["hooks"] else ()
        text = commented_json.remove(text, ("hooks", event, group, *inside))
    return text


def _hooks(client: Client, text: str) -> dict[str, Any]:
    hooks = commented_json.parse(text, client.hooks_path).get("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in client.events):
        raise UnityError(
            f'In {client.hooks_path}, "hooks" must be an object with a list for each event.',
            fix="Correct that, then run this again.",
        )
    return hooks


def _ours(client: Client, hooks: dict[str, Any]) -> list[tuple[str, int, int]]:
    """The event of each, its group's position there, and its own in the group."""
    return [
        (event, number, position)
        for event in client.events
        for number, group in enumerate(hooks.get(event, ()))
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for position, handler in enumerate(group["hooks"])
        if isinstance(handler, dict) and is_ours(client, handler.get("command"))
    ]
