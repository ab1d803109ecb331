"""Whose each uncommitted change is, so that YOLO commits its own and no others."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable, Sequence

from unity_core import git
from unity_core.errors import UnityError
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
        self._since: float = state.get("since", time.time())
        # Why it is not known whose the changes are. Then none is committed.
        self._doubt: str = state.get("doubt", "the files were not looked at when this run began")
        # Files that are not the present task's, each with the ids of the tasks that may still commit it. Someone
        # else's file has none, and stays here even while it is clean, since a stash may bring the change back.
        self._held: dict[str, list[str]] = state.get("held", {})
        self._marks: dict[str, str] = state.get("marks", {})  # Of those, to know them under a new name.
        # Between two turns: how the first of them left each changed file.
        self._left: dict[str, str] | None = state.get("left")

    def changed(self, *paths: str) -> dict[str, str]:
        """Each uncommitted file, with git's two letters for it."""
        if not self.checkout:
            return {}
        status = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--")
        literal = [pathspec(self.checkout, path) for path in paths]
        try:
            entries = git.output(self.checkout, *status, *literal, timeout=STATUS_SECONDS).split("\0")
        except UnityError as error:
            self._doubt = error.problem
            self._save()
            return {}
        found = {os.path.normpath(os.path.join(self.checkout, entry[3:])): entry[:2] for entry in entries if entry}
        return {path: letters for path, letters in found.items() if _is_file_or_gone(path)}

    def begin(self) -> None:
        self._since, self._doubt, self._held, self._marks, self._left = time.time(), "", {}, {}, None
        self.hold(self.changed())

    def note_turn_ended(self, *, unless_noted: bool = False) -> None:
        if self._left is None or not unless_noted:
            self._left = {path: file_stamp(path) for path in self.changed()}
            self._save()

    def note_turn_began(self) -> None:
        if (left := self._left) is not None:
            self._left = None
            self.hold([path for path in self.changed() if file_stamp(path) != left.get(path)])

    def check_before_edit(self, path: str) -> None:
        """Once the session has written to a file, nothing shows that someone else just did."""
        inside = self.checkout and path.startswith(os.path.join(self.checkout, ""))
        if inside and path not in self._held and os.path.exists(path) and self.changed(path):
            self.hold(tool_calls.changed_by_others(self._session.id, [path], self._since))

    def hold(self, paths: Iterable[str], for_tasks: Sequence[str] = ()) -> None:
        """With no tasks, they are someone else's."""
        for path in paths:
            self._held[path] = list(for_tasks)
            if not for_tasks and os.path.lexists(path):
                self._marks[path] = _mark(path)
        self._save()

    def own(self, changed: Iterable[str], task_id: str) -> list[str]:
        """Those of the changed files that this task may commit."""
        if self._doubt:
            raise UnityError(f"Unity cannot tell the user's changes from yours ({self._doubt}).")
        paths, ledger = list(changed), self.ledger_files()
        moved = {mark for path, mark in self._marks.items() if not os.path.lexists(path)}
        self.hold([path for path in paths if os.path.lexists(path) and _mark(path) in moved])
        free = [path for path in paths if path not in ledger and task_id in self._held.get(path, [task_id])]
        others = set(tool_calls.changed_by_others(self._session.id, free, self._since))
        self.hold(others)
        return [path for path in free if path not in others] + self.own_ledger_files(paths)

    def own_ledger_files(self, changed: Iterable[str]) -> list[str]:
        """All or none: a part of the ledger alone would show a task in two files, or in neither."""
        ledger = self.ledger_files()
        paths = [path for path in changed if path in ledger]
        return [] if self._doubt or any(path in self._held for path in paths) else paths

    def release(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._held.pop(path, None)
        self._save()

    def touched_but_held(self, changed: Iterable[str]) -> list[str]:
        """Files that changed during the run, and that a commit must leave out."""
        present = [path for path in changed if path in self._held and os.path.lexists(path)]
        return [path for path in present if os.lstat(path).st_ctime >= self._since]

    def ledger_files(self) -> list[str]:
        return [os.path.realpath(path) for path in Location(self._session.project).paths.values()]

    def _save(self) -> None:
        state = {name: getattr(self, f"_{name}") for name in ("since", "doubt", "held", "marks", "left")}
        self._session.write(STATE, state)


def pathspec(checkout: str, path: str) -> str:
    """Names that one file to git, whatever characters are in it."""
    return ":(literal)" + os.path.relpath(path, checkout).replace(os.sep, "/")


def _mark(path: str) -> str:
    """What renaming a file keeps."""
    found = os.lstat(path)
    return f"{found.st_ino}:{found.st_mtime_ns}"


def _is_file_or_gone(path: str) -> bool:
    """Not another repository, nor one of the devices with which the client's sandbox covers some names."""
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return True
    return stat.S_ISREG(mode) or stat.S_ISLNK(mode)
