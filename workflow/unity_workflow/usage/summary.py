"""The requests summed as far as every report allows: by who is charged, by local day, and by run.

A run is a session's requests up to one of the totals that the client writes when it closes.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from unity_workflow.usage.lines import counts_of

if TYPE_CHECKING:
    from unity_workflow.usage.lines import CostLine


# A request: its origin's number, its time and the four counts.
Counted = tuple[int, str, int, int, int, int]


class Origin(NamedTuple):
    """Who is charged for a request."""

    session: str
    model: str
    branch: str
    tasks: tuple[str, ...]

    @classmethod
    def of(cls, session: object, model: object, branch: object, tasks: Iterable[object] | None) -> Origin:
        """From JSON, which someone may have edited."""
        return cls(str(session), str(model or ""), str(branch or ""), tuple(map(str, tasks or ())))


class Cost(NamedTuple):
    """The client's running total for a session, as of `time`."""

    session: str
    time: str
    started: int
    usd: float
    unknown_price: bool
    models: dict[str, float]
    counts: list[int]

    @classmethod
    def of(cls, line: CostLine) -> Cost:
        used = [(0, 0, 0, 0), *map(counts_of, line["models"].values())]
        return cls(
            str(line["session"]),
            str(line["time"]),
            int(line["started"]),
            float(line["usd"]),
            bool(line.get("unknown_price")),
            {str(model): float(spent["usd"]) for model, spent in line["models"].items()},
            [sum(map(int, column)) for column in zip(*used, strict=True)],
        )


class Span(NamedTuple):
    """The requests of one origin, run and day, with the times of the first and the last."""

    origin: Origin
    run: int
    day: str
    first: str
    last: str
    requests: int
    counts: list[int]


class Summary(NamedTuple):
    spans: list[Span]
    costs: list[Cost]


def totals_by_session(costs: Iterable[Cost]) -> dict[str, list[Cost]]:
    """Each session's totals in order."""
    sessions = defaultdict(list)
    for cost in sorted(costs, key=lambda cost: (cost.time, cost.usd)):
        sessions[cost.session].append(cost)
    return dict(sessions)


class Calendar:
    """Says which run and day a request falls in."""

    def __init__(self, costs: Iterable[Cost]) -> None:
        self._ends = {session: [cost.time for cost in own] for session, own in totals_by_session(costs).items()}

    def place(self, session: str, time: str) -> tuple[int, str]:
        return bisect_left(self._ends.get(session, ()), time), local_day(time)

    def still_holds(self, span: Span) -> bool:
        """Another time zone, or a total that came late, may cut through a span."""
        session = span.origin.session
        return self.place(session, span.first) == self.place(session, span.last) == (span.run, span.day)


def local_day(time: str) -> str:
    try:
        return datetime.fromisoformat(time[:16]).replace(tzinfo=UTC).astimezone().date().isoformat()
    except (ValueError, OverflowError, OSError):
        return ""


def with_requests(
    spans: list[Span], requests: Iterable[Counted], origins: list[Origin], calendar: Calendar
) -> list[Span]:
    """The spans, with those requests added."""
    by_origin = defaultdict(list)
    for number, time, uncached, written, read, output in requests:
        by_origin[number].append((time, uncached, written, read, output))
    merged = {(span.origin, span.run, span.day): span for span in spans}
    for number, own in by_origin.items():
        for span in _spans_of(origins[number], sorted(own), calendar):
            key = (span.origin, span.run, span.day)
            merged[key] = _joined(merged[key], span) if key in merged else span
    return list(merged.values())


def _spans_of(origin: Origin, in_order: list[tuple[str, int, int, int, int]], calendar: Calendar) -> list[Span]:
    """Halving until both ends agree works out far fewer local days than there are requests."""
    first, last = in_order[0][0], in_order[-1][0]
    run, day = calendar.place(origin.session, first)
    if len(in_order) > 1 and (not day or calendar.place(origin.session, last) != (run, day)):
        half = len(in_order) // 2
        return _spans_of(origin, in_order[:half], calendar) + _spans_of(origin, in_order[half:], calendar)
    _, *columns = zip(*in_order, strict=True)
    return [Span(origin, run, day, first, last, len(in_order), list(map(sum, columns)))]


def _joined(one: Span, other: Span) -> Span:
    return one._replace(
        first=min(one.first, other.first),
        last=max(one.last, other.last),
        requests=one.requests + other.requests,
        counts=[ours + theirs for ours, theirs in zip(one.counts, other.counts, strict=True)],
    )
