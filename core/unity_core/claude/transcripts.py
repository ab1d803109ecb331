"""Finding and reading the client's transcripts. They run to hundreds of megabytes, so memory stays bounded.

The format is the client's own affair: what is not recognised is skipped.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice

from unity_core import journal
from unity_core.claude import QUESTION_TOOL
from unity_core.claude.folders import client_config_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]

HEAD_LINES = 200
BLOCK_BYTES = 1 << 18
RECENT_BYTES = 8 * 1024 * 1024


class Opening:
    """Where and when a file began, and the session that it names. Later rows follow the model's `cd`."""

    def __init__(self, cwd: str, time: str, session: str = "") -> None:
        self.cwd = cwd
        self.time = time
        self.session = session


class Message:
    """`role` is user, assistant, tool or peer."""

    def __init__(self, id: str, role: str, text: str, time: str) -> None:
        self.id = id
        self.role = role
        self.text = text
        self.time = time


def projects_folder(config_dir: str | None = None) -> str:
    return os.path.join(os.path.expanduser(config_dir) if config_dir else client_config_dir(), "projects")


def find(session_id: str, config_dir: str | None = None) -> str | None:
    """A session's transcript, in whichever folder the session last was."""
    projects = projects_folder(config_dir)
    folders = os.listdir(projects) if os.path.isdir(projects) else []
    candidates = (os.path.join(projects, folder, f"{session_id}.jsonl") for folder in folders)
    return max(filter(os.path.isfile, candidates), key=os.path.getmtime, default=None)


def side_files(transcript: str) -> list[str]:
    """Those of the session's subagents, at any depth, and of its compactions."""
    subagents = os.path.join(transcript.removesuffix(".jsonl"), "subagents")
    if not os.path.isdir(subagents):
        return []
    return [
        os.path.join(folder, name)
        for folder, _, names in os.walk(subagents)
        for name in sorted(names)
        if name.endswith((".jsonl", ".jsonl.record"))
    ]


def is_loose_agent(path: str) -> bool:
    """Clients before 2.1 kept a subagent's file beside the sessions' own. Only its rows say whose it is."""
    return os.path.basename(path).startswith("agent-")


def rows(transcript: str | None, holding: bytes = b"") -> Iterator[Row]:
    """Only lines with `holding` in them are parsed, since parsing takes most of the time."""
    if not transcript or not os.path.isfile(transcript):
        return
    with open(transcript, "rb") as file:
        for line in journal.lines_of(file):
            if holding in line:
                yield journal.parse_line(line)


def rows_backwards(transcript: str | None, holding: bytes = b"", back_to: int = 0) -> Iterator[Row]:
    """`back_to` is the offset of a line's start."""
    if not transcript or not os.path.isfile(transcript):
        return
    with open(transcript, "rb") as file:
        end, unfinished = file.seek(0, os.SEEK_END), b""
        while end > back_to:
            start = file.seek(max(back_to, end - max(BLOCK_BYTES, len(unfinished))))
            lines = (file.read(end - start) + unfinished).split(b"\n")
            unfinished = lines.pop(0) if start > back_to else b""
            if len(unfinished) > journal.MAX_LINE_BYTES:
                unfinished = b""
            yield from (journal.parse_line(line) for line in reversed(lines) if line and holding in line)
            end = start


def time_of_result(transcript: str, call_id: str, after: int) -> float | None:
    """When a tool call ended, if the transcript has that past the byte `after`."""
    from datetime import datetime

    for row in rows_backwards(transcript, f'"tool_use_id":"{call_id}"'.encode(), after) if call_id else ():
        try:
            return datetime.fromisoformat(row["timestamp"]).timestamp()
        except (KeyError, TypeError, ValueError):
            continue
    return None


def has_ended(newest_first: Iterator[Row], tool: str, tool_input: dict[str, Any], after: float) -> bool:
    """Whether the latest such call has a result from after that time."""
    from datetime import datetime

    ended: dict[str, str] = {}
    for row in newest_first:
        try:
            for block in row["message"]["content"]:
                if block["type"] == "tool_result":
                    ended[block["tool_use_id"]] = row["timestamp"]
                elif block["type"] == "tool_use" and (block["name"], block["input"]) == (tool, tool_input):
                    return block["id"] in ended and datetime.fromisoformat(ended[block["id"]]).timestamp() > after
        except (KeyError, TypeError, ValueError):
            continue
    return False


def opening(transcript: str) -> Opening:
    began = ""
    try:
        for row in islice(rows(transcript), HEAD_LINES):
            began = began or str(row.get("timestamp") or "")
            if isinstance(row.get("cwd"), str):
                return Opening(row["cwd"], began, str(row.get("sessionId") or ""))
    except OSError:
        pass  # Whoever goes on to read it reports the error.
    return Opening("", began)


