"""The ledger's files before and after a call, for finalize-before-delete and keep-task-text."""

import os
from functools import cache, cached_property

from unity_core.errors import UnityError
from unity_core.paths import is_within
from unity_core.wording import clip
from unity_safety.laws.call import ToolCall, Write, plain, seen_from
from unity_workflow.laws import kinds
from unity_workflow.laws.ledger_tasks import TaskChanges
from unity_workflow.laws.masking import Masking
from unity_workflow.ledger import FINALIZED, TIERS, inherited
from unity_workflow.ledger.location import Location
from unity_workflow.ledger.model import Ledger
from unity_workflow.ledger.store import encode, read_source

ARCHIVE = "Close a task with `unity tasks done ID`, then run `unity tasks archive`, which copies, verifies and removes."


class Books:
    """Until FINALIZED.md exists, a roadmap is the project's own, and these hold no file."""

    def __init__(self, call: ToolCall) -> None:
        first = next(write for write in kinds.ledger_writes(call) if kinds.reaches_ledger(call, write))
        self.project = seen_from(call.project, os.path.dirname(first.path))
        paths = Location(self.project, call.action.config).paths
        self.paths = {kind: os.path.realpath(path) for kind, path in paths.items()}
        self.masking = Masking(self.project)
        self.unreadable: dict[str, str] = {}  # Why, by kind.
        self.before = {kind: self._read(kind) for kind in paths} if os.path.isfile(paths[FINALIZED]) else {}
        self.after = dict(self.before)
        self.unforeseen: set[str] = set()  # Rewritten, and what that would lose cannot be known.
        self._archive_grows_unseen = False
        for write in kinds.ledger_writes(call):
            self._apply(write)

    def _read(self, kind: str) -> str:
        try:
            # The file tools show a byte that is not UTF-8 as U+FFFD.
            return plain(encode(read_source(self.paths[kind])).decode("utf-8", "replace"))
        except UnityError as error:
            self.unreadable[kind] = error.problem
            return ""

    def _apply(self, write: Write) -> None:
        if os.path.isdir(write.path) and write.kind != "delete":
            return  # A ledger that moves with its folder stays whole.
        for kind in self.before:
            if not _reaches(write.path, self.paths[kind]):
                continue
            if kind in self.unreadable and write.kind != "append":
                self.unforeseen.add(kind)
            elif (text := write.text_after(self.after[kind])) is not None:
                self.after[kind] = plain(text)
            elif write.kind == "append":
                # It may be the very entry that a later removal needs.
                self._archive_grows_unseen |= kind == FINALIZED
            elif write.call:  # A file tool's edit that does not fit the file will fail.
                self.unforeseen.add(kind)

    def quote(self, text: str) -> str:
        return clip(self.masking.masker.mask(text), 200)

    def holds_handled_tasks(self, tier: str) -> bool:
        teams = inherited.ids(self.project)
        return any(task.id not in teams for task in Ledger.of(self.project, self.before).documents[tier].tasks)

    @cached_property
    def tasks(self) -> TaskChanges | None:
        """None if no task can be seen to change."""
        if self._archive_grows_unseen or all(self.before.get(tier) == self.after.get(tier) for tier in TIERS):
            return None
        return TaskChanges(self.project, self.before, self.after, self.masking)


@cache
def books_of(call: ToolCall) -> Books:
    return Books(call)


def _reaches(path: str, file: str) -> bool:
    if is_within(file, path):
        return True
    return os.path.exists(path) and os.path.exists(file) and os.path.samefile(path, file)
