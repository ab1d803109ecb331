"""The status line, from its payload and a few small files. It reads no transcript and starts no program."""

from __future__ import annotations

import os

from unity_core import git, usage
from unity_core.session import yolo
from unity_core.session.progress import Progress
from unity_hooks.event import Event, Reply

BOLD, DIM, RED, GREEN, YELLOW, CYAN = 1, 2, 31, 32, 33, 36
CACHE_COLOURS = {"warm": GREEN, "partial": YELLOW, "cold": RED}
MAX_NAME = 40
MAX_TASK = 60


def run(event: Event, reply: Reply) -> None:
    project = event.project
    parts = [
        _paint(_name(os.path.basename(project.root), MAX_NAME), BOLD),
        _paint(_name(git.branch(project.work_root), MAX_NAME), CYAN),
        _name(_field(event, "model", "display_name") or _field(event, "model", "id"), MAX_NAME),
    ]
    if (used := _number(event, "context_window", "used_percentage")) is not None:
        parts.append(_paint(f"ctx {used:.0f}%", RED if used >= 85 else YELLOW if used >= 70 else 0))
    if (ratio := _number(event, "prompt_cache", "hit_ratio")) is not None:
        parts.append(_paint(f"cache {usage.percent(ratio)}", CACHE_COLOURS[usage.warmth(ratio)]))
    if (dollars := _number(event, "cost", "total_cost_usd")) is not None:
        parts.append(f"${dollars:.2f}")
    for label, key in (("up", "total_duration_ms"), ("wait", "total_api_duration_ms")):
        if (milliseconds := _number(event, "cost", key)) is not None:
            parts.append(f"{label} {_duration(milliseconds)}")
    try:
        if project.installed:
            parts.append(_paint("YOLO" if yolo.is_on(event.session) else "", RED))
            parts += [_name(task, MAX_TASK) for task in Progress(event.session).active[:1]]
    finally:
        reply.text = _paint(" | ", DIM).join(filter(None, parts))


def _field(event: Event, group: str, name: str) -> object:
    fields = event.data.get(group)
    return fields.get(name) if isinstance(fields, dict) else None


def _number(event: Event, group: str, name: str) -> float | None:
    value = _field(event, group, name)
    return value if isinstance(value, int | float) and 0 <= value < 1e15 else None


def _name(value: object, limit: int) -> str:
    """Text that someone chose must not reach the terminal as an escape sequence or a second line."""
    text = "".join(char if char.isprintable() else " " for char in str(value or "")[: limit + 1])
    return text if len(text) <= limit else text[: limit - 1] + "\N{HORIZONTAL ELLIPSIS}"


def _duration(milliseconds: float) -> str:
    minutes, seconds = divmod(int(milliseconds // 1000), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}h{minutes:02}m" if hours else f"{minutes}m{seconds:02}s" if minutes else f"{seconds}s"


def _paint(text: str, colour: int) -> str:
    return f"\x1b[{colour}m{text}\x1b[0m" if text and colour and not os.environ.get("NO_COLOR") else text