def title(transcript: str) -> str:
    """The name that the user gave the session, if any."""
    named = (row for row in rows_backwards(transcript, b'"custom-title"') if row.get("type") == "custom-title")
    return str(next(named, {}).get("customTitle") or "")


def file_shown(row: Row) -> Row | None:
    """The path and range of the text that a Read returned, or that the user attached, to the main agent."""
    match row:
        case {"isSidechain": True}:
            return None
        case {"toolUseResult": {"file": {"filePath": str(), "totalLines": int()} as shown}}:
            return dict(shown)
        case {"attachment": {"filename": str(path), "content": {"file": {"totalLines": int()} as shown}}}:
            return {**shown, "filePath": path}
    return None


def lines_in(shown: Row) -> tuple[int, int, int]:
    """The first and the last line of a file that was shown, and how many it had."""
    return shown["startLine"], shown["startLine"] + shown["numLines"] - 1, shown["totalLines"]


def typed_commands(transcript: str, word: str) -> Iterator[Message]:
    """The shell commands with this word, in any letter case, that the user lately typed after `!`."""
    for line in journal.read_tail(transcript, RECENT_BYTES).split("\n"):
        row = journal.parse_line(line) if word in line.lower() else {}
        if row.get("type") == "user" and not row.get("isSidechain") and not row.get("isMeta"):
            said = row.get("message", {}).get("content")
            if isinstance(said, str) and said.startswith("<bash-input>"):
                yield Message(str(row.get("uuid")), "user", said, row["timestamp"])


def copied_from(row: Row) -> str | None:
    """The session that made the request, if the row is a fork's copy."""
    forked = row.get("forkedFrom")
    parent = row.get("requestSessionId") or (forked.get("sessionId") if isinstance(forked, dict) else None)
    return parent if isinstance(parent, str) else None


def fork_parents(transcript: str) -> list[str]:
    """The sessions whose replies the transcript starts with, oldest first."""
    return list(dict.fromkeys(filter(None, map(copied_from, rows(transcript, b'"assistant"')))))


def total_cost(transcript: str | None, after: int = 0) -> float:
    """The total that the client saved when the session last ended, and counts on from when it resumes."""
    totals = (row for row in rows_backwards(transcript, b'"cost-state"', after) if row.get("type") == "cost-state")
    return float(next(totals, {}).get("totalCostUSD") or 0)


def messages_backwards(transcript: str | None) -> Iterator[Message]:
    """What was said and which tools were called, leaving out subagents and the client's own notes."""
    for row in rows_backwards(transcript, b'"uuid"'):
        try:
            messages = _messages_in(row)
        except (AttributeError, TypeError):
            continue
        yield from reversed(messages)


def _messages_in(row: Row) -> list[Message]:
    from unity_core.claude import markup

    if from_peer := _peer_message(row):
        return [from_peer]
    if row.get("type") not in ("user", "assistant") or row.get("isMeta") or row.get("isSidechain"):
        return []
    content = row.get("message", {}).get("content") or []
    blocks: list[Row] = [{"type": "text", "text": content}] if isinstance(content, str) else content
    messages = []
    for index, block in enumerate(blocks):
        name, time = f"{row.get('uuid')}.{index}", str(row.get("timestamp") or "")
        if block.get("type") == "text":
            role, text = row["type"], markup.without_escape_codes(str(block.get("text") or ""))
            if role == "user":
                role, text = markup.from_user(text)
            messages.append(Message(name, role, text, time))
        elif block.get("type") == "tool_use":
            messages.append(Message(name, "tool", describe_call(block.get("name", ""), block.get("input", {})), time))
    return [message for message in messages if message.text]


def _peer_message(row: Row) -> Message | None:
    """Another session's message is a row of its own between turns, and an attachment in the middle of one."""
    origin = (row.get("attachment") or row).get("origin")
    if not isinstance(origin, dict) or origin.get("kind") != "peer" or not origin.get("body"):
        return None
    text = f"{origin.get('name') or 'Another session'}: {origin['body']}"
    return Message(f"{row.get('uuid')}.0", "peer", text, row.get("timestamp", ""))


def describe_call(tool: str, tool_input: dict[str, Any]) -> str:
    """Uncut, so that a caller can mask secrets before it shortens the text."""
    from unity_core.claude import markup

    subject = next((tool_input[key] for key in ("command", "file_path", "url", "pattern") if key in tool_input), None)
    if tool == QUESTION_TOOL and isinstance(questions := tool_input.get("questions"), list):
        subject = " ".join(str(each.get("question")) for each in questions if isinstance(each, dict))
    return f"{tool}({subject or markup.in_words(tool_input)})"
