"""Each hook as a multiple of the bare interpreter's start, and the status line against ccstatusline.

    python -m benchmarks.hooks [PATH/TO/ccstatusline]

The session is in mid-work: a ledger of 100 tasks, one in progress, and a new reply in the transcript at each Stop.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import race, report, run_once
from tests.support.harness import PlayedSession, failures, reply_row
from tests.support.sandbox import BIN, CHECKOUT, Sandbox

BARE = "bare interpreter"


def installed_project(sandbox, name="work/app"):
    project = sandbox.repository(name)
    project.unity("install")
    tasks = [f"- [{'~' if number == 0 else ' '}] Task {number}: retry the upload\n" for number in range(100)]
    project.write("docs/TODO.md", "".join(tasks))
    project.commit()
    return project


def timed(session, command, **event):
    event = {"session_id": session.id, "cwd": str(session.project), "transcript_path": str(session.transcript)} | event
    env = session.project.sandbox.env | {"CLAUDE_PROJECT_DIR": str(session.project)}
    return run_once(command, stdin=json.dumps(event).encode(), cwd=session.project, env=env)


def timed_hook(session, hook, name, **fields):
    return timed(session, [BIN / "unity-hook", hook], hook_event_name=name, **fields)


def timed_prompt(session):
    return timed_hook(session, "prompt", "UserPromptSubmit", prompt="Add a retry to the upload step")


def timed_stop(session):
    session.log(reply_row(stop="tool_use"), {"type": "user", "content": "x" * 20_000}, reply_row())
    return timed_hook(session, "stop", "Stop", last_assistant_message="Done.")


def main(peer):
    with tempfile.TemporaryDirectory() as scratch:
        project = installed_project(Sandbox(scratch))
        session = PlayedSession(project)
        session.start()
        session.turn()

        def hook(*names, **fields):
            return lambda: timed_hook(session, *names, **fields)

        path = str(project / "README.md")
        edit = {"tool_name": "Edit", "tool_input": {"file_path": path, "old_string": "App", "new_string": "The app"}}
        lines = {"file": {"filePath": path, "startLine": 1, "numLines": 2, "totalLines": 2}}
        read = {"tool_name": "Read", "tool_input": {"file_path": path}, "tool_response": lines}
        status = json.loads((CHECKOUT / "tests/hooks/data/statusLine.json").read_text())
        status = {key: status[key] for key in ("model", "cost", "context_window", "prompt_cache", "version")}
        status_line = {"statusline": lambda: timed(session, [BIN / "unity-hook", "statusline"], **status)}

        bare = {BARE: lambda: timed(session, [sys.executable, "-c", "pass"])}
        frequent = {
            "prompt": lambda: timed_prompt(session),
            "guard": hook("guard", "PreToolUse", tool_name="Bash", tool_input={"command": "npm test -- --silent"}),
            "after-read": hook("after-read", "PostToolUse", **read),
            "before-edit": hook("before-edit", "PreToolUse", **edit),
            "after-tool": hook("after-tool", "PostToolUse", **edit),
            "stop": lambda: timed_stop(session),
            "yolo-wake (YOLO off)": hook("yolo-wake", "Stop"),
        }
        occasional = {
            "session-start": hook("session-start", "SessionStart", source="startup"),
            "command": hook("command", "UserPromptExpansion", command_name="workflow"),
            "snapshot": hook("snapshot", "PreCompact", trigger="auto"),
            "session-start (compact)": hook("session-start", "SessionStart", source="compact"),
            "stop-early": hook("stop-early", "Interrupt"),
            "session-end": hook("session-end", "SessionEnd"),
        }
        print("On every prompt or tool call (the limit is 3 x)")
        report(race(bare | frequent | status_line, rounds=40), BARE)
        print("Now and then")
        report(race(bare | occasional), BARE)
        if peer:
            print("The status line (the limit is 0.10 x)")
            rival = {"ccstatusline": lambda: timed(session, [shutil.which("node"), Path(peer).resolve()], **status)}
            report(race(rival | status_line), "ccstatusline")
        else:
            print("To compare status lines, run `npm install ccstatusline` and give the path of its program.")
        assert not failures(project), failures(project)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else shutil.which("ccstatusline"))
