"""The ledger's files before and after a call, for finalize-before-delete and keep-task-text."""

import os
from functools import cached_property, lru_cache

from unity_core.errors import UnityError
from unity_core.paths import is_within
from unity_core.wording import clip
from unity_safety.laws.call import ToolCall, seen_from
from unity_safety.laws.write import Write, plain
from unity_workflow.laws import kinds
from unity_workflow.laws.ledger_tasks import TaskChanges
from unity_workflow.laws.masking import Masking
from unity_workflow.ledger import FINALIZED, TIERS, archive_text, handled, inherited
from unity_workflow.ledger.model import Ledger
from unity_workflow.ledger.store import Store, encode, read_source

ARCHIVE = "Close a task with `unity tasks done ID`, then run `unity tasks archive`, which copies, verifies and removes."


class Books:
    """Until Unity has been used on it, a roadmap is the project's own, and these hold no file."""

    def __init__(self, call: ToolCall) -> None:
        first = next(write for write in kinds.ledger_writes(call) if kinds.reaches_ledger(call, write))
        self.project = seen_from(call.project, os.path.dirname(first.path))
        store = Store(self.project)
        paths = store.location.all_paths()
        self.paths = {kind: os.path.realpath(path) for kind, path in paths.items()}
        self.masking = Masking(self.project)
        self.unreadable: dict[str, str] = {}  # Why, by kind.
        self.before = {kind: self._read(kind) for kind in paths}
        if not handled.has_begun(store) and not any(store.opens_as_starter(tier, self.before[tier]) for tier in TIERS):
            self.before = {}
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
            self.unreadable[_part(kind)] = error.problem
            return ""

    def _apply(self, write: Write) -> None:
        if os.path.isdir(write.path) and write.kind != "delete":
            return  # A ledger that moves with its folder stays whole.
        for kind in self.before:
            if not _reaches(write.path, self.paths[kind]):
                continue
            if _part(kind) in self.unreadable and write.kind != "append":
                self.unforeseen.add(_part(kind))
            elif (text := write.text_after(self.after[kind])) is not None:
                self.after[kind] = plain(text)
            elif write.kind == "append":
                # It may be the very entry that a later removal needs.
                self._archive_grows_unseen |= _part(kind) == FINALIZED
            elif write.call:  # A file tool's edit that does not fit the file will fail.
                self.unforeseen.add(_part(kind))

    @cached_property
    def archive_before(self) -> str:
        return _archive(self.before)

    @cached_property
    def archive_after(self) -> str:
        return _archive(self.after)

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


@lru_cache(1)
def books_of(call: ToolCall) -> Books:
    return Books(call)


def _part(kind: str) -> str:
    """A branch's archive is held to the same rules as FINALIZED.md."""
    return kind if kind in TIERS else FINALIZED


def _archive(texts: dict[str, str]) -> str:
    of_branches = [text for kind, text in texts.items() if kind not in (*TIERS, FINALIZED)]
    return archive_text.joined(texts.get(FINALIZED, ""), of_branches)


def _reaches(path: str, file: str) -> bool:
    if is_within(file, path):
        return True
    return os.path.exists(path) and os.path.exists(file) and os.path.samefile(path, file)
