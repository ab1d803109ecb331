"""Everything recorded for a project: the usage file, with the lines that describe the same thing merged."""

from __future__ import annotations

import os
from binascii import crc32
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from unity_core import journal
from unity_core.project import Project
from unity_workflow.usage import FILE, index, lines, original
from unity_workflow.usage.requests import Requests
from unity_workflow.usage.summary import Calendar, Cost, Summary, with_requests

if TYPE_CHECKING:
    from unity_workflow.usage.lines import Line


# Fewer new bytes than this are parsed faster than the index is written.
WORTH_SAVING = 50_000
# Many small reads would starve the board's other threads: each one restarts their wait for the interpreter.
BUFFER_BYTES = 1 << 20


class UsageHistory:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._index = index.load(project)
        self._requests = Requests(self._index)
        self._costs = {_identity(cost): cost for cost in self._index.costs}
        self._costs_checked: int | None = None  # How many there were when the spans were last found to hold.
        self._matches_file = True  # Nothing has been taken in from beyond the part of the file that was read.
        self._saved_size = self._index.size
        self.read_on()

    def read_on(self) -> None:
        """Take in what the file has gained since it was last read."""
        try:
            if os.path.getsize(self.project.path(FILE)) == self._index.size:
                return
            with open(self.project.path(FILE), "rb", buffering=BUFFER_BYTES) as file:
                file.seek(self._index.size)
                for text in journal.lines_of(file):
                    row = journal.parse_line(text)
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
        if size == self._index.size + len(added):  # No other process wrote in between.
            self._move_past(added)
            self._matches_file = matched
        return news

    def preview(self, found: Iterable[Line]) -> None:
        """Count lines without adding them to the file."""
        for line in found:
            if self._add(line):
                self._matches_file = False

    def summary(self) -> Summary:
        known = self._index
        known.costs = list(self._costs.values())
        calendar = Calendar(known.costs)
        if self._costs_checked != len(known.costs) and not all(map(calendar.still_holds, known.spans)):
            self._forget_spans()
        self._costs_checked = len(known.costs)
        for lot in self._requests.after(known.summed):
            known.spans = with_requests(known.spans, lot, known.origins, calendar)
        known.summed = self._requests.last_row
        if self._matches_file and known.size - self._saved_size >= WORTH_SAVING:
            index.save(self.project, known)
            self._saved_size = known.size
        return Summary(known.spans, known.costs)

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
        self._index.spans, self._index.summed, self._saved_size = [], 0, 0

    def _move_past(self, text: bytes) -> None:
        self._index.size += len(text)
        self._index.checksum = crc32(text, self._index.checksum)

    def _add(self, line: Line) -> bool:
        """Whether the line said anything new. One of an unknown type, or a damaged one, says nothing."""
        try:
            if line["type"] == "request":
                row = self._requests.add(line)
                if row and row <= self._index.summed:  # It amends one that is in a span.
                    self._forget_spans()
                return row is not None
            if line["type"] == "cost":
                cost = Cost.of(line)
                return self._costs.setdefault(_identity(cost), cost) is cost
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            pass
        return False


def _identity(cost: Cost) -> tuple[str, int, float]:
    return cost.session, cost.started, cost.usd
