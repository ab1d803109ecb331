"""The recorded requests, each once, whatever number of lines describe it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from unity_core.claude.transcripts import is_loose_agent
from unity_workflow.usage import prompt_size
from unity_workflow.usage.index import Index
from unity_workflow.usage.lines import counts_of
from unity_workflow.usage.summary import Counted, Origin

if TYPE_CHECKING:
    from unity_workflow.usage.lines import RequestLine


# No request has had more tokens than this, so a line that says so is damaged.
MAX_COUNT = 2**32
# Requests are handed out in lots, to bound the memory that they take.
LOT = 20_000
_COUNTED = "origin, time, uncached, written, read, output"


class ApiRequest(NamedTuple):
    reply: bytes  # Empty if it was recorded without a name.
    origin: int
    time: str
    counts: tuple[int, ...]


class Requests:
    """A request's key is its id. Further requests with that id add their reply's name to it."""

    def __init__(self, index: Index) -> None:
        self.origins = index.origins
        self._database = index.database
        self._numbers = {origin: number for number, origin in enumerate(self.origins)}

    @property
    def last_row(self) -> int:
        return self._database.execute("SELECT max(rowid) FROM requests").fetchone()[0] or 0

    def after(self, row: int) -> Iterator[list[Counted]]:
        rows = self._database.execute(f"SELECT {_COUNTED} FROM requests WHERE rowid > ?", [row])
        while lot := rows.fetchmany(LOT):
            yield lot

    def of_session(self, session: str, since: str) -> list[Counted]:
        rows = self._database.execute(f"SELECT {_COUNTED} FROM requests WHERE time >= ?", [since])
        return [row for row in rows if self.origins[row[0]].session == session]

    def add(self, line: RequestLine) -> int | None:
        """The request's row, if the line said anything new. Raises ValueError or TypeError for a damaged one."""
        request = self._request_of(line)
        key = str(line["id"]).encode("utf-8", "replace")
        if row := self._insert(key, request):
            return row
        row, earlier = self._find(key)
        if not self._same(earlier, request):
            key += b" " + request.reply
            if row := self._insert(key, request):
                return row
            row, earlier = self._find(key)
        if (merged := self._merged(earlier, request)) == earlier:
            return None
        update = f"UPDATE requests SET (reply, {_COUNTED}) = (?, ?, ?, ?, ?, ?, ?) WHERE rowid = ?"
        self._database.execute(update, (merged.reply, merged.origin, merged.time, *merged.counts, row))
        return row

    def _request_of(self, line: RequestLine) -> ApiRequest:
        counts = counts_of(line)
        if not (isinstance(sum(counts), int) and min(counts) >= 0 and max(counts) < MAX_COUNT):
            raise ValueError("a count is no whole number of tokens")
        if not line["time"].isascii():
            raise ValueError("its time is no time")
        origin = Origin.of(line["session"], line.get("model"), line.get("branch"), line.get("tasks"))
        if origin not in self._numbers:
            self._numbers[origin] = len(self.origins)
            self.origins.append(origin)
        reply = (line.get("reply") or "").encode("utf-8", "replace")
        return ApiRequest(reply, self._numbers[origin], line["time"], counts)

    def _insert(self, key: bytes, request: ApiRequest) -> int | None:
        """Its row; None if the key is taken."""
        values = (key, request.reply, request.origin, request.time, *request.counts)
        done = self._database.execute("INSERT OR IGNORE INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
        return done.lastrowid if done.rowcount else None

    def _find(self, key: bytes) -> tuple[int, ApiRequest]:
        found = self._database.execute(f"SELECT rowid, reply, {_COUNTED} FROM requests WHERE key = ?", [key])
        row, reply, origin, time, *counts = found.fetchone()
        return row, ApiRequest(reply, origin, time, tuple(counts))

    def _same(self, earlier: ApiRequest, later: ApiRequest) -> bool:
        """Whether two requests with one id are one."""
        if not later.reply or later.reply == earlier.reply:
            return True
        if earlier.reply:
            return False
        # Recorded without a name, and now read again from its transcript. It cannot have been recorded beforehand.
        same_session = self.origins[earlier.origin].session == self.origins[later.origin].session
        if same_session and later.time <= earlier.time:
            return True
        return prompt_size(earlier.counts) == prompt_size(later.counts)

    def _merged(self, earlier: ApiRequest, later: ApiRequest) -> ApiRequest:
        gains_a_name = later.reply and not earlier.reply
        if gains_a_name and prompt_size(earlier.counts) != prompt_size(later.counts):
            counts = later.counts  # The earlier were the largest of several requests, which are now told apart.
        else:
            counts = tuple(map(max, earlier.counts, later.counts))
        charged = later if _knows_better(self.origins[later.origin], self.origins[earlier.origin]) else earlier
        return ApiRequest(earlier.reply or later.reply, charged.origin, earlier.time, counts)


def _knows_better(later: Origin, first: Origin) -> bool:
    """The first line decides who is charged, unless it came from a fork's copy or named a subagent as the session."""
    if later.session == first.session:
        return bool(later.tasks) and not first.tasks
    return is_loose_agent(first.session)
