"""The status line, from its payload and a few small files. It reads no transcript and starts no program."""

from __future__ import annotations

import os
import time

from unity_core import git, usage
from unity_core.session import METER, yolo
from unity_core.session.progress import Progress
from unity_core.wording import on_one_line
from unity_hooks.event import Event, Reply

BOLD, DIM, RED, GREEN, YELLOW, CYAN = 1, 2, 31, 32, 33, 36
CACHE_COLOURS = {"warm": GREEN, "partial": YELLOW, "cold": RED}
MAX_NAME = 40
MAX_TASK = 60
PLAN_LIMITS = {"five_hour": "5h", "seven_day": "7d"}


def run(event: Event, reply: Reply) -> None:
    project = event.project
    parts = [
        _paint(_name(os.path.basename(project.root), MAX_NAME), BOLD),
        _paint(_name(git.branch(project.work_root), MAX_NAME), CYAN),
        _name(_field(event, "model", "display_name") or _field(event, "model", "id"), MAX_NAME),
    ]
    if (used := _number(event, "context_window", "used_percentage")) is not None:
        parts.append(_paint(f"ctx {used:.0f}%", _urgency(used)))
    if (ratio := _number(event, "prompt_cache", "hit_ratio")) is not None:
        parts.append(_paint(f"cache {usage.percent(ratio)}", CACHE_COLOURS[usage.warmth(ratio)]))
    if (dollars := _number(event, "cost", "total_cost_usd")) is not None:
        parts.append(f"${dollars:.2f}")
    parts += [_plan_limit(event, key, label) for key, label in PLAN_LIMITS.items()]
    for label, key in (("up", "total_duration_ms"), ("wait", "total_api_duration_ms")):
        if (milliseconds := _number(event, "cost", key)) is not None:
            parts.append(f"{label} {_duration(milliseconds)}")
    try:
        if project.installed:
            parts.append(_yolo(yolo.status(event.session)))
            parts += [_name(task, MAX_TASK) for task in Progress(event.session).active[:1]]
            _keep_meter(event)
    finally:
        reply.text = _paint(" | ", DIM).join(filter(None, parts))


def _yolo(status: yolo.Status) -> str:
    if status.state == yolo.RUNNING:
        return _paint("YOLO", RED)
    if status.state == yolo.OFF:
        return ""
    return _paint(f"{status.state.upper()}: {_name(status.reason, MAX_TASK)}", YELLOW)


def _plan_limit(event: Event, key: str, label: str) -> str:
    """Only a subscriber's payload has these. When a limit resets matters once it is near."""
    used = _number(event, "rate_limits", key, "used_percentage")
    if used is None:
        return ""
    resets = _number(event, "rate_limits", key, "resets_at") or 0
    left = resets - time.time()
    until = f" for {_duration(left * 1000)}" if _urgency(used) and 0 < left < 8 * 24 * 3600 else ""
    return _paint(f"{label} {used:.0f}%{until}", _urgency(used))


def _keep_meter(event: Event) -> None:
    """The client gives these figures to the status line alone. The board and YOLO's report read them here."""
    meter = {
        "context_percent": _number(event, "context_window", "used_percentage"),
        "context_size": _number(event, "context_window", "context_window_size"),
        "cost_usd": _number(event, "cost", "total_cost_usd"),
    }
    try:
        if any(meter.values()) and meter != event.session.read(METER):
            event.session.write(METER, meter)
    except OSError:
        pass  # The line itself is no worse for it.


def _urgency(percent: float) -> int:
    if percent >= 85:
        return RED
    return YELLOW if percent >= 70 else 0


def _field(event: Event, *names: str) -> object:
    value: object = event.data
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _number(event: Event, *names: str) -> float | None:
    value = _field(event, *names)
    return value if isinstance(value, int | float) and 0 <= value < 1e15 else None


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
