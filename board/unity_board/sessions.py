"""The dispatches that the board shows, from this machine and from other hosts."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from unity_core.errors import UnityError
from unity_core.project import Project
from unity_dispatch import api
from unity_dispatch.records import ACTIVE

MESSAGES_SHOWN = 20
# The least time between two questions to a host, and the wait after it failed to answer.
REST_SECONDS, RETRY_SECONDS = 0.3, 10

View = dict[str, Any]
Answer = TypeVar("Answer")


class Sessions:
    """With `live`, another host is asked in the background, so that a slow one never holds up the page."""

    def __init__(self, project: Project, hosts: Sequence[str], *, every_project: bool, live: bool) -> None:
        self.project = project
        self.hosts = hosts
        self.every_project = every_project
        self.live = live
        self._answers: dict[str, Any] = {}
        self._asking: set[str] = set()

    def sidebar(self) -> View:
        everything = api.list_dispatches(look_only=True)
        shown = [view for view in everything if view["session"] and self._belongs(view)]
        problems = [view["summary"] for view in everything if not view["session"]]  # Its record cannot be read.
        elsewhere = len(everything) - len(shown) - len(problems)
        for host in self.hosts:
            answer = self._from_host(host, partial(api.list_dispatches, host, look_only=True))
            if isinstance(answer, list):
                shown += answer
            else:
                problems.append(answer or f"Asking {host}\N{HORIZONTAL ELLIPSIS}")
        shown = [view | {"key": f"{view['host'] or ''}/{view['name']}"} for view in shown]
        by_session = {view["session"]: view for view in shown}
        by_name = {(view["host"], view["name"]): view for view in shown}
        groups = defaultdict(list)
        for view in shown:
            parent = by_name.get((view["host"], view["parent_name"])) or by_session.get(view["parent"])
            link = parent and {"key": parent["key"], "name": parent["name"]}
            groups[view["host"] or "", view["group"]].append(view | {"parent_link": link})
        for members in groups.values():
            members.sort(key=lambda view: view["status"] not in ACTIVE)
        return {
            "groups": sorted(groups.items(), key=lambda group: (group[0][0], group[1][0]["status"] not in ACTIVE)),
            "running": sum(view["status"] in ACTIVE for view in shown),
            "elsewhere": elsewhere,
            "problems": problems,
        }

    def detail(self, view: View) -> View:
        read = partial(api.conversation, view["name"], MESSAGES_SHOWN, view["host"])
        answer = self._from_host(view["key"], read) if view["host"] else _or_problem(read)
        if isinstance(answer, dict):
            return view | answer | {"problem": ""}
        return view | {"spec": "", "messages": [], "problem": answer or "Loading\N{HORIZONTAL ELLIPSIS}"}

    def _belongs(self, view: View) -> bool:
        """It runs in this project, or was started from it."""
        return (
            self.every_project
            or self.project.root in (view["project"], view["started_from"])
            or Path(view["cwd"]).is_relative_to(self.project.root)
        )

    def _from_host(self, question: str, ask: Callable[[], Answer]) -> Answer | str | None:
        """The latest answer or problem; None until there is one."""
        if not self.live:
            return _or_problem(ask)

        def refresh() -> None:
            try:
                self._answers[question] = _or_problem(ask)
                time.sleep(RETRY_SECONDS if isinstance(self._answers[question], str) else REST_SECONDS)
            finally:
                self._asking.discard(question)

        if question not in self._asking:
            self._asking.add(question)
            threading.Thread(target=refresh, daemon=True).start()
        return self._answers.get(question)


def _or_problem(ask: Callable[[], Answer]) -> Answer | str:
    try:
        return ask()
    except (UnityError, OSError) as error:
        return str(error)
