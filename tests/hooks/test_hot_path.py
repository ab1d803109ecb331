"""Everyday tool calls load only the modules in `hot_path.txt`, and none of Python's slow ones."""

import json
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from tests.support.sandbox import BIN

HOT_PATH = Path(__file__).with_name("hot_path.txt").read_text().split()
SLOW = {"typing", "dataclasses", "pathlib", "ast", "traceback", "click", "git", "filelock", "ruamel", "sqlite3"}
COMMANDS = [
    "ls -la",
    "git status",
    "cat README.md",
    "npm test",
    "pytest -q",
    "rm -f README.md",
    "git add -A && git commit -m Work",
]
EDIT = {"file_path": "README.md", "old_string": "App", "new_string": "Shop"}
CALLS = [
    *(("guard", "Bash", {"command": command}) for command in COMMANDS),
    ("guard", "mcp__docs__search", {"query": "retry"}),
    ("after-read", "Read", {"file_path": "README.md"}),
    ("before-edit", "Edit", EDIT),
    ("before-edit", "Write", {"file_path": "new.py", "content": ""}),
    ("after-tool", "Edit", EDIT),
]


@pytest.mark.parametrize(("hook", "tool", "given"), CALLS)
def test_an_everyday_call_stays_on_the_hot_path(project, hook, tool, given):
    event = json.dumps({"cwd": str(project), "session_id": "session-1", "tool_name": tool, "tool_input": given})
    project.hook("after-read", {"tool_name": "Read", "tool_input": {"file_path": "README.md"}})
    project.hook(hook, json.loads(event))  # The first call compiles any pack that it needs.
    done = project.sandbox.run(sys.executable, "-X", "importtime", BIN / "unity-hook", hook, stdin=event)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.partition("| site\n")[2].splitlines()}
    own = {name for name in loaded if name.startswith("unity_")}
    assert "unity_safety.action" in own
    assert [name for name in own if not any(fnmatchcase(name, pattern) for pattern in HOT_PATH)] == []
    assert loaded & SLOW == set()
