"""Usage as the numbers that the charts draw. Heights and widths are percentages."""

from __future__ import annotations

import math
from datetime import date, timedelta
from typing import Any

from unity_core.usage import COUNTS
from unity_core.usage.history import UsageHistory
from unity_core.usage.report import usage_reports

SERIES = dict(zip(COUNTS, ("Input", "Cache write", "Cache read", "Output"), strict=True))
MOST_DAYS = 30
FEWEST_DAYS = 14
TASKS_SHOWN = 8

Row = dict[str, Any]


def view(history: UsageHistory, tracking: bool) -> dict[str, Any]:
    by_day, by_task = usage_reports(history, ["day", "task"])
    days = _calendar(by_day["rows"])
    tasks = by_task["rows"]
    top = _round_up(max(map(tokens, days), default=0))
    longest = max(map(tokens, tasks), default=0)
    return {
        "tracking": tracking,
        "series": SERIES,
        "whole": by_day | by_day["totals"] | {"tokens": tokens(by_day["totals"])},
        "top": top,
        "days": [_stacked(row, top) for row in days],
        "tasks": [_stacked(row, longest) for row in tasks[:TASKS_SHOWN]],
        "more_tasks": len(tasks[TASKS_SHOWN:]),
        "ratios": [
            {"x": 100 * (index + 0.5) / len(days), "y": 100 - 100 * row["cache_hit_ratio"], "row": row}
            for index, row in enumerate(days)
            if row["cache_hit_ratio"] is not None
        ],
    }


def tokens(row: Row) -> int:
    return sum(row[count] for count in COUNTS)


def _calendar(rows: list[Row]) -> list[Row]:
    """The last days of use with the idle ones between them, so that the axis is true to time."""
    used = {date.fromisoformat(row["key"]): row for row in rows if row["key"][:1].isdigit()}
    if not used:
        return []
    last = max(used)
    length = min(MOST_DAYS, max(FEWEST_DAYS, (last - min(used)).days + 1), last.toordinal())
    idle = dict.fromkeys(("requests", *COUNTS), 0) | {"cache_hit_ratio": None, "cost_usd": None}
    days = (last - timedelta(days=back) for back in reversed(range(length)))
    return [used.get(day) or idle | {"key": day.isoformat()} for day in days]


def _round_up(count: int) -> float:
    """The top of an axis whose half is a round number too."""
    unit = 10 ** math.floor(math.log10(max(count, 10)))
    return float(next(step * unit for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if step * unit >= count))


def _stacked(row: Row, scale: float) -> Row:
    parts, start = [], 0.0
    for count in COUNTS:
        size = 100 * row[count] / (scale or 1)
        parts.append({"series": count, "start": start, "size": size})
        start += size
    return row | {"tokens": tokens(row), "parts": parts}
