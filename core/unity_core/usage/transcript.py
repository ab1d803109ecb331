"""Reading usage out of the client's transcripts. The format is its own affair, so what is not recognised is skipped."""

from __future__ import annotations

import os
from binascii import crc32

from unity_core import journal
from unity_core.usage import COUNTS, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

    Entry = dict[str, Any]

_COST_COUNTS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens")
_TIME_KEY = b'"timestamp":'
_CHECKED_BYTES = 1024


def side_files(transcript: str) -> list[str]:
    """Those of the session's subagents, at any depth, and of its compactions."""
    return [
        os.path.join(folder, name)
        for folder, _, names in os.walk(os.path.join(transcript.removesuffix(".jsonl"), "subagents"))
        for name in sorted(names)
        if name.endswith((".jsonl", ".jsonl.record"))
    ]


def copied_from(row: Entry) -> str | None:
    """The session that made the request, if the line is a fork's copy."""
    return _text(row.get("requestSessionId")) or _text(_object(row.get("forkedFrom")).get("sessionId"))


class Reader:
    """Gives the entries that a file has gained. `place` is JSON-ready, and says where to go on next time."""

    def __init__(self, path: str, place: dict[str, Any], source: str) -> None:
        self.path = path
        self.place = place
        self.source = source
        self.restarted = False
        self.answered: bool | None = None  # Whether the last reply read ended its turn.

    def batches(self, size: int) -> Iterator[list[Entry]]:
        """Lists of about `size` entries. At each, `place` is just past them."""
        try:
            if os.path.getsize(self.path) == self.place.get("offset"):
                return
            file = open(self.path, "rb", buffering=1 << 18)  # noqa: SIM115
        except (FileNotFoundError, NotADirectoryError):
            return
        with file:
            offset = self._resume(file)
            batch: list[Entry] = []
            for line in journal.lines_of(file):
                if not line.endswith(b"\n") and len(line) < journal.MAX_LINE_BYTES:
                    break  # Still being written.
                offset += len(line)
                self._read(line, batch)
                if len(batch) >= size:
                    self.place |= {"offset": offset, "check": _checksum(file, offset)}
                    yield batch
                    batch = []
            self.place |= {"offset": offset, "check": _checksum(file, offset)}
            yield batch

    def _resume(self, file: BinaryIO) -> int:
        offset: int = self.place.get("offset", 0)
        if offset and _checksum(file, offset) != self.place.get("check"):  # The file was rewritten.
            self.place.clear()
            self.restarted = True
            return file.seek(0)
        return offset

    def _read(self, line: bytes, batch: list[Entry]) -> None:
        # Most bytes are in lines with no usage, and parsing those would take most of the time.
        if b'"usage"' not in line and b'"model_call"' not in line and b'"cost-state"' not in line:
            at = line.rfind(_TIME_KEY, -2000) + len(_TIME_KEY)
            if at >= len(_TIME_KEY) and (moment := line[at : at + 40].lstrip(b' "').partition(b'"')[0]).endswith(b"Z"):
                self.place["time"] = moment.decode("ascii", "replace")
            return
        row = journal.parse_line(line)
        self.place["time"] = _text(row.get("timestamp")) or self.place.get("time") or timestamp()
        attachment = _object(row.get("attachment"))
        if row.get("type") == "assistant":
            self._reply(row, batch)
        elif row.get("type") == "cost-state":
            self._cost(row, batch)
        elif attachment.get("type") == "model_call":
            self.place["model"] = _text(_object(attachment.get("sent")).get("model")) or self.place.get("model")
            came = _object(attachment.get("came"))
            source = "compaction" if attachment.get("source") == "compact" else "other"
            request = {"id": _text(came.get("requestId")) or _text(row.get("uuid")), "model": self.place["model"]}
            self._request(row, request | {"source": source}, came, batch)

    def _reply(self, row: Entry, batch: list[Entry]) -> None:
        message = _object(row.get("message"))
        self.answered = message.get("stop_reason") not in ("tool_use", "pause_turn")
        if message.get("model") != "<synthetic>":
            key = _text(message.get("id")) or _text(row.get("requestId")) or _text(row.get("uuid"))
            self._request(row, {"id": key, "model": _text(message.get("model")), "source": self.source}, message, batch)

    def _request(self, row: Entry, request: Entry, holder: Entry, batch: list[Entry]) -> None:
        used = _object(holder.get("usage"))
        counts = [_count(used.get(name)) for name in COUNTS]
        # Each block of a reply repeats its usage, and a fork may hold a copy with the counts zeroed.
        last_id, *last_counts = self.place.get("last") or [None]
        if last_id == request["id"]:
            counts = list(map(max, counts, last_counts))
        if not request["id"] or not any(counts) or [last_id, *last_counts] == [request["id"], *counts]:
            return
        self.place["last"] = [request["id"], *counts]
        branch = _text(row.get("gitBranch"))
        entry = {
            "type": "request",
            **request,
            "time": self.place["time"],
            "session": copied_from(row),
            "branch": None if branch == "HEAD" else branch,
        }
        batch.append(entry | dict(zip(COUNTS, counts, strict=True)))
        steps = used.get("iterations")
        for number, step in enumerate(map(_object, steps if isinstance(steps, list) else ())):
            if step.get("type") == "advisor_message":
                advice = {"id": f"{request['id']}/{number}", "model": _text(step.get("model")), "source": "advisor"}
                batch.append(entry | advice | {name: _count(step.get(name)) for name in COUNTS})

    def _cost(self, row: Entry, batch: list[Entry]) -> None:
        models = {
            model: {"usd": _amount(_object(used).get("costUSD"))}
            | {ours: _count(_object(used).get(theirs)) for ours, theirs in zip(COUNTS, _COST_COUNTS, strict=True)}
            for model, used in _object(row.get("modelUsage")).items()
        }
        total = {"started": _count(row.get("startTime")), "usd": _amount(row.get("totalCostUSD"))}
        if total["usd"] and total != self.place.get("cost"):
            self.place["cost"] = total
            guessed = row.get("hasUnknownModelCost") is True
            batch.append(
                {"type": "cost", "time": self.place["time"], **total, "models": models, "unknown_price": guessed}
            )


def _checksum(file: BinaryIO, offset: int) -> int:
    """Of the bytes just before `offset`, where it leaves the file."""
    start = file.seek(max(0, offset - _CHECKED_BYTES))
    return crc32(file.read(offset - start))


def _object(value: object) -> Entry:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _count(value: object) -> int:
    return int(_amount(value))


def _amount(value: object) -> float:
    return value if isinstance(value, int | float) and 0 < value < 2**53 else 0
