"""Summing the history into rows, as `unity usage` and the board show them."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from datetime import UTC, date, datetime
from functools import cache
from typing import Any

from unity_core.usage import COUNTS, hit_ratio
from unity_core.usage.dollars import spent_in_run, totals_by_session
from unity_core.usage.history import Cost, Origin, UsageHistory

GROUPINGS = ("day", "session", "model", "branch", "task")
FIELDS = ("requests", *COUNTS)

# The requests and four counts of each origin and day.
Cells = dict[tuple[Origin, str], list[int]]


class _Row:
    def __init__(self) -> None:
        self.sums = [0] * len(FIELDS)
        self.usd: float | None = None
        self.estimated = False
        self.unpriced = 0

    def as_dict(self) -> dict[str, Any]:
        return dict(zip(FIELDS, self.sums, strict=True)) | {
            "cache_hit_ratio": hit_ratio(self.sums[1:]),
            "cost_usd": None if self.usd is None else round(self.usd, 8),
            "cost_estimated": self.estimated,
            "unpriced_requests": self.unpriced,
        }


def usage_report(history: UsageHistory, by: str = "day", since: date | None = None) -> dict[str, Any]:
    """What `unity usage --json` prints. The rows add up to the totals."""
    return usage_reports(history, [by], since)[0]


def usage_reports(history: UsageHistory, groupings: list[str], since: date | None = None) -> list[dict[str, Any]]:
    """A report for each grouping, from one pass over the requests."""
    tables = [_Table(by, since.isoformat() if since else "") for by in groupings]
    totals = totals_by_session(history.costs.values())
    runs = _runs(history, totals)
    for (session, number), cells in runs.items():
        for table in tables:
            table.add_tokens(cells, priced=number < len(totals.get(session, ())))
    families = defaultdict(list)
    for cost in history.costs.values():
        families[cost.started].append(cost)
    for session, costs in totals.items():
        for number, cost in enumerate(costs):
            cells = runs.get((session, number), {})
            own_counts = [sum(sums[field] for sums in cells.values()) for field in range(1, len(FIELDS))]
            for model, usd in spent_in_run(cost, own_counts, families[cost.started]).items():
                for table in tables:
                    table.add_dollars(cost, model, usd, cells)
    return [table.as_dict() for table in tables]


def _runs(history: UsageHistory, totals: dict[str, list[Cost]]) -> dict[tuple[str, int], Cells]:
    """The requests of each session, split where the client wrote a total."""
    ends = {session: [cost.time for cost in costs] for session, costs in totals.items()}
    runs: dict[tuple[str, int], Cells] = defaultdict(lambda: defaultdict(lambda: [0] * len(FIELDS)))
    for origin, time, (uncached, written, read, output) in history.requests():
        sums = runs[origin[0], bisect_left(ends.get(origin[0], ()), time)][origin, _local_day(time[:16])]
        sums[0] += 1
        sums[1] += uncached
        sums[2] += written
        sums[3] += read
        sums[4] += output
    return runs


@cache
def _local_day(utc_minute: str) -> str:
    try:
        return datetime.fromisoformat(utc_minute).replace(tzinfo=UTC).astimezone().date().isoformat()
    except (ValueError, OverflowError, OSError):
        return ""


class _Table:
    def __init__(self, by: str, since: str) -> None:
        self.by = by
        self.since = since
        self.rows: dict[str, _Row] = defaultdict(_Row)
        self.whole = _Row()

    def keys(self, origin: Origin, day: str) -> tuple[str, ...]:
        """The rows that share a cell: several, if several tasks were in progress, and none before `since`."""
        if day < self.since:
            return ()
        session, model, branch, tasks = origin
        keys = {"day": (day,), "session": (session,), "model": (model,), "branch": (branch,), "task": tasks}[self.by]
        return keys if any(keys) else (f"(no {self.by})",)

    def add_tokens(self, cells: Cells, priced: bool) -> None:
        for (origin, day), sums in cells.items():
            keys = self.keys(origin, day)
            for position, key in enumerate(keys):
                share = [amount // len(keys) + (position < amount % len(keys)) for amount in sums]
                for row in (self.rows[key], self.whole):
                    row.sums = [before + added for before, added in zip(row.sums, share, strict=True)]
                    row.unpriced += 0 if priced else share[0]

    def add_dollars(self, cost: Cost, model: str, usd: float, cells: Cells) -> None:
        """Share what one run spent on one model among its rows, by their tokens. With one row that is exact."""
        payers = {cell: sums for cell, sums in cells.items() if cell[0][1] == model} or cells
        weights: dict[str | None, float] = defaultdict(float)
        unlogged: Cells = {((cost.session, model, "", ()), _local_day(cost.time[:16])): [0, 1]}
        for (origin, day), sums in (payers or unlogged).items():
            keys = self.keys((origin[0], model or origin[1], origin[2], origin[3]), day) or (None,)
            for key in keys:
                weights[key] += max(1, sum(sums[1:])) / len(keys)
        whole = sum(weights.values())
        for key, weight in weights.items():
            if key is not None:
                for row, is_part in ((self.rows[key], len(weights) > 1), (self.whole, None in weights)):
                    row.usd = (row.usd or 0) + usd * weight / whole
                    row.estimated |= is_part or cost.unknown_price

    def as_dict(self) -> dict[str, Any]:
        keys = sorted(self.rows)
        if self.by != "day":
            keys.sort(key=lambda key: -sum(self.rows[key].sums[1:]))
        whole = self.whole.as_dict()
        totals = {field: whole.pop(field) for field in FIELDS}
        rows = [{"key": key, **self.rows[key].as_dict()} for key in keys]
        return {"totals": totals, **whole, "by": self.by, "since": self.since or None, "rows": rows}
