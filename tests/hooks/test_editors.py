"""Cursor and VS Code run the hooks in Claude Code's settings. These events follow their documents."""

import json

import pytest

from tests.support.sandbox import BIN
from unity_hooks.wiring import HOOKS


def cursor(project, tool, given):
    common = {"conversation_id": "c1", "cursor_version": "2.4.0", "workspace_roots": [str(project)], "cwd": ""}
    return common | {"hook_event_name": "preToolUse", "tool_name": tool, "tool_input": given}


def vs_code(project, tool, given):
    common = {"timestamp": "2027-01-01T10:30:00.000Z", "cwd": str(project), "session_id": "v1", "transcript_path": "t"}
    return common | {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given, "tool_use_id": "1"}


def answers(project, event, names):
    runs = [
        project.sandbox.run(BIN / "unity-hook", *name.split(), cwd=project, stdin="\ufeff" + json.dumps(event))
        for name in names
    ]
    return "".join(run.stdout for run in runs)


@pytest.mark.parametrize(
    ("editor", "shell", "edit"), [(cursor, "Shell", "Write"), (vs_code, "run_in_terminal", "replace_string_in_file")]
)
def test_nothing_harmless_is_blocked(project, editor, shell, edit):
    """VS Code ignores matchers, and both may leave out the hook's name."""
    before_tool = ["", *(name for name, hook in HOOKS.items() if "PreToolUse" in hook.events)]
    path = str(project / "README.md")
    for tool, given in ((shell, {"command": "npm test"}), (edit, {"file_path": path, "filePath": path, "content": ""})):
        assert answers(project, editor(project, tool, given), before_tool) == ""
    others = [name for name in HOOKS if name not in before_tool]
    assert answers(project, editor(project, "", {}) | {"hook_event_name": "Stop"}, ["", *others]) == ""
    assert answers(project, editor(project, shell, {"command": "sudo true"}), before_tool[1:]).count('"deny"') == 1
    assert not (project / ".claude/.unity-state/hook-failures.jsonl").exists()
