"""When a session's tools were running. A file that changed at any other time was changed by someone else."""

import os
import time
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from unity_core import worktree
from unity_core.claude import EDIT_TOOLS, MCP_PREFIX, SHELL_TOOLS, transcripts

RUNNING = (*SHELL_TOOLS, "Skill", MCP_PREFIX)
# A file's time lags by up to a tick of the kernel's clock. The client's times are cut to milliseconds.
CLOCK_SECONDS = 0.01
ROUNDING_SECONDS = 0.001
# The client writes its transcript about a tenth of a second late.
FLUSH_SECONDS = 0.5
POLL_SECONDS = 0.05
STILL_RUNNING = float("inf")


class ToolRun(NamedTuple):
    start: float
    end: float
    path: str  # The one file that it edits; empty for a command, which may change any.
    command: str


def changed_since(paths: list[str], moment: float) -> list[str]:
    return [path for path in paths if _changed_at(path) >= moment - CLOCK_SECONDS]


def changed_by_others(session_id: str, paths: list[str], since: float, *, between_calls: bool) -> list[str]:
    """Those of the paths whose last change, or whose deletion, no tool of the session accounts for."""
    if not paths or not (transcript := transcripts.find(session_id)):
        return []
    deadline = time.monotonic() + FLUSH_SECONDS
    while True:
        is_flushed = time.monotonic() >= deadline
        calls = _calls_around(transcript, paths, since)
        if between_calls and not is_flushed:  # A command with no result has most likely just ended.
            calls = [call for call in calls if call.path or call.end != STILL_RUNNING]
        paths = [path for path in paths if not _accounted_for(path, calls)]
        if is_flushed or not paths:
            return paths
        time.sleep(POLL_SECONDS)


def _changed_at(path: str) -> float:
    return worktree.changed_at(path) / 1e9


def _calls_around(transcript: str, paths: list[str], since: float) -> list[ToolRun]:
    if all(map(os.path.lexists, paths)):
        since = min(map(_changed_at, paths))
    recent = [path for path in transcripts.side_files(transcript) if os.path.getmtime(path) >= since]
    return [call for each in (transcript, *recent) for call in _calls(each, since)]


def _accounted_for(path: str, calls: list[ToolRun]) -> bool:
    moment, real = _changed_at(path), os.path.normcase(os.path.realpath(path))
    if any(call.path in ("", real) and call.start <= moment <= call.end + ROUNDING_SECONDS for call in calls):
        return True
    if os.path.lexists(path):
        return False
    # Its folder may have changed again since, so the time says little. The command will have named what is gone.
    names = [os.path.basename(path)]
    while not os.path.lexists(path := os.path.dirname(path)):
        names.append(os.path.basename(path))
    return any(name in call.command for call in calls for name in names)


def _calls(transcript: str, since: float) -> Iterator[ToolRun]:
    """Newest first. A result is logged after the hooks that follow the call, so a formatter's change is within it."""
    ends: dict[str, float] = {}
    for row in transcripts.rows_backwards(transcript, b'"tool_use'):
        try:
            moment = datetime.fromisoformat(row["timestamp"]).timestamp()
            blocks = [block for block in row["message"]["content"] if isinstance(block, dict)]
        except (KeyError, TypeError, ValueError):
            continue
        for block in blocks:
            if block.get("type") == "tool_result":
                ends[str(block.get("tool_use_id"))] = moment
            elif block.get("type") == "tool_use":
                end = ends.pop(str(block.get("id")), STILL_RUNNING)
                name, given = str(block.get("name")), block.get("input") or {}
                if name in EDIT_TOOLS:
                    path = os.path.join(str(row.get("cwd")), str(given.get("file_path") or given.get("notebook_path")))
                    yield ToolRun(moment, end, os.path.normcase(os.path.realpath(path)), "")
                elif name.startswith(RUNNING):
                    yield ToolRun(moment, end, "", str(given.get("command")))
        if moment < since and not ends:
            return
