"""The project's sessions as one list: the dispatches, and whatever else the client has open in it."""

from __future__ import annotations

import dataclasses
import os
import shlex
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote

from unity_board import activity
from unity_board.activity import Activity
from unity_board.background import asked
from unity_board.dispatches import Dispatches, key_of, run_of
from unity_board.masking import Maskers
from unity_board.requests import Request
from unity_board.unmerged import Unmerged
from unity_core.claude import endings
from unity_core.claude import live as client
from unity_core.claude.live import MENU_OPEN, RUNNING, LiveSession
from unity_core.project import find_project
from unity_dispatch import api
from unity_workflow import yolo

GLIMPSE_CHARACTERS = 160
CUT_OFF = ("crashed", "cut off")
WAITING_WORDS = {"permission prompt": "a permission", "input needed": "an answer", MENU_OPEN: ""}


@dataclass
class SessionRow:
    """One session. It has a `dispatch`, a `live` part, or both."""

    key: str
    name: str
    dispatch: api.View | None = None
    live: LiveSession | None = None
    activity: Activity | None = None
    parent: SessionLink | None = None
    stale: bool = False  # Its host does not answer.
    project: str = ""  # Its name, if that needs saying.
    unmerged: Unmerged | None = None
    request: str = ""  # What it asks this board for.

    @property
    def session_id(self) -> str:
        if self.live:
            return self.live.id
        return self.dispatch["session"] if self.dispatch else ""

    @property
    def folder(self) -> str | None:
        """Where it runs, if that is on this machine."""
        if self.dispatch:
            return None if self.dispatch["host"] else self.dispatch["cwd"]
        return self.live.cwd if self.live else None

    @property
    def run(self) -> str:
        return run_of(self.dispatch) if self.dispatch else ""

    @property
    def active(self) -> bool:
        """Whether it is a dispatch that has not ended."""
        return self.dispatch is not None and self.dispatch["status"] in api.ACTIVE

    @property
    def is_open(self) -> bool:
        is_running = self.live is not None and self.live.state in RUNNING
        return not self.stale and (self.active or is_running or bool(self.terminal))

    @property
    def is_cut_off(self) -> bool:
        return self.state in CUT_OFF

    @property
    def has_landed(self) -> bool:
        if self.unmerged:
            return not self.unmerged.count
        return self.dispatch is not None and self.dispatch["merged"] is not None

    @property
    def waiting_for(self) -> str:
        if self.request:
            return self.request
        # No hook marks the user's Yes, so the client's own word comes before the record's.
        if self.stale or (self.live and self.live.state == "working" and not self.live.headless):
            return ""
        recorded = self.dispatch["waiting_for"] if self.dispatch else ""
        asked = self.live.waiting_for if self.live else ""
        return recorded or WAITING_WORDS.get(asked, asked) or ("a reply" if self._has_asked_in_words else "")

    @property
    def _has_asked_in_words(self) -> bool:
        if not self.live or not self.activity or self.live.headless or self.live.state != "idle":
            return False
        return self.activity.asks and self.activity.yolo != yolo.RUNNING and not self.active

    @property
    def state(self) -> str:
        if self.stale and self.active:
            return "unreachable"
        if self.waiting_for:
            return "waiting"
        own = self.live.state if self.live else ""
        if own == "waiting":  # The user has opened a menu.
            own = "idle"
        is_resumed = self.live is not None and own == "working" and not self.live.headless
        if self.dispatch and not (self.active and self.live) and not is_resumed:
            return self.dispatch["status"]
        return own

    @property
    def terminal(self) -> str:
        """Empty unless it has a terminal that the page can show. It differs each time that one is opened."""
        return self.dispatch["terminal"] or "" if self.dispatch else ""

    @property
    def resume(self) -> str:
        if self.dispatch:
            return self.dispatch["resume"]
        return f"cd {shlex.quote(self.live.cwd)} && claude --resume {shlex.quote(self.live.id)}" if self.live else ""


@dataclass
class SessionLink:
    key: str
    name: str


@dataclass
class Group:
    title: str
    host: str
    entries: list[SessionRow]


@dataclass
class Sidebar:
    entries: dict[str, SessionRow]
    groups: list[Group]
    problems: list[str] = field(default_factory=list)
    elsewhere: int = 0


def address(key: str, tab: str = "") -> str:
    return f"#session={quote(key)}" + (f"&tab={tab}" if tab else "")


