"""The original template's usage log. It has the same name as Unity's, so its lines are read where they are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from unity_workflow.usage import COUNTS

if TYPE_CHECKING:
    from unity_workflow.usage.lines import RequestLine


SMALLEST_FIRST = ("active_decomposed", "active_minor", "active_major")


def as_request(row: dict[str, Any]) -> RequestLine | None:
    """None for any other line, and for a turn whose counts that template could not find."""
    if "type" in row or not isinstance(row.get("ts"), str) or not any(row.get(name) for name in COUNTS):
        return None
    session = row.get("session_id") or "unknown"
    active = [row[tier] for tier in SMALLEST_FIRST if row.get(tier)]
    return {
        "type": "request",
        "id": row.get("message_id") or f"{session} {row['ts']}",
        "reply": None,
        "time": row["ts"],
        "session": session,
        "model": row.get("model"),
        "source": "main",
        "branch": row.get("branch"),
        "tasks": active[:1],
        "input_tokens": row.get("input_tokens") or 0,
        "cache_creation_input_tokens": row.get("cache_creation_input_tokens") or 0,
        "cache_read_input_tokens": row.get("cache_read_input_tokens") or 0,
        "output_tokens": row.get("output_tokens") or 0,
    }
