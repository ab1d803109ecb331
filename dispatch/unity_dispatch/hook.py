"""The hook of an interactive run, which keeps its record in step with the session."""

from __future__ import annotations

import json
import sys

from unity_dispatch import records

EVENTS = ("SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "StopFailure")


def main(run_folder: str) -> None:
    event = json.load(sys.stdin.buffer)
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


if __name__ == "__main__":
    main(sys.argv[1])
