"""The hook of a run. It lets the report through, and keeps an interactive run's record in step with the session."""

from __future__ import annotations

import json
import re
import sys
from typing import Any

from unity_dispatch import records

HEADLESS_EVENTS = ("PermissionRequest",)
INTERACTIVE_EVENTS = (*HEADLESS_EVENTS, "SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "StopFailure")
_ALLOW = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
_REPORT = re.compile(
    r"unity dispatch done --outcome (?:succeeded|failed) "
    r"(?:--summary '[^']*'|--summary-file - <<'(?P<end>[A-Z_]+)'\n(?:(?!(?P=end)).*\n)*(?P=end))\n?"
)


def is_report(command: str) -> bool:
    """Whether this is a report and nothing else, with a summary that is quoted so that no shell reads it.

    A permission rule is not enough: the client overrides it for a long summary, or one that holds JSON.
    """
    return bool(_REPORT.fullmatch(command))


def _follow(run_folder: str, event: dict[str, Any]) -> None:
    name = event["hook_event_name"]
    with records.editing(run_folder) as record:
        record.mark_running()
        record.switch_to(event["session_id"])  # /clear and /resume change it.
        if name in ("UserPromptSubmit", "Stop", "StopFailure"):
            record.busy = name == "UserPromptSubmit"
        if record.active:
            record.waiting_for = {
                "PermissionRequest": f"permission to use {event.get('tool_name')}",
                "Stop": "" if event.get("background_tasks") else "a reply",
                "StopFailure": f"a retry after {event.get('last_assistant_message') or 'an API error'}",
            }.get(name, "")


def main(run_folder: str) -> None:
    event = json.load(sys.stdin.buffer)
    asks_for_bash = (event["hook_event_name"], event.get("tool_name")) == ("PermissionRequest", "Bash")
    if asks_for_bash and is_report(event["tool_input"]["command"]):
        print(json.dumps(_ALLOW))
    elif records.load_run(run_folder).interactive:
        _follow(run_folder, event)


if __name__ == "__main__":
    main(sys.argv[1])
