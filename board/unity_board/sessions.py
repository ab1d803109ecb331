"""The project's sessions as one list: the dispatches, and whatever else the client has open in it."""

from __future__ import annotations

import dataclasses
import os
import shlex
import time
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import quote

from unity_board import activity
from unity_board.activity import Activity
from unity_board.background import asked
from unity_board.dispatches import Dispatches, key_of
from unity_core.claude import live as client
from unity_core.claude.live import LiveSession
from unity_core.project import find_project
from unity_core.secrets import Masker
from unity_dispatch import api

CRASH_SHOWN_SECONDS = 24 * 3600
GLIMPSE_CHARACTERS = 160
# Masking comes before a cut and reads well past it, so that no secret is cut into something that looks harmless.
MASKED_PAST_CUT = 10_000
RUNNING = ("working", "idle", "waiting")
WAITING_WORDS = {"permission prompt": "a permission", "input needed": "an answer"}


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

    @property
    def session_id(self) -> str:
        if self.live:
            return self.live.id
        return self.dispatch["session"] if self.dispatch else ""

    @property
    def active(self) -> bool:
        """Whether it is a dispatch that has not settled."""
        return self.dispatch is not None and self.dispatch["status"] in api.ACTIVE

    @property
    def is_open(self) -> bool:
        return not self.stale and (self.active or (self.live is not None and self.live.state in RUNNING))

    @property
    def waiting_for(self) -> str:
        # No hook marks the user's Yes, so the client's own word comes before the record's.
        if self.stale or (self.live and self.live.state == "working" and not self.live.headless):
            return ""
        recorded = self.dispatch["waiting_for"] if self.dispatch else ""
        asked = self.live.waiting_for if self.live else ""
        return recorded or WAITING_WORDS.get(asked, asked)

    @property
    def state(self) -> str:
        if self.stale and self.active:
            return "unreachable"
        if self.waiting_for:
            return "waiting"
        if self.dispatch and not (self.active and self.live):
            return self.dispatch["status"]
        return self.live.state if self.live else ""

    @property
    def has_terminal(self) -> bool:
        return self.dispatch is not None and (self.dispatch["interactive"] or not self.active)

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


def masked(masker: Masker, text: str, limit: int) -> str:
    whole = masker.mask(text[: limit + MASKED_PAST_CUT])
    return f"{whole[:limit]}\N{HORIZONTAL ELLIPSIS}" if whole[limit:] or text[limit + MASKED_PAST_CUT :] else whole


def sidebar(dispatches: Dispatches, masker: Masker) -> Sidebar:
    listing = dispatches.listing()
    unclaimed = client.sessions()
    for account in {view["config_dir"] for view in listing.views if view["config_dir"] and not view["host"]}:
        unclaimed = client.sessions(account) | unclaimed
    entries = []
    for view in listing.views:
        live = None if view["host"] else unclaimed.pop(view["session"], None)
        if live and live.state not in RUNNING:
            live = None  # The record says how it ended.
        if view["waiting_for"]:  # It may quote an error.
            view["waiting_for"] = masker.mask(view["waiting_for"])
        entries.append(SessionRow(key_of(view), view["name"], view, live, stale=view["host"] in listing.silent_hosts))
    for live in sorted(unclaimed.values(), key=lambda session: -session.started):
        if _is_current(live) and (dispatches.every_project or _runs_in(live, dispatches.project.root)):
            entries.append(SessionRow(live.id, live.name, live=live))
    for entry in entries:
        if entry.live:
            entry.activity = _activity(entry.live, entry.dispatch, masker)
    _link_parents(entries)
    return Sidebar({entry.key: entry for entry in entries}, _grouped(entries), listing.problems, listing.elsewhere)


def _activity(live: LiveSession, view: api.View | None, masker: Masker) -> Activity:
    found = activity.of(live)
    texts = (_spec_of(view) if view else found.task, found.latest, found.yolo_reason)
    task, latest, reason = (masked(masker, text, GLIMPSE_CHARACTERS) for text in texts)
    return dataclasses.replace(found, task=task.strip().partition("\n")[0], latest=latest, yolo_reason=reason)


def _spec_of(view: api.View) -> str:
    conversation = asked(lambda: api.conversation(view["name"], limit=0)).value
    return conversation["spec"] if conversation else ""


def _is_current(live: LiveSession) -> bool:
    return live.state in RUNNING or time.time() - live.changed < CRASH_SHOWN_SECONDS


def _runs_in(live: LiveSession, root: str) -> bool:
    return os.path.normcase(find_project(live.cwd).root) == os.path.normcase(root)


def _link_parents(entries: list[SessionRow]) -> None:
    by_session = {entry.session_id: entry for entry in entries}
    by_key = {entry.key: entry for entry in entries}
    for entry in entries:
        if view := entry.dispatch:
            parent = by_key.get(f"{view['host'] or ''}/{view['parent_name']}") or by_session.get(view["parent"] or "")
            entry.parent = SessionLink(parent.key, parent.name) if parent else None


def _grouped(entries: list[SessionRow]) -> list[Group]:
    """Those that wait, the user's own, the dispatches by host and group, and last those that crashed."""
    waiting, own, ended = Group("Waiting for you", "", []), Group("Started by hand", "", []), Group("Cut off", "", [])
    by_group = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: not entry.is_open):
        if entry.waiting_for:
            waiting.entries.append(entry)
        elif entry.dispatch:
            by_group[entry.dispatch["host"] or "", entry.dispatch["group"]].append(entry)
        elif entry.state == "crashed":
            ended.entries.append(entry)
        else:
            own.entries.append(entry)
    dispatched = [Group(name or "Dispatched", host, members) for (host, name), members in by_group.items()]
    dispatched.sort(key=lambda group: group.host)
    return [group for group in (waiting, own, *dispatched, ended) if group.entries]
