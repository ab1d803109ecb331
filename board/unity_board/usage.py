"""Usage as the numbers that the charts draw. Heights and widths are percentages."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

from unity_core.project import Project
from unity_core.secrets import Masker
from unity_workflow.usage import COUNTS, discovery, is_on
from unity_workflow.usage.history import UsageHistory
from unity_workflow.usage.report import Total, UsageReport
from unity_workflow.usage.summary import Summary

SERIES = dict(zip(COUNTS, ("Input", "Cache write", "Cache read", "Output"), strict=True))
MOST_DAYS = 30
FEWEST_DAYS = 14
TASKS_SHOWN = 8


@dataclass
class Segment:
    series: str
    start: float
    size: float


@dataclass
class Bar:
    name: str
    total: Total
    segments: list[Segment]


@dataclass
class Charts:
    """`recent` and every chart cover `days`."""

    days: list[Bar]
    top: float
    tasks: list[Bar]
    more_tasks: int
    recent: Total
    all_time: Total
    ends_today: bool


@dataclass
class Usage:
    charts: Charts | None
    tracking: bool
    problems: list[str]


def view(project: Project, *, record: bool) -> Usage:
    """As `unity usage` would count it now."""
    history = UsageHistory(project)
    problems = discovery.look(history, record=record and project.installed)
    return Usage(_charts(history.summary(), date.today(), Masker(project)), is_on(project), problems)


def _charts(summary: Summary, today: date, masker: Masker) -> Charts | None:
    """The last days of use, with the idle ones between them so that the axis is true to time."""
    summaries = {"": summary}
    everything = UsageReport(summaries)
    used = [date.fromisoformat(day) for day in everything.rows if day[:1].isdigit()]
    if not used:
        return None
    last = max(used)
    if 0 < (today - last).days < FEWEST_DAYS:
        last = today
    length = min(MOST_DAYS, max(FEWEST_DAYS, (last - min(used)).days + 1), last.toordinal())
    first = last - timedelta(days=length - 1)
    by_task = UsageReport(summaries, "task", since=first)
    names = [(first + timedelta(days=offset)).isoformat() for offset in range(length)]
    days = {name: everything.rows.get(name, Total()) for name in names}
    top = _round_up(max(total.tokens for total in days.values()))
    longest = max((total.tokens for total in by_task.rows.values()), default=0)
    tasks = list(by_task.rows.items())
    return Charts(
        days=[_bar(name, total, top) for name, total in days.items()],
        top=top,
        tasks=[_bar(masker.mask(name), total, longest) for name, total in tasks[:TASKS_SHOWN]],
        more_tasks=len(tasks[TASKS_SHOWN:]),
        recent=by_task.whole,
        all_time=everything.whole,
        ends_today=last == today,
    )


def _round_up(count: int) -> float:
    """The top of an axis whose half is a round number too."""
    unit = 10 ** math.floor(math.log10(max(count, 10)))
    return float(next(step * unit for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if step * unit >= count))


def _bar(name: str, total: Total, scale: float) -> Bar:
    segments, start = [], 0.0
    for series, count in zip(COUNTS, total.counts, strict=True):
        if count:
            segments.append(Segment(series, start, 100 * count / scale))
            start += segments[-1].size
    return Bar(name, total, segments)
