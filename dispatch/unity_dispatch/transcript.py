"""Reading the client's transcripts from the end, since they can run to hundreds of megabytes."""

from __future__ import annotations

import glob
import json
import mmap
import os
from collections.abc import Iterator
from typing import Any

from unity_core import journal
from unity_dispatch.records import DispatchRecord

# A task can be megabytes long and a tool call can hold a whole file. Replies are shown whole.
MAX_SHOWN = {"user": 4000, "tool": 300}


def find(session: str, config_dir: str | None) -> str | None:
    projects = os.path.join(os.path.expanduser(config_dir or "~/.claude"), "projects")
    return max(
        glob.glob(os.path.join(glob.escape(projects), "*", f"{session}.jsonl")), key=os.path.getmtime, default=None
    )


def _rows_backwards(path: str | None, holding: bytes) -> Iterator[dict[str, Any]]:
    if not path or not os.path.getsize(path):
        return
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = len(data)
        while (found := data.rfind(holding, 0, end)) >= 0:
            start = data.rfind(b"\n", 0, found) + 1
            data.seek(start)
            yield journal.parse_line(data.readline())
            end = start


def total_cost(session: str, config_dir: str | None) -> float:
    """The total that the client saved when the session last ended, and counts on from when it resumes."""
    rows = _rows_backwards(find(session, config_dir), b'"cost-state"')
    return next((float(row.get("totalCostUSD") or 0) for row in rows if row.get("type") == "cost-state"), 0.0)


def start_folder(path: str) -> str | None:
    """Later rows follow the model's `cd`, so this is the first one's."""
    with open(path, "rb") as file:
        for line in file:
            if b'"cwd"' in line and (cwd := journal.parse_line(line).get("cwd")):
                return str(cwd)
    return None


def messages_backwards(record: DispatchRecord) -> Iterator[dict[str, str]]:
    """What was said and which tools were called, in this run's sessions."""
    for session in reversed([*record.earlier_sessions, record.session]):
        for row in _rows_backwards(find(session, record.config_dir), b'"message"'):
            if row.get("type") not in ("user", "assistant") or row.get("isMeta") or row.get("isSidechain"):
                continue
            content = row["message"].get("content") or []
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            for index, block in reversed(list(enumerate(blocks))):
                if block.get("type") == "text":
                    role, text = row["type"], block.get("text", "")
                elif block.get("type") == "tool_use":
                    role, text = "tool", describe_call(block.get("name", ""), block.get("input", {}))
                else:
                    continue
                if len(text) > MAX_SHOWN.get(role, len(text)):
                    text = f"{text[: MAX_SHOWN[role]]} [...]"
                yield {"id": f"{row.get('uuid')}.{index}", "role": role, "text": text, "time": row.get("timestamp", "")}


def describe_call(tool: str, tool_input: dict[str, Any]) -> str:
    subject = next((tool_input[key] for key in ("command", "file_path", "url", "pattern") if key in tool_input), None)
    return f"{tool}({str(subject or json.dumps(tool_input, ensure_ascii=False))[: MAX_SHOWN['tool'] - 60]})"
