"""The hook before a tool in each other agent, against the same call in Claude Code.

Run from the checkout:  python -m benchmarks.other_clients
"""

import json
import os
import tempfile
from functools import partial

from benchmarks.commands import lived_in
from benchmarks.timing import race, report, run_once
from tests.support.other_clients import patch
from tests.support.sandbox import BIN, Sandbox

CLAUDE = "claude"
SHELL_TOOLS = {CLAUDE: "Bash", "codex": "Bash", "copilot": "Bash", "gemini": "run_shell_command"}
SHELL_TOOLS |= {"qwen": "run_shell_command", "opencode": "bash"}


def edits(path):
    usual = {"file_path": path, "old_string": "value", "new_string": "amount"}
    return {
        CLAUDE: ("Edit", usual),
        "codex": ("apply_patch", {"command": patch(f"*** Update File: {path}", "@@", "-value = 100", "+amount = 100")}),
        "copilot": ("Edit", {"path": path, "old_str": "value", "new_str": "amount"}),
        "gemini": ("replace", usual),
        "qwen": ("edit", usual),
        "opencode": ("edit", {"filePath": path, "oldString": "value", "newString": "amount"}),
    }


def timed(project, client, tool, given):
    hook = ["client", client] if client != CLAUDE else ["before-edit" if tool == "Edit" else "guard"]
    event = {"hook_event_name": "BeforeTool" if client == "gemini" else "PreToolUse", "session_id": client}
    stdin = json.dumps(event | {"cwd": str(project), "tool_name": tool, "tool_input": given}).encode()
    return run_once([BIN / "unity-hook", *hook], stdin=stdin, cwd=project, env=project.sandbox.env)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        project = lived_in(Sandbox(scratch), 1)
        project.unity("config", "set", "laws.read-before-edit", "off")
        os.sync()
        calls = {
            command: {client: (tool, {"command": command}) for client, tool in SHELL_TOOLS.items()}
            for command in ("git status", "npm test", "rm -r drafts")
        }
        for name, by_client in (calls | {"an edit": edits(str(project / "src/part1/file100.py"))}).items():
            print(name)
            report(race({client: partial(timed, project, client, *call) for client, call in by_client.items()}), CLAUDE)


if __name__ == "__main__":
    main()
