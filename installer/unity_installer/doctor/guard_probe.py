"""Showing the guard a command, as the client would."""

import json
import os
import subprocess
from collections.abc import Sequence

# Only ever shown to the guard, and harmless if it did run.
FORBIDDEN = "sudo true"


def fire(
    handler: Sequence[str], folder: str, command: str, timeout: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    event = {
        "session_id": "unity-doctor",  # The guard keeps this session out of its log.
        "hook_event_name": "PreToolUse",
        "cwd": folder,
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    env = os.environ | {"CLAUDE_PROJECT_DIR": folder}
    return subprocess.run(handler, input=json.dumps(event).encode(), env=env, capture_output=True, timeout=timeout)
