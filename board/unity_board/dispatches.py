"""The dispatches that the board shows, from this machine and from other hosts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath
from typing import Any, TypeVar

from unity_board import unmerged
from unity_board.background import Answer, Question, asked
from unity_board.unmerged import Unmerged
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_dispatch import api

MESSAGES_SHOWN = 20
HOST_REST_SECONDS = 0.3
DIFF_REST_SECONDS = 2
UNMERGED_REST_SECONDS = 0.5
QUESTIONS_KEPT = 8  # About single dispatches; a diff may be large.

Value = TypeVar("Value")


@dataclass
class DispatchRows:
    views: list[api.View] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    silent_hosts: set[str] = field(default_factory=set)  # Their dispatches are shown as they were last seen.
    elsewhere: int = 0
    unmerged: dict[str, Unmerged] = field(default_factory=dict)

    def state_of(self, key: str) -> object:
        """Its run, and where its work has gone."""
        if not (view := next((view for view in self.views if key_of(view) == key), None)):
            return None
        left = self.unmerged.get(view["log"])
        return view["log"], view["merged"] or bool(left and not left.count), view["pull_request"]


def key_of(view: api.View) -> str:
    return f"{view['host'] or ''}/{view['name']}"


def run_of(view: api.View) -> str:
    """Tells a name's runs apart."""
    return PurePath(view["log"]).parent.name


class Dispatches:
    """With `live`, what may be slow is asked in the background, so that it never holds up the page."""

    def __init__(self, project: Project, hosts: Sequence[str], *, every_project: bool, live: bool) -> None:
        self.project = project
        self.every_project = every_project
        self.live = live
        self.hosts = {
            host: Question(
                partial(api.list_dispatches, host, look_only=True), HOST_REST_SECONDS, f"{host} is not answering."
            )
            for host in hosts
        }
        self._questions: dict[str, Question[Any]] = {}
        self._views: list[api.View] = []
        self._unmerged = Question(lambda: unmerged.of_all(project, self._views), UNMERGED_REST_SECONDS)

    def listing(self) -> DispatchRows:
        found = DispatchRows()
        here = asked(partial(api.list_dispatches, look_only=True))
        if here.problem:
            found.problems.append(here.problem)
        for view in here.value or []:
            if not view["session"]:  # Its record cannot be read.
                found.problems.append(view["summary"])
            elif self.every_project or self._belongs(view):
                found.views.append(view)
            else:
                found.elsewhere += 1
        for host, question in self.hosts.items():
            answer = self._answer(question)
            found.views += answer.value or []
            if answer.problem:
                found.problems.append(answer.problem)
                found.silent_hosts.add(host)
            elif answer.value is None:
                found.problems.append(f"Asking {host}\N{HORIZONTAL ELLIPSIS}")
        self._views = found.views
        found.unmerged = self._answer(self._unmerged).value or {}
        return found

    def conversation(self, view: api.View) -> Answer[api.Conversation]:
        read = partial(api.conversation, view["name"], MESSAGES_SHOWN, view["host"])
        if not view["host"]:
            return asked(read)
        return self._answer(self._question(f"conversation {key_of(view)} {run_of(view)}", read, HOST_REST_SECONDS))

    def diff(self, view: api.View) -> Answer[api.Diff]:
        read = partial(api.diff, view["name"], view["host"])
        return self._answer(self._question(f"diff {key_of(view)} {view['started']}", read, DIFF_REST_SECONDS))

    def checked_host(self, host: str) -> str | None:
        """The page may name only the hosts that the command did."""
        if host and host not in self.hosts:
            raise UnityError(f"This board does not show {host}.", fix="Start it with --host to add a machine.")
        return host or None

    def _belongs(self, view: api.View) -> bool:
        """It runs in this project, or was started from it."""
        root = self.project.root
        return root in (view["project"], view["started_from"]) or Path(view["cwd"]).is_relative_to(root)

    def _question(self, name: str, ask: Callable[[], Value], rest: float) -> Question[Value]:
        if name not in self._questions:
            self._questions[name] = Question(ask, rest)
            if len(self._questions) > QUESTIONS_KEPT:
                del self._questions[next(iter(self._questions))]
        return self._questions[name]

    def _answer(self, question: Question[Value]) -> Answer[Value]:
        return question.latest() if self.live else question.now()
