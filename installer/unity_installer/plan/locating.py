"""How a handler finds `unity-hook`. A checkout may also be used in a container, where the tool lies elsewhere."""

import json
import os
import shlex

from unity_core.claude import shell
from unity_core.claude.handlers import HOOK_PROGRAM, hook_name
from unity_core.system import platforms
from unity_installer.plan.settings import Entries, Key
from unity_installer.tool import environment

MAX_PLACES = 4
USUAL_PLACES = (f"~/.local/bin/{HOOK_PROGRAM}", HOOK_PROGRAM)
ABSENT = (
    "Unity guards this project but is not installed on this machine, so commands and edits are refused "
    "until you run its install-globally.sh here."
)
_DENIAL = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": ABSENT}
# What a hook prints in place of its answer. The others keep quiet.
WHEN_ABSENT = {
    ("hooks", "PreToolUse"): json.dumps({"hookSpecificOutput": _DENIAL}),
    ("hooks", "SessionStart"): json.dumps({"systemMessage": ABSENT}),
    ("statusLine",): "Unity is not installed on this machine",
}


def by_path(entries: Entries) -> Entries:
    """For a file that is this machine's alone."""
    program, result = str(environment.program(HOOK_PROGRAM)), dict(entries)
    for key, value in entries.items():
        if (name := hook_name(value)) is not None:
            result[key] = value | {"command": program if "args" in value else f"{shell.program_word(program)} {name}"}
    return result


def by_search(entries: Entries, present: Entries) -> Entries:
    """For a file in the project. The places that its `present` entries name on other machines stay."""
    if platforms.WINDOWS:
        return {key: _for_copilot(value) for key, value in by_path(entries).items()}
    places = shlex.join(_places(present))
    return {key: _searching(key, value, places) for key, value in entries.items()}


def without_places(entries: Entries) -> Entries:
    return {
        key: value if hook_name(value) is None else value | {"command": value["command"].partition("; do ")[2]}
        for key, value in entries.items()
    }


def _places(present: Entries) -> list[str]:
    own = str(environment.program(HOOK_PROGRAM))
    command = next((value["command"] for value in present.values() if hook_name(value) is not None), "")
    try:
        words = shlex.split(command.partition("; do ")[0])
    except ValueError:
        words = []
    named = [word for word in words if word.startswith("/") and (word == own or not os.path.exists(word))]
    return named if own in named else [own, *named][:MAX_PLACES]


def _searching(key: Key, value: object, places: str) -> object:
    if not isinstance(value, dict) or (name := hook_name(value)) is None:
        return value
    search = f'for u in {places} {" ".join(USUAL_PLACES)}; do command -v "$u" >/dev/null && exec "$u" {name}; done'
    otherwise = f"echo {shlex.quote(WHEN_ABSENT[key.path])}" if key.path in WHEN_ABSENT else "true"
    return {field: part for field, part in value.items() if field != "args"} | {"command": f"{search}; {otherwise}"}


def _for_copilot(value: object) -> object:
    """Copilot CLI runs these hooks too, but leaves out `args`."""
    if not isinstance(value, dict) or "args" not in value or (name := hook_name(value)) is None:
        return value
    return value | {"powershell": f"{shell.program_word(value['command'], powershell=True)} {name}"}
