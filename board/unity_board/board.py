"""The parts of the page. One is rendered again only when what it shows has changed."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal

from markupsafe import Markup

from unity_board import panes, protection, sessions, tasks, usage
from unity_board.background import Answer, Question, Value
from unity_board.dispatches import Dispatches
from unity_board.jobs import Jobs
from unity_board.render import exported_page, render
from unity_board.sessions import SessionRow, Sidebar
from unity_core import git, worktree
from unity_core.claude.settings import own_files
from unity_core.errors import UnityError
from unity_core.project import CONFIG, LOCAL_CONFIG, Project
from unity_core.secrets import Masker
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


class Board:
    def __init__(self, project: Project, mode: Mode, hosts: Sequence[str] = (), *, every_project: bool = False) -> None:
        self.project = project
        self.can_act = mode == "full"
        self.jobs = Jobs()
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
        with self._lock:
            masker = Masker(self.project)
            sidebar = sessions.sidebar(self.dispatches, masker)
            parts = self._project_parts(sidebar, masker) | {"session": NOTHING, "pane": NOTHING}
            if entry := sidebar.entries.get(selected):
                parts |= self._session_parts(entry, tab if self.can_act else "", masker)
            if self.can_act:
                parts["jobs"] = self._part("jobs", running=[job.progress for job in self.jobs.running()])
            return parts | self._slow_parts()

    def warm_up(self) -> None:
        """Render the quick parts before they are first asked for."""
        with self._lock:
            masker = Masker(self.project)
            self._project_parts(sessions.sidebar(self.dispatches, masker), masker)

    def session_list(self) -> dict[str, Section]:
        with self._lock:
            return {"sessions": self._part("sessions", sidebar=sessions.sidebar(self.dispatches, Masker(self.project)))}

    def export(self) -> str:
        masker = Masker(self.project)
        sidebar = sessions.sidebar(self.dispatches, masker)
        remote = [entry.key for entry in sidebar.entries.values() if entry.dispatch and entry.dispatch["host"]]
        details: dict[str, Markup] = {}
        for key, entry in sidebar.entries.items():
            parts = self._session_parts(entry, "", masker, ask=key not in remote[REMOTE_DETAILS_EXPORTED:])
            details |= {f"{name}:{key}": part.html for name, part in parts.items()}
        shown = {name: part.html for name, part in (self._project_parts(sidebar, masker) | self._slow_parts()).items()}
        return exported_page(Path(self.project.root).name, shown, details).html

    def _project_parts(self, sidebar: Sidebar, masker: Masker) -> dict[str, Section]:
        project = self.project
        gaps = protection.plain_gaps(project) or self._gaps_in_settings()
        holders = tasks.Holders.among(sidebar.entries.values())
        return {
            "heading": self._part(
                "heading", name=Path(project.root).name, branch=self._branch(), read_only=self._mode == "read-only"
            ),
            "gaps": self._part("gaps", gaps=gaps),
            "sessions": self._part("sessions", sidebar=sidebar),
            "tasks": self._cached(
                "tasks", (progress.inputs(project), holders), lambda: {"tasks": tasks.view(project, holders, masker)}
            ),
            "guard": self._cached(
                "guard",
                (worktree.stamp(guard_log.path(project)), gaps),
                lambda: {"stops": guard_log.read(project, STOPS_SHOWN)[::-1], "gaps": gaps},
            ),
        }

    def _slow_parts(self) -> dict[str, Section]:
        """Asked for last, so that the first page does not share its processor with them."""
        losses, spent = self._answer(self._losses), self._answer(self._usage)
        return {
            "checkpoints": self._part("checkpoints", losses=losses.value, problem=losses.problem),
            "usage": self._part("usage", usage=spent.value, problem=spent.problem),
        }

    def _session_parts(self, entry: SessionRow, tab: str, masker: Masker, *, ask: bool = True) -> dict[str, Section]:
        view = entry.dispatch
        if tab == "terminal" and view:
            pane = self._part("screen", key=entry.key, attach=view["attach"])
        elif tab == "changes" and view:
            diff = self.dispatches.diff(view)
            pane = self._cached("changes", (view, diff), partial(panes.changes_tab, view, diff, masker))
        else:
            tab = ""
            pane = self._part("overview", entry=entry, overview=panes.overview(entry, self.dispatches, masker, ask=ask))
        return {"session": self._part("session", entry=entry, tab=tab, branch=self._branch()), "pane": pane}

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
