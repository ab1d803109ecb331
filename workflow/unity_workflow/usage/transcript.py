"""Reading usage out of one of the client's files. What is not recognised is skipped."""

from __future__ import annotations

import os
from binascii import crc32
from collections.abc import Iterator, Sequence

from unity_core import journal
from unity_core.claude.transcripts import copied_from
from unity_workflow.usage import COUNTS, replies, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO, TypedDict

    from unity_core.claude.transcripts import Row
    from unity_workflow.usage.lines import Line, ModelCost, RequestLine
    from unity_workflow.usage.replies import OpenReply

    class Place(TypedDict, total=False):
        """Where to go on reading, and what later lines depend on."""

        offset: int
        check: int
        time: str
        model: str | None
        user_lines: int
        open: dict[str, OpenReply]
        cost: list[float]

    # Its path, its session, and "main" or "subagent".
    SessionFile = tuple[str, str, str]


BATCH = 2000
OPEN_REPLIES = 8  # Old clients interleaved their subagents' replies in one file.
_TIME_KEY = b'"timestamp":'
_CHECKED_BYTES = 1024


class TranscriptReader:
    """Gives the usage lines for what a session's file has gained, and moves `place` on."""

    def __init__(self, file: SessionFile, place: Place) -> None:
        self.path, self.session, self.source = file
        self.place = place
        self.restarted = False
        self.answered: bool | None = None  # Whether the last reply read ended its turn.
        self._batch: list[Line] = []
        self._passed_over = b""  # The last line with a time, if it was not parsed.

    def batches(self, size: int) -> Iterator[list[Line]]:
        """Lists of about `size` lines. At each, `place` is just past them."""
        try:
            if os.path.getsize(self.path) == self.place.get("offset"):
                return
            file = open(self.path, "rb", buffering=1 << 18)  # noqa: SIM115
        except (FileNotFoundError, NotADirectoryError):
            return
        with file:
            offset = self._resume(file)
            for line in journal.lines_of(file):
                if not line.endswith(b"\n") and len(line) < journal.MAX_LINE_BYTES:
                    break  # Still being written.
                offset += len(line)
                # Most bytes are in lines with no usage, and parsing those would take most of the time.
                if b'"usage"' in line or b'"model_call"' in line or b'"cost-state"' in line:
                    self._read(journal.parse_line(line))
                    if len(self._batch) >= size:
                        yield self._take_batch(file, offset)
                else:
                    self._pass_over(line)
            yield self._take_batch(file, offset)

    def _resume(self, file: BinaryIO) -> int:
        offset = self.place.get("offset", 0)
        if offset and _checksum(file, offset) != self.place.get("check"):  # The file was rewritten.
            self.place = {}
            self.restarted = True
            offset = file.seek(0)
        self.place.setdefault("user_lines", 0)
        self.place.setdefault("open", {})
        return offset

    def _take_batch(self, file: BinaryIO, offset: int) -> list[Line]:
        self._catch_up_time()
        self.place["offset"] = offset
        self.place["check"] = _checksum(file, offset)
        batch, self._batch = self._batch, []
        return batch

    def _pass_over(self, line: bytes) -> None:
        if line.find(b'"user"', 0, 1000) >= 0:
            self.place["user_lines"] += 1
        if line.rfind(_TIME_KEY, -2000) >= 0:
            self._passed_over = line

    def _catch_up_time(self) -> None:
        """A total has no time of its own, and takes that of the line before it."""
        after_key = self._passed_over.rpartition(_TIME_KEY)[2][:40]
        moment = after_key.lstrip(b' "').partition(b'"')[0]
        if moment.endswith(b"Z"):
            self.place["time"] = moment.decode("ascii", "replace")
        self._passed_over = b""

    def _read(self, row: Row) -> None:
        moment = row.get("timestamp")
        if isinstance(moment, str) and moment:
            self.place["time"], self._passed_over = moment, b""
        else:
            self._catch_up_time()
            self.place.setdefault("time", timestamp())
        kind = row.get("type")
        if kind == "assistant":
            self._reply(row, _object(row.get("message")))
        elif kind == "user":
            self.place["user_lines"] += 1
        elif kind == "cost-state":
            self._cost(row)
        elif _object(row.get("attachment")).get("type") == "model_call":
            self._model_call(row, row["attachment"])

    def _reply(self, row: Row, message: Row) -> None:
        stop_reason = _text(message.get("stop_reason"))
        self.answered = stop_reason not in ("tool_use", "pause_turn")
        message_id = _text(message.get("id") or row.get("requestId") or row.get("uuid"))
        used = _object(message.get("usage"))
        counts = _counts(used)
        # A fork may hold a copy with the counts zeroed.
        if not message_id or not any(counts) or message.get("model") == "<synthetic>":
            return
        open_replies, user_lines = self.place["open"], self.place["user_lines"]
        ids = f"{message_id} {row.get('requestId')}"
        earlier = open_replies.pop(ids, None)
        if earlier and replies.continues(earlier, row, counts, user_lines):
            name = earlier["name"]
            counts = list(map(max, counts, earlier["counts"]))
            is_news = counts != earlier["counts"]
        else:
            name, is_news = replies.name_of(row, message_id, counts), True
        open_replies[ids] = {"name": name, "counts": counts, "stop_reason": stop_reason, "user_lines": user_lines}
        if len(open_replies) > OPEN_REPLIES:
            del open_replies[next(iter(open_replies))]
        if is_news:
            self._request(row, message_id, name, _text(message.get("model")), self.source, counts)
            if used.get("iterations"):
                self._advice(row, message_id, name, used["iterations"])

    def _advice(self, row: Row, message_id: str, name: str | None, steps: object) -> None:
        for number, step in enumerate(map(_object, steps if isinstance(steps, list) else ())):
            if step.get("type") == "advisor_message":
                self._request(row, f"{message_id}/{number}", name, _text(step.get("model")), "advisor", _counts(step))

    def _model_call(self, row: Row, call: Row) -> None:
        """One line says what was sent, and a later one what came."""
        self.place["model"] = _text(_object(call.get("sent")).get("model")) or self.place.get("model")
        came = _object(call.get("came"))
        request_id = _text(came.get("requestId") or row.get("uuid"))
        counts = _counts(_object(came.get("usage")))
        if request_id and any(counts):
            source = "compaction" if call.get("source") == "compact" else "other"
            self._request(row, request_id, _text(row.get("uuid")), self.place["model"], source, counts)

    def _request(
        self, row: Row, request_id: str, name: str | None, model: str | None, source: str, counts: Sequence[int]
    ) -> None:
        branch = _text(row.get("gitBranch"))
        uncached, written, read, output = counts
        request: RequestLine = {
            "type": "request",
            "id": request_id,
            "reply": name,
            "time": self.place["time"],
            "session": copied_from(row) or self.session,
            "model": model,
            "source": source,
            "branch": None if branch == "HEAD" else branch,
            "tasks": [],
            "input_tokens": uncached,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": read,
            "output_tokens": output,
        }
        self._batch.append(request)

    def _cost(self, row: Row) -> None:
        started, usd = int(_amount(row.get("startTime"))), _amount(row.get("totalCostUSD"))
        if not usd or [started, usd] == self.place.get("cost"):
            return
        self.place["cost"] = [started, usd]
        self._batch.append(
            {
                "type": "cost",
                "time": self.place["time"],
                "session": self.session,
                "started": started,
                "usd": usd,
                "models": {name: _model_cost(_object(used)) for name, used in _object(row.get("modelUsage")).items()},
                "unknown_price": row.get("hasUnknownModelCost") is True,
            }
        )


def _model_cost(used: Row) -> ModelCost:
    return {
        "usd": _amount(used.get("costUSD")),
        "input_tokens": int(_amount(used.get("inputTokens"))),
        "cache_creation_input_tokens": int(_amount(used.get("cacheCreationInputTokens"))),
        "cache_read_input_tokens": int(_amount(used.get("cacheReadInputTokens"))),
        "output_tokens": int(_amount(used.get("outputTokens"))),
    }


def _checksum(file: BinaryIO, offset: int) -> int:
    """Of the bytes just before `offset`, where it leaves the file."""
    start = file.seek(max(0, offset - _CHECKED_BYTES))
    return crc32(file.read(offset - start))


def _counts(used: Row) -> list[int]:
    return [count if type(count) is int and count >= 0 else int(_amount(count)) for count in map(used.get, COUNTS)]


def _object(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _amount(value: object) -> float:
    return value if isinstance(value, (int, float)) and 0 < value < 2**53 else 0
