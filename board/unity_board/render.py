"""The page and its parts as HTML. A part is rendered again only when what it shows has changed."""

from __future__ import annotations

import base64
import hashlib
import os
import threading
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from unity_board import tasks, usage
from unity_board.sessions import Sessions, View
from unity_core import git, ledger, log
from unity_core.guard_log import path as guard_log_path
from unity_core.project import Project
from unity_core.usage import FILE, OFF_SWITCH, is_on, percent, warmth
from unity_core.usage.figures import cost_text, dollars, short_count
from unity_core.usage.history import UsageHistory

PAGE = Path(__file__).with_name("page")
STOPS_SHOWN = 50
USAGE_TO_COME = Markup('<h2>Usage</h2><p class="note">Loading&hellip;</p>')
# Each costs a round trip to its host.
REMOTE_DETAILS_EXPORTED = 20


def local_time(stamp: str | None) -> str:
    try:
        moment = datetime.fromisoformat(stamp or "").astimezone()
    except (TypeError, ValueError, OverflowError):
        return ""
    return f"{moment.day} {moment:%b, %H:%M}"


def day_name(day: str) -> str:
    return f"{(parsed := datetime.fromisoformat(day)).day} {parsed:%b}"


templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PAGE), autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
)
templates.filters |= {
    "short": short_count,
    "dollars": dollars,
    "cost": cost_text,
    "percent": percent,
    "warmth": warmth,
    "time": local_time,
    "day": day_name,
    "counted": lambda count, noun: f"{count:,} {noun}",
}
STYLE, SCRIPT = ((PAGE / name).read_text("utf-8") for name in ("board.css", "board.js"))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


# Only the page's own style and script may run, whatever a task or a transcript holds.
POLICY = (
    f"default-src 'none'; style-src {_hash(STYLE)}; script-src {_hash(SCRIPT)}; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
)


def version_of(html: str) -> str:
    return hashlib.sha256(html.encode("utf-8", "replace")).hexdigest()[:16]


class Board:
    def __init__(self, project: Project, sessions: Sessions) -> None:
        self.project = project
        self.sessions = sessions
        self._rendered: dict[str, tuple[object, Markup]] = {}
        self._lock = threading.Lock()

    def parts(self, selected: str = "") -> dict[str, Markup]:
        """Each part of the page by the id of its element."""
        with self._lock:
            return self._parts(self.sessions.sidebar(), selected) | self._usage_part()

    def page(self) -> str:
        """Usage takes longest, so it is read while the browser lays out the rest, and comes with the first poll."""
        with self._lock:
            page = self._page(self._parts(self.sessions.sidebar(), "") | {"usage": USAGE_TO_COME}, {}, exported="")
        threading.Thread(target=self.parts, daemon=True).start()
        return page

    def export(self) -> str:
        sidebar = self.sessions.sidebar()
        views = _views(sidebar)
        unasked = [view["key"] for view in views.values() if view["host"]][REMOTE_DETAILS_EXPORTED:]
        left_out = {"problem": "The spec and messages of older dispatches on other hosts are not exported."}
        details = {
            key: _render("session", view=view | left_out if key in unasked else self.sessions.detail(view))
            for key, view in views.items()
        }
        parts = self._parts(sidebar, "") | self._usage_part()
        return self._page(parts, details, exported=local_time(datetime.now().isoformat()))

    def _page(self, parts: dict[str, Markup], details: dict[str, Markup], exported: str) -> str:
        return _render(
            "page",
            name=Path(self.project.root).name,
            parts=parts,
            versions={name: version_of(html) for name, html in parts.items()},
            details=details,
            exported=exported,
            policy=POLICY,
            style=Markup(STYLE),
            script=Markup(SCRIPT),
        )

    def _parts(self, sidebar: View, selected: str) -> dict[str, Markup]:
        project = self.project
        guard_log = guard_log_path(project)
        claims = _stamp(project.state_path("claims.json"), project.state_path("sessions"))
        chosen = _views(sidebar).get(selected)
        return {
            "branch": Markup.escape(git.branch(project.work_root) or ""),
            "sessions": self._cached("sessions", sidebar, lambda: sidebar),
            "session": _render("session", view=self.sessions.detail(chosen)) if chosen else Markup(),
            "tasks": self._cached("tasks", (ledger.stamp(project.work_root), claims), lambda: tasks.view(project)),
            "guard": self._cached(
                "guard", _stamp(guard_log), lambda: {"stops": log.read(guard_log)[: -STOPS_SHOWN - 1 : -1]}
            ),
        }

    def _usage_part(self) -> dict[str, Markup]:
        stamp = _stamp(self.project.path(FILE), self.project.path(OFF_SWITCH))
        return {"usage": self._cached("usage", stamp, self._usage)}

    def _usage(self) -> dict[str, Any]:
        charts = usage.charts(UsageHistory(self.project).summary(), date.today())
        return {"charts": charts, "series": usage.SERIES, "tracking": is_on(self.project)}

    def _cached(self, name: str, stamp: object, context: Callable[[], dict[str, Any]]) -> Markup:
        if name not in self._rendered or self._rendered[name][0] != stamp:
            try:
                self._rendered[name] = stamp, _render(name, **context())
            except OSError as error:  # The other parts can still be shown.
                return Markup('<h2>{}</h2><p class="problem">{}</p>').format(name.title(), error)
        return self._rendered[name][1]


def _render(template: str, /, **context: Any) -> Markup:
    html = templates.get_template(f"{template}.html").render(context)
    return Markup(html.encode("utf-8", "replace").decode())  # A transcript may hold half a surrogate pair.


def _views(sidebar: View) -> dict[str, View]:
    return {view["key"]: view for _, members in sidebar["groups"] for view in members}


def _stamp(*paths: str) -> list[tuple[int, int]]:
    return [((status := os.stat(path)).st_mtime_ns, status.st_size) for path in paths if os.path.exists(path)]
