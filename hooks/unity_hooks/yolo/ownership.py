"""Whose each uncommitted change is, so that YOLO commits its own and no others."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable, Sequence

from unity_core import git
from unity_core.ledger.location import Location, file_stamp
from unity_core.session import Session
from unity_hooks.yolo import tool_calls

STATE = "yolo-files"
STATUS_SECONDS = 20


class Ownership:
    """Files go by their absolute paths. Outside git there are none."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.checkout = git.checkout_root(session.project.work_root) or ""
        state = session.read(STATE)
        self._known = bool(state)
        self._since: float = state.get("since", time.time())
        # Files that are not the present task's, each with the ids of the tasks that may still commit it.
        self._held: dict[str, list[str]] = state.get("held", {})
        # Between two turns: how the first of them left each changed file.
        self._left: dict[str, str] | None = state.get("left")

    def changed(self, *paths: str) -> dict[str, str]:
        """Each uncommitted file, with git's two letters for it."""
        if not self.checkout:
            return {}
        status = ("--literal-pathspecs", "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
        entries = git.output(self.checkout, *status, "--", *paths, timeout=STATUS_SECONDS).split("\0")
        found = {os.path.normpath(os.path.join(self.checkout, entry[3:])): entry[:2] for entry in entries if entry}
        return {path: letters for path, letters in found.items() if _is_file_or_gone(path)}

    def begin(self) -> None:
        self._session.write(STATE, {})  # If git does not answer, nothing counts as the session's.
        self._since, self._left, self._known = time.time(), None, True
        self._held = {path: [] for path in self.changed()}
        self._save()

    def note_turn_ended(self, *, unless_noted: bool = False) -> None:
        if self._left is None or not unless_noted:
            self._left = {path: file_stamp(path) for path in self.changed()}
            self._save()

    def note_turn_began(self) -> None:
        if (left := self._left) is not None:
            changed = self.changed()
            self._held = {path: ids for path, ids in self._held.items() if path in changed}
            self._left = None
            self.hold(path for path in changed if file_stamp(path) != left.get(path))

    def check_before_edit(self, path: str) -> None:
        """Once the session has written to a file, nothing shows that someone else just did."""
        inside = self.checkout and path.startswith(os.path.join(self.checkout, ""))
        if inside and path not in self._held and os.path.exists(path) and self.changed(path):
            self.hold(tool_calls.changed_by_others(self._session.id, [path], self._since))

    def hold(self, paths: Iterable[str], for_tasks: Sequence[str] = ()) -> None:
        """With no tasks, they are someone else's."""
        self._held |= {path: list(for_tasks) for path in paths}
        self._save()

    def own(self, changed: Iterable[str], task_id: str) -> list[str]:
        """Those of the changed files that this task may commit."""
        paths = list(changed) if self._known else []
        self._held = {path: self._held[path] for path in paths if path in self._held}
        ledger = self.ledger_files()
        free = [path for path in paths if path not in ledger and task_id in self._held.get(path, [task_id])]
        others = set(tool_calls.changed_by_others(self._session.id, free, self._since))
        self.hold(others)
        return [path for path in free if path not in others] + self.own_ledger_files(paths)

    def own_ledger_files(self, changed: Iterable[str]) -> list[str]:
        """All or none: a part of the ledger alone would show a task in two files, or in neither."""
        ledger = self.ledger_files()
        paths = [path for path in changed if path in ledger]
        return paths if self._known and not any(path in self._held for path in paths) else []

    def release(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._held.pop(path, None)
        self._save()

    def touched_but_held(self) -> list[str]:
        """Files that changed during the run, and that a commit must leave out."""
        return [path for path in self._held if os.path.lexists(path) and os.lstat(path).st_mtime >= self._since]

    def ledger_files(self) -> list[str]:
        return [os.path.realpath(path) for path in Location(self._session.project).paths.values()]

    def _save(self) -> None:
        if self._known:
            self._session.write(STATE, {"since": self._since, "held": self._held, "left": self._left})


def _is_file_or_gone(path: str) -> bool:
    """Not another repository, nor one of the devices with which the client's sandbox covers some names."""
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return True
    return stat.S_ISREG(mode) or stat.S_ISLNK(mode)
