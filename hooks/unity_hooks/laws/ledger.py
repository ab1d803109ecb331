"""finalize-before-delete and keep-task-text: compare a ledger file with what a tool call would leave of it."""

from __future__ import annotations

import os
import re
from collections import Counter

from unity_core import ledger
from unity_core.errors import UnityError
from unity_core.ledger import FINALIZED
from unity_core.ledger.markdown import Document, Task, readable
from unity_core.ledger.model import clip, read_source
from unity_hooks.laws.rulings import Rulings

FINALIZE, KEEP = "finalize-before-delete", "keep-task-text"
# Below this likeness, a new text is another task and not a correction of the old one.
CORRECTION = 0.75
MAX_COMPARED = 50
CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
ARCHIVE = "Close a task with `unity tasks done ID`, then run `unity tasks archive`, which copies, verifies and removes."


class Books:
    """The ledger's files, with the changes that one call has made so far."""

    def __init__(self, rulings: Rulings, path: str) -> None:
        project = rulings.project
        root = project.work_root if path.startswith(os.path.join(project.work_root, "")) else project.root
        self.rulings = rulings
        self.paths = {kind: os.path.realpath(path) for kind, path in ledger.paths(root).items()}
        self.binding = os.path.isfile(self.paths[FINALIZED])
        self.before = {kind: _normal(_read(path)) for kind, path in self.paths.items()} if self.binding else {}
        self.after = dict(self.before)

    def kinds_at(self, path: str) -> list[str]:
        """The files that are at `path`, or inside it."""
        inside = os.path.join(path, "")
        return [
            kind for kind in self.before if self.paths[kind].startswith(inside) or _same_file(self.paths[kind], path)
        ]

    def write(self, kind: str, text: str) -> None:
        self.after[kind] = _normal(text)

    def in_conflict(self, kind: str) -> bool:
        return "<<<<<<< " in self.before[kind] and bool(Document(self.before[kind], kind).conflict_line)

    def judge(self) -> None:
        for kind in [kind for kind, text in self.after.items() if text != self.before[kind]]:
            if kind == FINALIZED:
                self._judge_archive()
            else:
                self._judge_tier(kind)

    def _judge_archive(self) -> None:
        before, after = (map(str.strip, texts[FINALIZED].split("\n")) for texts in (self.before, self.after))
        # Searching an iterator uses it up, so the order counts. Whoever resolves a merge may choose the order.
        remaining = set(after) if self.in_conflict(FINALIZED) else after
        for line in filter(None, before):
            if line not in remaining and not line.startswith(CONFLICT_MARKS):
                return self.rulings.broken(
                    KEEP,
                    f"docs/FINALIZED.md only grows, and this would change or remove {clip(line, 200)!r}. "
                    "Leave every line as it is, and append a correction at the end.",
                )

    def _judge_tier(self, tier: str) -> None:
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
                return self._reworded(task)
            return self.rulings.broken(
                FINALIZE,
                f"{clip(task.text, 200)!r} would leave the ledger, but is not in FINALIZED.md. {ARCHIVE} "
                "To move a task to another tier, add it there first.",
            )

        were_open = {task.text: task for task in old if task.open}
        for task in _without([task for task in new if not task.open], [task for task in old if not task.open]):
            dropped = set(were_open[task.text].notes) - set(task.notes) if task.text in were_open else ()
            if not all(re.match(r"(?i)[*_]*status[*_]*:", note) for note in dropped):
                return self._reworded(task)

    def _reworded(self, task: Task) -> None:
        self.rulings.broken(
            KEEP,
            f"Keep the words and notes of {clip(task.text, 200)!r}, and change only its box to [x]. "
            "Put the outcome in a note below it, as `unity tasks done ID --note TEXT` does.",
        )


def check_edit(rulings: Rulings, path: str, edits: list[tuple[str | None, str, bool]]) -> None:
    books = Books(rulings, path)
    for kind in books.kinds_at(path):
        for old, new, everywhere in edits:
            text = books.after[kind]
            if old is None:
                books.write(kind, new)
            elif old:
                books.write(kind, text.replace(_normal(old), _normal(new), -1 if everywhere else 1))
    books.judge()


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