def sidebar(dispatches: Dispatches, maskers: Maskers, requests: Sequence[Request] = ()) -> Sidebar:
    listing = dispatches.listing()
    unclaimed = client.sessions()
    for account in {view["config_dir"] for view in listing.views if view["config_dir"] and not view["host"]}:
        unclaimed = client.sessions(account) | unclaimed
    unclaimed = client.with_endings(unclaimed)
    entries = []
    for view in listing.views:
        live = None if view["host"] else unclaimed.pop(view["session"], None)
        if live and live.state not in RUNNING:
            live = None  # The record says how it ended.
        entry = SessionRow(key_of(view), view["name"], view, live, stale=view["host"] in listing.silent_hosts)
        entry.unmerged = listing.unmerged.get(view["log"])
        if dispatches.every_project or view["project"] != dispatches.project.root:
            entry.project = os.path.basename(view["project"])
        if view["waiting_for"]:  # It may quote an error.
            view["waiting_for"] = maskers.own.mask(view["waiting_for"])
        entries.append(entry)
    for live in sorted(unclaimed.values(), key=lambda session: -session.started):
        if _is_current(live) and is_shown(live, dispatches):
            project = os.path.basename(maskers.project_at(live.cwd).root) if dispatches.every_project else ""
            name = maskers.masked(live.name, GLIMPSE_CHARACTERS, live.cwd)
            entries.append(SessionRow(live.id, name, live=live, project=project))
    wanted = {
        each.session.id: "an answer" if each.is_question else f"permission to use {each.tool}" for each in requests
    }
    for entry in entries:
        if entry.live:
            entry.activity, entry.request = (
                _activity(entry.live, entry.dispatch, maskers),
                wanted.get(entry.live.id, ""),
            )
    # One that ended before its first prompt has nothing to resume.
    entries = [entry for entry in entries if not entry.is_cut_off or (entry.activity and entry.activity.latest)]
    _link_parents(entries)
    return Sidebar({entry.key: entry for entry in entries}, _grouped(entries), listing.problems, listing.elsewhere)


def is_shown(live: LiveSession, dispatches: Dispatches) -> bool:
    root = find_project(live.cwd).root
    return dispatches.every_project or os.path.normcase(root) == os.path.normcase(dispatches.project.root)


def _activity(live: LiveSession, view: api.View | None, maskers: Maskers) -> Activity:
    found = activity.of(live)
    texts = (_spec_of(view["name"], view["log"]) if view else found.task, found.latest, found.yolo_reason)
    task, latest, reason = (maskers.masked(text, GLIMPSE_CHARACTERS, live.cwd) for text in texts)
    return dataclasses.replace(found, task=task.strip().partition("\n")[0], latest=latest, yolo_reason=reason)


@lru_cache(maxsize=64)
def _spec_of(name: str, log: str) -> str:
    """`log` is for the cache: each run has its own."""
    conversation = asked(lambda: api.conversation(name, limit=0)).value
    return conversation["spec"] if conversation else ""


def _is_current(live: LiveSession) -> bool:
    """One that has ended is of use only while it can be resumed."""
    if live.state in CUT_OFF and not os.path.isdir(live.cwd):
        return False
    return live.state in RUNNING or time.time() - live.changed < endings.KEPT_SECONDS


def _link_parents(entries: list[SessionRow]) -> None:
    by_session = {entry.session_id: entry for entry in entries}
    by_key = {entry.key: entry for entry in entries}
    for entry in entries:
        if view := entry.dispatch:
            parent = by_key.get(f"{view['host'] or ''}/{view['parent_name']}") or by_session.get(view["parent"] or "")
            entry.parent = SessionLink(parent.key, parent.name) if parent else None


def _grouped(entries: list[SessionRow]) -> list[Group]:
    """Those that wait, the user's own, the dispatches by host and group, and last those that were cut off."""
    waiting, own, ended = Group("Waiting for you", "", []), Group("Started by hand", "", []), Group("Cut off", "", [])
    by_group = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: not entry.is_open):
        if entry.waiting_for:
            waiting.entries.append(entry)
        elif entry.dispatch:
            by_group[entry.dispatch["host"] or "", entry.dispatch["group"]].append(entry)
        elif entry.is_cut_off:
            ended.entries.append(entry)
        else:
            own.entries.append(entry)
    dispatched = [Group(name or "Dispatched", host, members) for (host, name), members in by_group.items()]
    dispatched.sort(key=lambda group: group.host)
    return [group for group in (waiting, own, *dispatched, ended) if group.entries]
