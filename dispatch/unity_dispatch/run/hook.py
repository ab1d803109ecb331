"""The hook of a run. It lets the report and the check through, and keeps an interactive run in step with its record."""

import json
import re
import sys
import time
from typing import NotRequired, TypedDict

from unity_core import files
from unity_core.claude import QUESTION_TOOL
from unity_dispatch import checks, records, reports
from unity_dispatch.records import DispatchRecord

HEADLESS_EVENTS = ("PermissionRequest",)
INTERACTIVE_EVENTS = (*HEADLESS_EVENTS, "SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "StopFailure")
# In a run's folder: a failed check's output, on its way from the runner to an interactive session.
FEEDBACK = "feedback"
POLL_SECONDS = 0.1
# With this exit code, a Stop hook's stderr starts the model's next step.
_GO_ON = 2
_ALLOW = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
_REPORT = re.compile(
    r"unity dispatch done --outcome (?:succeeded|failed) "
    r"(?:--summary '[^']*'|--summary-file - <<'(?P<end>[A-Z_]+)'\n(?:(?!(?P=end)).*\n)*(?P=end))\n?"
)


class HookInput(TypedDict):
    hook_event_name: str
    session_id: str
    tool_name: NotRequired[str]
    tool_input: NotRequired[dict[str, str]]
    background_tasks: NotRequired[list[dict[str, str]]]
    last_assistant_message: NotRequired[str]


def is_report(command: str) -> bool:
    """Whether this is a report and nothing else, with a summary that is quoted so that no shell reads it.

    A permission rule is not enough: the client overrides it for a long summary, or one that holds JSON.
    """
    return bool(_REPORT.fullmatch(command))


def _is_check(command: str, record: DispatchRecord) -> bool:
    """Whether Unity would run this anyway, when the run ends or when it is merged."""
    if not record.verify or not command:
        return False

    return command in (record.verify, checks.settings_of(record).verify)


def _waiting_for(event: HookInput) -> str:
    name = event["hook_event_name"]
    if (name, event.get("tool_name")) == ("PermissionRequest", QUESTION_TOOL):
        return records.WAITS_FOR_ANSWER
    if name == "PermissionRequest":
        return f"permission to use {event.get('tool_name')}"
    if name == "StopFailure":
        return f"a retry after {event.get('last_assistant_message') or 'an API error'}"
    # A subagent's end will wake the model, but a command in the background may be a server that never ends.
    will_wake = any(task.get("type") != "shell" for task in event.get("background_tasks") or ())
    return "a reply" if name == "Stop" and not will_wake else ""


def _follow(run_folder: str, event: HookInput) -> None:
    name = event["hook_event_name"]
    with records.editing(run_folder) as record:
        record.mark_running()
        record.switch_to(event["session_id"])  # /clear and /resume change it.
        if name in ("UserPromptSubmit", "Stop", "StopFailure"):
            record.busy = name == "UserPromptSubmit"
        awaits_check = name == "Stop" and record.verify and reports.read(record)
        if record.active:
            record.waiting_for = "" if awaits_check else _waiting_for(event)
    if awaits_check and (feedback := _feedback(record)):
        print(feedback, file=sys.stderr)
        sys.exit(_GO_ON)


def _feedback(record: DispatchRecord) -> str:
    """Wait until the runner has settled the run, or has a failed check to hand back."""
    while records.load_run(record.run_folder).active:
        if feedback := files.read_text(record.path(FEEDBACK)):
            with records.editing(record.run_folder) as current:
                current.busy = True
            files.remove(record.path(FEEDBACK))
            return feedback
        time.sleep(POLL_SECONDS)
    return ""


def main(run_folder: str) -> None:
    event: HookInput = json.load(sys.stdin.buffer)
    record = records.load_run(run_folder)
    if (event["hook_event_name"], event.get("tool_name")) == ("PermissionRequest", "Bash"):
        command = event["tool_input"]["command"]
        if is_report(command) or _is_check(command.strip(), record):
            print(json.dumps(_ALLOW))
            return
    if record.interactive:
        _follow(run_folder, event)


if __name__ == "__main__":
    main(sys.argv[1])
