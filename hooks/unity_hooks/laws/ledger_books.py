"""The ledger's files before and after a call, for finalize-before-delete and keep-task-text."""

from __future__ import annotations

import os
import re
from collections import Counter
from functools import cache

from unity_core import ledger
from unity_core.errors import UnityError
from unity_core.ledger import FINALIZED
from unity_core.ledger.markdown import Document, Task, readable
from unity_core.ledger.model import read_source
from unity_hooks.laws.call import ToolCall, Write

# Below this likeness, a new text is another task and not a correction of the old one.
CORRECTION = 0.75
MAX_COMPARED = 50
ARCHIVE = "Close a task with `unity tasks done ID`, then run `unity tasks archive`, which copies, verifies and removes."


class Books:
    def __init__(self, call: ToolCall) -> None:
        self.paths = {kind: os.path.realpath(path) for kind, path in ledger.paths(call.project.work_root).items()}
        binding = os.path.isfile(self.paths[FINALIZED])
        self.before = {kind: _normal(_read(path)) for kind, path in self.paths.items()} if binding else {}
        self.after = dict(self.before)
        self.unforeseen: set[str] = set()  # Rewritten with a text that cannot be known.
        self.archive_grows_unseen = False
        self.lost: list[Task] = []
        self.reworded: list[Task] = []
        for write in call.all_writes:
            self._apply(write)
        for tier in ledger.TIERS if binding and not self.archive_grows_unseen else ():
            if self.after[tier] != self.before[tier]:
                self._compare(tier)

    def _apply(self, write: Write) -> None:
        if os.path.isdir(write.path) and write.kind != "delete":
            return
        inside = os.path.join(write.path, "")
        for kind in self.before:
            if self.paths[kind].startswith(inside) or _same_file(self.paths[kind], write.path):
                if (text := write.text_after(self.after[kind])) is not None:
                    self.after[kind] = _normal(text)
                elif write.kind == "append":
                    self.archive_grows_unseen |= kind == FINALIZED
                elif write.call:
                    self.unforeseen.add(kind)

    def in_conflict(self, kind: str) -> bool:
        return "<<<<<<< " in self.before[kind] and bool(Document(self.before[kind], kind).conflict_line)

    def _compare(self, tier: str) -> None:
        old, new = (Document(texts[tier], tier).tasks for texts in (self.before, self.after))
        # Of a task that stands twice, as after a merge, one copy may go.
        distinct = {(task.text, task.parent_link, task.container and task.container.text): task for task in old}
        lost, gained = _without(list(distinct.values()), new), _without(new, old)
        if lost:
            moved = [
                task for other in ledger.TIERS if other != tier for task in Document(self.after[other], other).tasks
            ]
            archived = Document(self.after[FINALIZED], FINALIZED).tasks
            lost = _without(lost, [*moved, *archived])
        for task in lost:
            successor = _successor(task, gained)
            if (successor and task.open and successor.open) or _mentions(self.after[FINALIZED], task.text):
                continue
            if successor or (any(not other.open for other in gained) and len(new) >= len(old)):
                self.reworded.append(task)
            else:
                self.lost.append(task)

        were_open = {task.text: task for task in old if task.open}
        for task in _without([task for task in new if not task.open], [task for task in old if not task.open]):
            dropped = set(were_open[task.text].notes) - set(task.notes) if task.text in were_open else ()
            if not all(re.match(r"(?i)[*_]*status[*_]*:", note) for note in dropped):
                self.reworded.append(task)


@cache
def books_of(call: ToolCall) -> Books:
    return Books(call)


def _read(path: str) -> str:
    try:
        return readable(read_source(path))
    except UnityError:
        return ""  # Mending such a file must stay possible.


def _same_file(one: str, other: str) -> bool:
    return one == other or (os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other))


def _normal(text: str) -> str:
    """As the file tools show it. They show a byte that is not UTF-8 as U+FFFD, and `readable` as "?"."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\ufffd", "?")


def _without(tasks: list[Task], others: list[Task]) -> list[Task]:
    spare = Counter(" ".join(task.text.split()) for task in others)
    left = []
    for task in tasks:
        spare[key := " ".join(task.text.split())] -= 1
        if spare[key] < 0:
            left.append(task)
    return left


def _successor(task: Task, gained: list[Task]) -> Task | None:
    """The new task that is this one in other words. It is taken out of `gained`."""
    from difflib import SequenceMatcher

    for other in gained[:MAX_COMPARED]:
        if task.text in other.text or SequenceMatcher(None, task.text[:500], other.text[:500]).ratio() >= CORRECTION:
            gained.remove(other)
            return other
    return None


def _mentions(archive: str, text: str) -> bool:
    """An entry written by hand need not be a box. But "Add login page" is no entry for "Add login"."""
    start = -1
    while (start := archive.find(text, start + 1)) >= 0:
        before, after = archive[max(0, start - 2) : start], archive[start + len(text) : start + len(text) + 2]
        if not re.search(r"(\w|[^\W\d] )\Z", before) and not re.match(r" ?\w", after):
            return True
    return False
