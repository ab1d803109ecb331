"""Dispatches as text for a terminal."""

from __future__ import annotations

import re
import textwrap
from typing import Any

import click

from unity_dispatch.api import View
from unity_dispatch.records import ACTIVE

_HEADINGS = ("NAME", "STATUS", "ROUND", "COST", "PARENT", "SUMMARY")
_SUMMARY_WIDTH = 60


def harmless(text: str) -> str:
    """Without the control characters with which a model's or a task's text could drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def show(text: str) -> None:
    click.echo(harmless(text))


def _host_flag(view: View) -> str:
    return f" --host {view['host']}" if view["host"] else ""


def started(view: View) -> str:
    name = view["name"]
    title = f"Queued {name} as Slurm job {view['slurm_job']}" if view["slurm_job"] else f"Started {name}"
    details = {
        "session": view["session"],
        "folder": view["cwd"],
        "branch": view["branch"],
        "open" if view["interactive"] else "watch": view["attach"],
        "wait": f"unity dispatch wait {name}{_host_flag(view)}",
        "resume": view["resume"],
    }
    lines = [f"  {label:<8} {value}" for label, value in details.items() if value]
    return "\n".join([f"{title} on {view['host']}" if view["host"] else title, *lines])


def _is_unsent(view: View) -> bool:
    return bool(view["notification"]) and view["notification"]["state"] == "failed"


def _row(view: View) -> tuple[str, ...]:
    remark = f"Waiting for {view['waiting_for']}" if view["waiting_for"] else view["summary"].partition("\n")[0]
    if _is_unsent(view):
        remark = f"(webhook failed) {remark}"
    return (
        view["name"],
        view["status"],
        f"{view['round']}/{view['rounds']}" if view["rounds"] else "-",
        "-" if view["cost"] is None else f"${view['cost']:.2f}",
        view["parent_name"] or (view["parent"] or "-")[:8],
        remark if len(remark) <= _SUMMARY_WIDTH else f"{remark[: _SUMMARY_WIDTH - 3]}...",
    )


def table(views: list[View]) -> str:
    """Padded by hand, since Rich would take several times as long as the rest of the command for a long list."""
    if not views:
        return "No dispatches. Start one with:  unity dispatch -n NAME -p TASK"
    rows = [_row(view) for view in views]
    layout = "  ".join(f"{{:{max(map(len, column))}}}" for column in zip(_HEADINGS, *rows, strict=True))
    lines, group = [layout.format(*_HEADINGS).rstrip()], ""
    for view, row in zip(views, rows, strict=True):
        if view["group"] != group:
            group = view["group"]
            lines.append(f"\n[{group}]")
        lines.append(layout.format(*row).rstrip())
    return "\n".join(lines)


def message(entry: dict[str, str]) -> str:
    return f"{entry['role']}:\n{textwrap.indent(entry['text'], '  ')}\n"


def outcome(view: View) -> str:
    title = f"{view['name']}: {view['status']}"
    if view["rounds"]:
        title += f", round {view['round']} of {view['rounds']}"
    if view["waiting_for"]:
        title += f", waiting for {view['waiting_for']}"
    if view["status"] in ACTIVE:
        return title
    details = [view["summary"], f"Resume:  {view['resume']}"]
    if _is_unsent(view):
        details.append(f"The webhook failed: {view['notification']['answer']}")
        details.append(f"Send it again:  unity dispatch notify {view['name']}{_host_flag(view)}")
    return "\n".join([title, textwrap.indent("\n".join(filter(None, details)), "  ")])


def cleaned(result: dict[str, list[dict[str, Any]]]) -> str:
    lines = [
        f"Cleaned {gone['name']}."
        + (f" The branch {gone['branch']} stays: it is not merged." if gone["branch"] else "")
        for gone in result["cleaned"]
    ]
    lines += [f"Kept {kept['name']}. {kept['reason']}" for kept in result["kept"]]
    return "\n".join(lines) or "Nothing to clean."
