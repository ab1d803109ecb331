"""The status line, from its payload and a few small files. It reads no transcript and starts no program."""

import os
import time

from unity_core import git
from unity_core.session import METER
from unity_core.wording import on_one_line
from unity_hooks.event import Event, Reply
from unity_workflow import usage, yolo
from unity_workflow.session.progress import Progress

BOLD, DIM, RED, GREEN, YELLOW, CYAN = 1, 2, 31, 32, 33, 36
CACHE_COLOURS = {"warm": GREEN, "partial": YELLOW, "cold": RED}
MAX_NAME = 40
MAX_TASK = 60
PLAN_LIMITS = ("5h", "7d")


def draw(event: Event, reply: Reply) -> None:
    project = event.project
    parts = [
        _paint(_name(os.path.basename(project.root), MAX_NAME), BOLD),
        _paint(_name(git.branch(project.work_root), MAX_NAME), CYAN),
        _name(event.model, MAX_NAME),
    ]
    if (used := event.figures.get("context_percent")) is not None:
        parts.append(_paint(f"ctx {used:.0f}%", _urgency(used)))
    if (ratio := event.figures.get("cache_hit_ratio")) is not None:
        parts.append(_paint(f"cache {usage.percent(ratio)}", CACHE_COLOURS[usage.warmth(ratio)]))
    if (dollars := event.figures.get("cost_usd")) is not None:
        parts.append(f"${dollars:.2f}")
    parts += [_plan_limit(event, label) for label in PLAN_LIMITS]
    for label in ("up", "wait"):
        if (milliseconds := event.figures.get(f"{label}_ms")) is not None:
            parts.append(f"{label} {_duration(milliseconds)}")
    try:
        if project.installed:
            parts.append(_yolo(yolo.status(event.session)))
            parts += [_name(task, MAX_TASK) for task in Progress(event.session).active[:1]]
            _keep_meter(event)
    finally:
        reply.text = _paint(" | ", DIM).join(filter(None, parts))


def _yolo(status: yolo.YoloStatus) -> str:
    if status.state == yolo.RUNNING:
        return _paint("YOLO", RED)
    if status.state == yolo.OFF:
        return ""
    return _paint(f"{status.state.upper()}: {_name(status.reason, MAX_TASK)}", YELLOW)


def _plan_limit(event: Event, label: str) -> str:
    """Only a subscriber's payload has these. When a limit resets matters once it is near."""
    used = event.figures.get(f"{label}_percent")
    if used is None:
        return ""
    resets = event.figures.get(f"{label}_resets_at", 0)
    left = resets - time.time()
    until = f" for {_duration(left * 1000)}" if _urgency(used) and 0 < left < 8 * 24 * 3600 else ""
    return _paint(f"{label} {used:.0f}%{until}", _urgency(used))


def _keep_meter(event: Event) -> None:
    """The client gives these figures to the status line alone. The board and YOLO's report read them here."""
    meter = {name: event.figures.get(name) for name in ("context_percent", "context_size", "cost_usd")}
    try:
        if any(meter.values()) and meter != event.session.read(METER):
            event.session.write(METER, meter)
    except OSError:
        pass  # The line itself is no worse for it.


def _urgency(percent: float) -> int:
    if percent >= 85:
        return RED
    return YELLOW if percent >= 70 else 0


def _name(value: object, limit: int) -> str:
    """Text that someone chose must not reach the terminal as an escape sequence or a second line."""
    text = on_one_line(str(value or "")[: limit + 1])
    return text if len(text) <= limit else text[: limit - 1] + "\N{HORIZONTAL ELLIPSIS}"


def _duration(milliseconds: float) -> str:
    minutes, seconds = divmod(int(milliseconds // 1000), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h{minutes:02}m"
    return f"{minutes}m{seconds:02}s" if minutes else f"{seconds}s"


def _paint(text: str, colour: int) -> str:
    return f"\x1b[{colour}m{text}\x1b[0m" if text and colour and not os.environ.get("NO_COLOR") else text
