"""The parts of the page. One is rendered again only when what it shows has changed."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Literal

from markupsafe import Markup

from unity_board import panes, protection, request_view, sessions, tasks, usage
from unity_board.background import Answer, Question, Value
from unity_board.dispatches import Dispatches
from unity_board.jobs import Jobs, Notice
from unity_board.masking import Maskers
from unity_board.render import exported_page, render
from unity_board.requests import Request, Requests
from unity_board.sessions import SessionRow, Sidebar
from unity_board.terminal import Terminals
from unity_core import git, worktree
from unity_core.claude.live import LiveSession
from unity_core.claude.settings import own_files
from unity_core.errors import UnityError
from unity_core.project import CONFIG, LOCAL_CONFIG, Project
from unity_core.secrets import mask
from unity_safety import guard_log
from unity_safety.undo.checkpoints import history as checkpoints
from unity_workflow.session import progress

Mode = Literal["full", "read-only", "export"]

STOPS_SHOWN = CHECKPOINTS_SHOWN = 50
# Each costs a round trip to its host.
REMOTE_DETAILS_EXPORTED = 20
USAGE_REST_SECONDS, CHECKPOINTS_REST_SECONDS = 1, 0.5


@dataclass(frozen=True)
class Section:
    html: Markup
    version: str

    @classmethod
    def of(cls, html: Markup) -> Section:
        return cls(html, hashlib.sha256(html.encode()).hexdigest()[:16])


NOTHING = Section.of(Markup())


@lru_cache(maxsize=1)
def _losses(project: Project, stamp: object) -> list[checkpoints.Loss]:
    """`stamp` is for the cache: a checkpoint may list many thousands of files."""
    return checkpoints.latest_losses(project, CHECKPOINTS_SHOWN)


def _by_subject(notices: Sequence[Notice]) -> dict[str, Notice]:
    return {notice.subject: notice for notice in notices}


class Board:
    def __init__(self, project: Project, mode: Mode, hosts: Sequence[str] = (), *, every_project: bool = False) -> None:
        self.project = project
        self.can_act = mode == "full"
        self.jobs = Jobs(self._states_of, partial(mask, project=project))
        self.requests = Requests()
        self.terminals = Terminals()
        self.dispatches = Dispatches(project, hosts, every_project=every_project, live=mode != "export")
        self._mode = mode
        self._usage = Question(partial(usage.view, project, record=self.can_act), USAGE_REST_SECONDS)
        self._losses = Question(lambda: _losses(project, tuple(checkpoints.stamp(project))), CHECKPOINTS_REST_SECONDS)
        self._settings_stamp: object = None
        self._settings_gaps: Question[list[str]] = Question(list, 0)
        self._rendered: dict[str, tuple[object, Section]] = {}
        self._lock = threading.Lock()

    def parts(self, selected: str = "", tab: str = "") -> dict[str, Section]:
        """Each part of the page by the id of its element."""
        tab = tab if self.can_act else ""
        with self._lock:
            maskers, requests, notices = Maskers(self.project), self.requests.waiting(), self.jobs.notices()
            sidebar = sessions.sidebar(self.dispatches, maskers, requests)
            parts = self._project_parts(sidebar, maskers, notices) | {"session": NOTHING, "pane": NOTHING}
            entry = sidebar.entries.get(selected)
            in_panel = [notice for notice in notices if entry and notice.subject == f"session:{entry.key}"]
            if entry:
                parts |= self._session_parts(entry, tab, maskers, in_panel)
            if self.can_act:
                others = [notice for notice in notices if notice not in in_panel and not notice.is_old_success]
                about = {f"session:{key}": row for key, row in sidebar.entries.items()} if others else {}
                parts["jobs"] = self._part("jobs", notices=[(each, about.get(each.subject)) for each in others])
                parts["requests"] = self._requests_part(requests, sidebar, entry if tab == "terminal" else None)
            return parts | self._slow_parts()

    def warm_up(self) -> None:
        """Render the quick parts before they are first asked for."""
        with self._lock:
            maskers = Maskers(self.project)
            self._project_parts(sessions.sidebar(self.dispatches, maskers), maskers)

    def session_list(self) -> dict[str, Section]:
        with self._lock:
            sidebar = sessions.sidebar(self.dispatches, Maskers(self.project), self.requests.waiting())
            return {"sessions": self._part("sessions", sidebar=sidebar, notices=_by_subject(self.jobs.notices()))}

    def shows(self, session: LiveSession) -> bool:
        if sessions.is_shown(session, self.dispatches):
            return True
        return any(view["session"] == session.id for view in self.dispatches.listing().views)

    def export(self) -> str:
        maskers = Maskers(self.project)
        sidebar = sessions.sidebar(self.dispatches, maskers)
        remote = [entry.key for entry in sidebar.entries.values() if entry.dispatch and entry.dispatch["host"]]
        details: dict[str, Markup] = {}
        for key, entry in sidebar.entries.items():
            parts = self._session_parts(entry, "", maskers, ask=key not in remote[REMOTE_DETAILS_EXPORTED:])
            details |= {f"{name}:{key}": part.html for name, part in parts.items()}
        parts = self._project_parts(sidebar, maskers) | self._slow_parts()
        shown = {name: part.html for name, part in parts.items()}
        return exported_page(Path(self.project.root).name, shown, details).html

    def _states_of(self, subjects: list[str]) -> list[object]:
        """Each changes when its task or dispatch moves on, so that an action's outcome is no longer news."""
        listing = cache(self.dispatches.listing)

        def state_of(subject: str) -> object:
            kind, _, name = subject.partition(":")
            if kind == "task":
                return tasks.state_of(self.project, name)
            return listing().state_of(name) if kind == "session" else None

        return list(map(state_of, subjects))

    def _project_parts(self, sidebar: Sidebar, maskers: Maskers, notices: Sequence[Notice] = ()) -> dict[str, Section]:
        project = self.project
        gaps = protection.plain_gaps(project) or self._gaps_in_settings()
        holders = tasks.Holders.among(sidebar.entries.values())
        on_cards = _by_subject([notice for notice in notices if notice.subject.startswith("task:")])
        return {
            "heading": self._part(
                "heading", name=Path(project.root).name, branch=self._branch(), read_only=self._mode == "read-only"
            ),
            "gaps": self._part("gaps", gaps=gaps),
            "sessions": self._part("sessions", sidebar=sidebar, notices=_by_subject(notices)),
            "tasks": self._cached(
                "tasks",
                (progress.inputs(project), holders, on_cards),
                lambda: {"tasks": tasks.view(project, holders, maskers.own), "notices": on_cards},
            ),
            "guard": self._cached(
                "guard",
                (worktree.stamp(guard_log.path(project)), gaps),
                lambda: {"stops": guard_log.read(project, STOPS_SHOWN)[::-1], "gaps": gaps},
            ),
        }

    def _requests_part(self, requests: list[Request], sidebar: Sidebar, on_screen: SessionRow | None) -> Section:
        """A terminal that is on the page shows its own dialog, and must not move under the user's hands."""
        rows = {entry.session_id: entry for entry in sidebar.entries.values()}
        asking = [(request, rows[request.session.id]) for request in requests if request.session.id in rows]
        asking = [
            (request, row) for request, row in asking if request.is_held or not (row is on_screen and row.terminal)
        ]
        stamp = [(request.id, request.is_held, row.name) for request, row in asking]
        return self._cached("requests", stamp, lambda: {"requests": [request_view.shown(*each) for each in asking]})

    def _slow_parts(self) -> dict[str, Section]:
        """Asked for last, so that the first page does not share its processor with them."""
        losses, spent = self._answer(self._losses), self._answer(self._usage)
        return {
            "checkpoints": self._part(
                "checkpoints", losses=losses.value, problem=losses.problem, root=self.project.root
            ),
            "usage": self._part("usage", usage=spent.value, problem=spent.problem),
        }

    def _session_parts(
        self, entry: SessionRow, tab: str, maskers: Maskers, notices: Sequence[Notice] = (), *, ask: bool = True
    ) -> dict[str, Section]:
        view = entry.dispatch
        if tab == "terminal" and view:
            pane = self._part("screen", entry=entry)
        elif tab == "changes" and view:
            diff, conversation = self.dispatches.diff(view), self.dispatches.conversation(view).value
            check = conversation["check"] if conversation else None
            shown = partial(panes.changes_tab, entry, diff, check, maskers)
            pane = self._cached("changes", (view, diff, check), shown)
        else:
            tab, overview = "", panes.overview(entry, self.dispatches, maskers, ask=ask)
            pane = self._part("overview", entry=entry, overview=overview)
        return {"session": self._part("session", entry=entry, tab=tab, notices=notices), "pane": pane}

    def _branch(self) -> str:
        return git.branch(self.project.work_root) or ""

    def _gaps_in_settings(self) -> list[str]:
        """Looked for again only when a settings file changes, since that may start the client."""
        paths = [self.project.path(CONFIG), self.project.path(LOCAL_CONFIG)]
        paths += [file.path for file in own_files(self.project)]
        if (stamp := list(map(worktree.stamp, paths))) != self._settings_stamp:
            self._settings_stamp = stamp
            self._settings_gaps = Question(partial(protection.settings_gaps, self.project), rest=3600)
        answer = self._answer(self._settings_gaps)
        return [answer.problem] if answer.problem else answer.value or []

    def _answer(self, question: Question[Value]) -> Answer[Value]:
        return question.now() if self._mode == "export" else question.latest()

    def _part(self, template: str, **shown: object) -> Section:
        return self._cached(template, shown, lambda: shown)

    def _cached(self, template: str, stamp: object, context: Callable[[], dict[str, object]]) -> Section:
        if template not in self._rendered or self._rendered[template][0] != stamp:
            try:
                self._rendered[template] = stamp, Section.of(render(template, can_act=self.can_act, **context()))
            except (UnityError, OSError) as error:  # The other parts can still be shown.
                return Section.of(Markup('<h2>{}</h2><p class="problem">{}</p>').format(template.title(), error))
        return self._rendered[template][1]
