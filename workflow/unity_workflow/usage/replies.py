"""Telling which lines of a transcript belong to one request.

A reply takes a line for each of its blocks, and a fork copies those lines. Its message id is not enough to go by,
since some gateways give every reply the same one.
"""

from __future__ import annotations

from collections.abc import Sequence

from unity_workflow.usage import prompt_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from unity_core.claude.transcripts import Row

    class OpenReply(TypedDict):
        """A reply that may gain lines. It is kept in the session's state between turns."""

        name: str | None
        counts: Sequence[int]
        stop_reason: str | None
        user_lines: int  # How many the file had before this reply's last line.


MID_TURN = (None, "tool_use", "pause_turn")


def name_of(row: Row, message_id: str, counts: Sequence[int]) -> str | None:
    """What sets apart the request that starts on this line, and is the same in a fork's copy."""
    if reference := row.get("requestRef"):  # The client's own, where it is new enough.
        return str(reference)
    if _is_anthropics(message_id):  # These never repeat, while a side question may replay one under a new request id.
        return None
    if request_id := row.get("requestId"):  # A gateway may repeat this one too.
        return f"{request_id} {prompt_size(counts)}"
    forked = row.get("forkedFrom")
    if isinstance(forked, dict) and forked.get("messageUuid"):
        return str(forked["messageUuid"])
    return str(row["uuid"]) if row.get("uuid") else None


def _is_anthropics(message_id: str) -> bool:
    prefix, _, serial = message_id.rpartition("_")
    return prefix in ("msg", "msg_bdrk", "msg_vrtx") and len(serial) == 24 and serial.startswith("01")


def continues(reply: OpenReply, row: Row, counts: Sequence[int], user_lines: int) -> bool:
    """Whether a line with the same ids as an earlier reply is a further block of it."""
    if "requestRef" in row:
        return bool(reply["name"] == row["requestRef"])
    user_spoke = user_lines != reply["user_lines"]  # A tool's result counts, and may lie between two blocks.
    if user_spoke and reply["stop_reason"] not in MID_TURN:
        return False
    before, now = prompt_size(reply["counts"]), prompt_size(counts)
    if before and now and before != now:
        # A reply that is still streaming may correct the size that it opened with.
        return not user_spoke and reply["stop_reason"] is None
    return True
