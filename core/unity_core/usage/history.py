"""Everything recorded for a project: the usage file, with the lines that describe the same thing merged."""

from __future__ import annotations

import os
import struct
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast
from zlib import crc32

from unity_core import journal
from unity_core.project import Project
from unity_core.usage import FILE, lines, original, snapshot
from unity_core.usage.requests import Requests
from unity_core.usage.summary import Calendar, Cost, Span, Summary, with_requests

if TYPE_CHECKING:
    from unity_core.usage.lines import Line

# Fewer new bytes than this are parsed faster than the snapshot is written.
WORTH_SAVING = 50_000
# Requests are summed in lots, to bound the memory that they take while unpacked.
LOT = 20_000
# Many small reads would starve the board's other threads: each one restarts their wait for the interpreter.
BUFFER_BYTES = 1 << 20


class UsageHistory:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._requests = Requests()
        self._costs: dict[tuple[str, int, float], Cost] = {}
        self._spans: list[Span] = []
        self._summed = 0  # How many of the requests the spans hold.
        self._costs_checked: int | None = None  # How many there were when the spans were last found to hold.
        self._size = self._checksum = 0  # Of the part of the file that has been read.
        self._matches_file = True  # Nothing has been taken in from beyond that part.
        if saved := snapshot.load(project.state_path(snapshot.NAME), project.path(FILE)):
            self._size, self._checksum, self._requests, (self._spans, costs) = saved
            self._costs = {(cost.session, cost.started, cost.usd): cost for cost in costs}
            self._summed = len(self._requests)
        self._saved_size = self._size
        self.read_on()

    def read_on(self) -> None:
        """Take in what the file has gained since it was last read."""
        try:
            if os.path.getsize(self.project.path(FILE)) == self._size:
                return
            import ujson

            with open(self.project.path(FILE), "rb", buffering=BUFFER_BYTES) as file:
                file.seek(self._size)
                for text in journal.lines_of(file):
                    row = journal.parse_line(text, ujson.loads)
                    is_news = self._add(original.as_request(row) or cast("Line", row))
                    if not text.endswith(b"\n") and len(text) < journal.MAX_LINE_BYTES:
                        self._matches_file &= not is_news
                        break  # It may still be being written.
                    self._move_past(text)
        except FileNotFoundError:
            pass

    def record(self, found: Iterable[Line]) -> list[Line]:
        """Add to the file those lines that say something new, and give them."""
        if not (news := [line for line in found if self._add(line)]):
            return []
        matched, self._matches_file = self._matches_file, False
        added, size = lines.append(self.project, news)
        if size == self._size + len(added):  # No other process wrote in between.
            self._move_past(added)
            self._matches_file = matched
        return news

    def preview(self, found: Iterable[Line]) -> None:
        """Count lines without adding them to the file."""
        for line in found:
            if self._add(line):
                self._matches_file = False

    def summary(self) -> Summary:
        costs = list(self._costs.values())
        calendar = Calendar(costs)
        requests = self._requests
        if self._costs_checked != len(costs) and not all(map(calendar.still_holds, self._spans)):
            self._forget_spans()
        self._costs_checked = len(costs)
        for start in range(self._summed, len(requests), LOT):
            self._spans = with_requests(self._spans, requests.between(start, start + LOT), requests.origins, calendar)
        self._summed = len(requests)
        summary = Summary(self._spans, costs)
        if self._matches_file and self._size - self._saved_size >= WORTH_SAVING:
            path = self.project.state_path(snapshot.NAME)
            snapshot.save(path, snapshot.Snapshot(self._size, self._checksum, self._requests, summary))
            self._saved_size = self._size
        return summary

    def summary_of(self, session: str, since: str) -> Summary:
        """One session's requests from a UTC time on. It has no dollars, which are known only for whole runs."""
        requests = self._requests.of_session(session, since)
        return Summary(with_requests([], requests, self._requests.origins, Calendar(())), [])

    def requests_by_session(self) -> Counter[str]:
        counted: Counter[str] = Counter()
        for span in self.summary().spans:
            counted[span.origin.session] += span.requests
        return counted

    def _forget_spans(self) -> None:
        self._spans, self._summed, self._saved_size = [], 0, 0

    def _move_past(self, text: bytes) -> None:
        self._size += len(text)
        self._checksum = crc32(text, self._checksum)

    def _add(self, line: Line) -> bool:
        """Whether the line said anything new. One of an unknown type, or a damaged one, says nothing."""
        try:
            if line["type"] == "request":
                position = self._requests.add(line)
                if position is not None and position < self._summed:  # It amends one that is in a span.
                    self._forget_spans()
                return position is not None
            if line["type"] == "cost":
                cost = Cost.of(line)
                return self._costs.setdefault((cost.session, cost.started, cost.usd), cost) is cost
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, struct.error):
            pass
        return False
