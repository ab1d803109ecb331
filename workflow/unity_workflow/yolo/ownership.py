"""Whose each uncommitted change is, so that YOLO commits its own and no others."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from unity_core import git, worktree
from unity_core.errors import UnityError
from unity_core.session import Session
from unity_core.system import locks
from unity_safety.action import Action
from unity_workflow import yolo
from unity_workflow.ledger import is_branch_archive
from unity_workflow.ledger.location import Location
from unity_workflow.session import privacy
from unity_workflow.yolo import tool_calls, uncommitted
from unity_workflow.yolo.uncommitted import Changes
from unity_workflow.yolo.users_work import UsersWork

STATE = "yolo-files"
IGNORED = "yolo-ignored"  # What git ignored when the run began, each with its mark.


class Ownership:
    """Files go by their absolute paths. Outside git there are none."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.checkout = git.checkout_root(session.project.work_root) or ""
        self._users_work = UsersWork(session, self.checkout)
        self._load()

    def _load(self) -> None:
        state = self._session.read(STATE)
        self._since: float = state.get("since", time.time())
        self._looked: float = state.get("looked", self._since)  # Whose each change was, is known up to then.
        self._deleted: list[str] = state.get("deleted", [])  # Gone by then. A deletion leaves no time of its own.
        # Why it is not known whose the changes are. Then none is committed.
        self._doubt: str = state.get("doubt", "the files were not looked at when this run began")
        # Files that are not the present task's, each with the ids of the tasks that may still commit it. Someone
        # else's file has none, and stays here even while it is clean, since a stash may bring the change back.
        self._held: dict[str, list[str]] = state.get("held", {})
        self._marks: dict[str, str] = state.get("marks", {})  # Of those, to know them under a new name.
        self._client: str = state.get("client", "")  # The process that ran the last turn.
        # Between two turns: how the first of them left each changed file.
        self._left: dict[str, int] | None = state.get("left")

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """Subagents and other sessions write this state too."""
        with locks.if_possible(self._session.path(f"{STATE}.lock")):
            self._load()
            yield
            names = ("since", "looked", "deleted", "doubt", "held", "marks", "client", "left")
            self._session.write(STATE, {name: getattr(self, f"_{name}") for name in names})

    def changed(self) -> Changes:
        try:
            return uncommitted.changes(self.checkout) if self.checkout else {}
        except UnityError as error:
            with self._saving():
                self._doubt = error.problem
            return {}

    def begin(self) -> None:
        self._session.write(STATE, {})
        with self._saving():
            self._since = self._looked = time.time()
            self._client = self._present_client()
            self._doubt = "this session keeps no transcript" if privacy.saves_nothing() else ""
        self._users_work.begin()
        self.hold(self.changed())
        try:
            ignored = uncommitted.ignored(self.checkout) if self.checkout else []
            self._session.write(IGNORED, {path: worktree.identity(path) for path in ignored})
        except UnityError as error:
            with self._saving():
                self._doubt = error.problem

    def note_turn_ended(self, *, unless_noted: bool = False) -> None:
        if self._left is None or not unless_noted:
            left = {path: worktree.stamp(path) for path in self.changed()}
            with self._saving():
                self._left = left
            self._users_work.note_turn_ended()

    def note_turn_began(self) -> None:
        if self._left is not None:
            edited = [path for path in self.changed() if worktree.stamp(path) != self._left.get(path)]
            self._remember_lines([path for path in edited if self._belongs_to_others(path)])
            self.hold(edited)
            self._users_work.note_turn_began()
        elif self._client != self._present_client():
            # The last one was killed, so its transcript does not show when its last command ended.
            self.hold(tool_calls.changed_since(list(self.changed()), self._looked))
        else:
            return  # A message in mid-turn.
        with self._saving():
            self._left, self._looked, self._client = None, time.time(), self._present_client()

    def _present_client(self) -> str:
        return str(self._session.read("presence").get("pid"))

    def look(self) -> None:
        """Before each tool: once the session has written to a file, nothing shows that someone else just did."""
        now = time.time()
        free = [path for path in self.changed() if not self._belongs_to_others(path)]
        recent = tool_calls.changed_since(free, self._looked)
        self.hold(self._by_others(recent, between_calls=True))
        self._hold_users_work(recent)
        with self._saving():
            self._looked, self._deleted = now, [path for path in free if not os.path.lexists(path)]

    def hold(self, paths: Iterable[str], for_tasks: Sequence[str] = ()) -> None:
        """With no tasks, they are someone else's, and stay so."""
        if paths := [path for path in paths if not self._belongs_to_others(path)]:
            with self._saving():
                for path in paths:
                    if not self._belongs_to_others(path):
                        self._held[path] = list(for_tasks)
                    if not for_tasks:
                        self._marks[path] = worktree.identity(path)
                if not for_tasks:
                    self._remember_lines(paths)

    def _remember_lines(self, paths: list[str]) -> None:
        """Not the ledger's, which go from file to file."""
        ledger = self.ledger_files(paths)
        self._users_work.remember([path for path in paths if path not in ledger])

    def _hold_users_work(self, paths: list[str]) -> None:
        """What the session has moved, copied or taken out of a stash is still theirs."""
        marks = self._marks | self._session.read(IGNORED)
        moved = {mark for path, mark in marks.items() if mark and not os.path.lexists(path)}
        self.hold([path for path in paths if worktree.identity(path) in moved])
        self.hold(self._users_work.found_in([path for path in paths if not self._belongs_to_others(path)]))

    def private(self, changed: Changes) -> dict[str, str]:
        """The files that belong in no commit, each with the reason."""
        ignored = self._session.read(IGNORED)
        copies = dict.fromkeys(
            uncommitted.copies_of_ignored(changed, ignored, self._since), "a copy of an ignored file"
        )
        return copies | uncommitted.private(self.checkout, changed, ignored)

    def _belongs_to_others(self, path: str) -> bool:
        return path in self._held and not self._held[path]

    def own(self, changed: Changes, task_id: str) -> list[str]:
        """Those of the changed files that this task may commit."""
        if self._doubt:
            raise UnityError(f"Unity cannot tell the user's changes from yours ({self._doubt}).")
        self.hold(self.private(changed))
        self._hold_users_work(list(changed))

        ledger = self.ledger_files(changed)
        free = [path for path in changed if path not in ledger and task_id in self._held.get(path, [task_id])]
        recent = tool_calls.changed_since(free, self._since)
        own = set(recent) - set(self._by_others(recent))
        self.hold(path for path in free if path not in own)
        return [path for path in free if path in own] + self.own_ledger_files(changed)

    def _by_others(self, paths: list[str], *, between_calls: bool = False) -> list[str]:
        settled = {path for path in self._deleted if not os.path.lexists(path)}
        paths = [path for path in paths if path not in settled]
        return tool_calls.changed_by_others(self._session.id, paths, self._since, between_calls=between_calls)

    def own_ledger_files(self, changed: Changes) -> list[str]:
        """All or none: a part of the ledger alone would show a task in two files, or in neither."""
        ledger = self.ledger_files(changed)
        paths = [path for path in changed if path in ledger]
        return [] if self._doubt or any(path in self._held for path in paths) else paths

    def release(self, paths: Iterable[str]) -> None:
        with self._saving():
            for path in paths:
                if self._held.get(path):
                    del self._held[path]

    def touched_but_held(self, changed: Iterable[str]) -> list[str]:
        """Files that changed during the run, and that a commit must leave out."""
        return self.changed_in_run([path for path in changed if path in self._held])

    def changed_in_run(self, paths: list[str]) -> list[str]:
        return [path for path in paths if (found := worktree.look(path)) and found.st_ctime >= self._since]

    def ledger_files(self, changed: Iterable[str]) -> list[str]:
        """With the branches' archives that have changed, of which some may be gone."""
        location = Location(self._session.project)
        folder = os.path.realpath(location.folder)
        beside = [path for path in changed if os.path.dirname(path) == folder]
        archives = [path for path in beside if is_branch_archive(os.path.basename(path))]
        return [*map(os.path.realpath, location.paths.values()), *archives]


def before_tool(action: Action) -> None:
    """Before a tool may write: what someone else has just changed is no longer YOLO's to commit."""
    session = action.actor.session
    if not action.config.get("yolo.commit"):
        return
    if action.path:
        # They could not tell this edit from the work of a command that they are running.
        for other in yolo.others(session):
            Ownership(other).hold([action.real_path])
    if yolo.is_on(session):
        Ownership(session).look()
