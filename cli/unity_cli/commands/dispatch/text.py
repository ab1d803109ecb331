"""Dispatches as text for a terminal."""

import re
import textwrap

import click

from unity_core.wording import clip
from unity_dispatch import launchers
from unity_dispatch.api import ACTIVE, Cleaning, Landing, Message, Proposed, View
from unity_dispatch.views import work_lines

_HEADINGS = ("NAME", "STATUS", "ROUND", "COST", "PARENT", "SUMMARY")
_SUMMARY_WIDTH = 60
_COMMITS_SHOWN = 10


def harmless(text: str) -> str:
    """Without the control characters with which a model's or a task's text could drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def show(text: str) -> None:
    click.echo(harmless(text))


def _host_flag(view: View) -> str:
    return f" --host {view['host']}" if view["host"] else ""


def started(view: View) -> str:
    name = view["name"]
    title = f"Started {name}"
    if launchers.named(view["launcher"]).queues:
        title = f"Queued {name} as {view['launcher'].title()} job {view['job']}"
    details = {
        "session": view["session"],
        "folder": view["cwd"],
        "branch": view["branch"],
        "check": view["verify"],
        "open" if view["interactive"] else "watch": view["attach"],
        "wait": f"unity dispatch wait {name}{_host_flag(view)}",
        "resume": view["resume"],
    }
    lines = [f"  {label:<8} {value}" for label, value in details.items() if value]
    return "\n".join([f"{title} on {view['host']}" if view["host"] else title, *lines])


def _webhook_failure(view: View) -> str | None:
    notification = view["notification"]
    return notification["answer"] if notification and notification["state"] == "failed" else None


def _remark(view: View) -> str:
    if view["waiting_for"]:
        return f"Waiting for {view['waiting_for']}"
    remark = view["stage"] or view["summary"].partition("\n")[0]
    if view["merged"]:
        remark = f"(merged) {remark}"
    if _webhook_failure(view):
        remark = f"(webhook failed) {remark}"
    return remark


def _row(view: View) -> tuple[str, ...]:
    remark = clip(_remark(view), _SUMMARY_WIDTH)
    if request := view["pull_request"]:
        remark = f"{request['url']}  {remark}"
    return (
        view["name"],
        view["status"],
        f"{view['round']}/{view['rounds']}" if view["rounds"] else "-",
        "-" if view["cost"] is None else f"${view['cost']:.2f}",
        view["parent_name"] or (view["parent"] or "-")[:8],
        remark,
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


def message(entry: Message) -> str:
    return f"{entry['role']}:\n{textwrap.indent(entry['text'], '  ')}\n"


def outcome(view: View) -> str:
    title = f"{view['name']}: {view['status']}"
    if view["rounds"]:
        title += f", round {view['round']} of {view['rounds']}"
    if view["waiting_for"]:
        title += f", waiting for {view['waiting_for']}"
    if view["stage"]:
        title += f" ({view['stage']})"
    if view["status"] in ACTIVE:
        return title
    name = f"{view['name']}{_host_flag(view)}"
    details = [view["summary"], *work_lines(view, _COMMITS_SHOWN)]
    details += [f"Denied: {call}" for call in view["denied"] if call not in view["summary"]]
    if request := view["pull_request"]:
        details.append(f"Pull request: {request['url']}")
    if merged := view["merged"]:
        details.append(f"Merged into {merged['into']}.")
    elif view["diffstat"] and view["diffstat"]["files"]:
        details.append(f"Review:  unity dispatch diff {name}")
    details.append(f"Resume:  {view['resume']}")
    if answer := _webhook_failure(view):
        details += [f"The webhook failed: {answer}", f"Send it again:  unity dispatch notify {name}"]
    return _section(title, details)


def _section(title: str, details: list[str]) -> str:
    return "\n".join([title, *(textwrap.indent(detail, "  ") for detail in details if detail)])


def landing(landed: Landing) -> str:
    name, into, commit = landed["name"], landed["into"], landed["commit"]
    if landed["outcome"] == "already-merged":
        return _section(f"{name}: nothing to merge", [landed["detail"] or f"{into} has all of its work."])
    if commit:
        checked = [f"Passed: {command}" for command in landed["checked"]] or ["No check was run."]
        return _section(f"{name}: merged into {into} ({commit[:7]})", [*checked, *landed["notes"]])
    hand_back = (
        f"Ask its session to fix that, then merge again:\n  {landed['follow_up']}" if landed["follow_up"] else ""
    )
    return _section(f"{name}: not merged, and nothing changed", [landed["detail"], hand_back])


def proposed(request: Proposed) -> str:
    done = {"opened": "opened a pull request", "updated": "updated its pull request"}
    title = f"{request['name']}: {done.get(request['outcome'], 'nothing is new in its pull request')}"
    return _section(f"{title} into {request['base']}", [request["url"], *request["notes"]])


def cleaned(result: Cleaning) -> str:
    lines = []
    for gone in result["cleaned"]:
        lines.append(f"Cleaned {gone['name']}.")
        if gone["branch"]:
            lines[-1] += f" The branch {gone['branch']} stays: it is not merged."
    lines += [f"Kept {kept['name']}. {kept['reason']}" for kept in result["kept"]]
    return "\n".join(lines) or "Nothing to clean."
