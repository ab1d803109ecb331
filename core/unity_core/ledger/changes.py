"""Changing the ledger. Each change touches only its own lines, and is made under a lock on a fresh reading."""

from __future__ import annotations

import os
import re
import tempfile
import time
from binascii import crc32
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from unity_core import files
from unity_core.errors import UnityError
from unity_core.ledger import FILE_NAMES, FINALIZED, TIERS
from unity_core.ledger.claims import Claims
from unity_core.ledger.markdown import DONE, IN_PROGRESS, MARKS, Document, Task, encode
from unity_core.ledger.model import Ledger, clip, folded, link_to, read_source
from unity_core.project import Project
from unity_core.session import Session
from unity_core.system import locks

UNCHANGED = "The ledger was not changed."
MAX_TEXT = 100_000
LOCK_SECONDS = 60
BOM = "\ufeff"


@contextmanager
def editing(project: Project, session: Session | None) -> Iterator[Editor]:
    # Without an install, nothing may appear in .claude/.
    spare = os.path.join(tempfile.gettempdir(), f"unity-ledger-{crc32(os.fsencode(project.root)):08x}.lock")
    with locks.exclusive(project.state_path("ledger.lock") if project.installed else spare, LOCK_SECONDS):
        editor = Editor(project, session)
        yield editor
        if editor.wrote:  # The ledger is created on first use.
            for kind, path in editor.ledger.paths.items():
                if not os.path.lexists(path):
                    files.write_atomic(path, "".join(editor.starter(kind)))


class Editor:
    """Good for one change: its tasks know their lines as they were when it read the files."""

    def __init__(self, project: Project, session: Session | None) -> None:
        self.project = project
        self.session = session
        self.ledger = Ledger(project.work_root)
        self.claims = Claims(project, session)
        self.wrote = False
        if self.ledger.errors:
            raise self.ledger.errors[0]

    def find(self, reference: str) -> Task:
        """The task with that id or text, or the only one whose text holds it. Open tasks are preferred."""
        wanted, tasks = folded(reference), self.ledger.tasks
        matches = [task for task in tasks if wanted in (task.id, folded(task.text))]
        if wanted and not matches:
            # A repeated command must not go on to the next task with similar words.
            if any(wanted in (task.id, folded(task.text)) for task in self.ledger.finalized):
                raise UnityError(f"{reference!r} is already archived.", state=UNCHANGED)
            matches = [task for task in tasks if wanted in folded(task.text)]
        matches = [task for task in matches if task.open] or matches
        if not matches:
            raise UnityError(f"No task matches {reference!r}.", state=UNCHANGED, fix="See them with:  unity tasks list")
        if len(matches) > 1:
            raise UnityError(
                f"{len(matches)} tasks match {reference!r}:\n{_listed(matches)}",
                state=UNCHANGED,
                fix="Name one by its id.",
            )
        return matches[0]

    def add(self, text: str, tier: str | None, parent: Task | None, notes: Sequence[str]) -> tuple[Task, bool]:
        """The task, and whether it is new. Further lines of `text` become its first note."""
        title, *more = _lines_of(text)
        below = TIERS[min(TIERS.index(parent.tier) + 1, len(TIERS) - 1)] if parent else "minor"
        tier = tier or below
        if parent and TIERS.index(tier) < TIERS.index(parent.tier):
            raise UnityError(f"A {tier} task cannot belong to a {parent.tier} one.", state=UNCHANGED)
        if parent and not parent.open:
            raise UnityError(f"The parent {parent.id} is already done.", state=UNCHANGED)
        title, quoted = title.strip(), [*more, *(line for note in notes for line in _lines_of(note))]
        document = self._closed(tier)
        for twin in document.tasks:
            if twin.open and twin.text == title and twin.parent is parent and set(quoted) <= set(twin.notes):
                return twin, False

        lines = list(document.lines) if os.path.exists(self.ledger.paths[tier]) else self.starter(tier)
        last = next((task for task in reversed(document.tasks) if not task.container), None)
        last = last if last and not "".join(lines[last.end :]).strip() else None
        # Below a heading that is a task, a list item would become a part of it.
        level = last.level if last else 0
        marker, indent = ("#" * level, "") if level else ("-", "  ")
        gap = [""] if lines and lines[-1].strip(f"{BOM} \t\r\n") and (level or not last) else []
        link = [f"{indent}- parent: {link_to(parent)}"] if parent else []
        _insert(lines, len(lines), [*gap, f"{marker} [ ] {title}", *_quote(quoted, indent), *link], document.newline)
        self._save(tier, lines)
        return self._reread(tier, -1), True

    def start(self, task: Task) -> Task:
        if not task.open:
            raise UnityError(f"{task.id} is already done.", state=UNCHANGED, fix="Add a new task for further work.")
        if task.blocked:
            raise UnityError(
                f"{task.id} is blocked: {task.blocked}",
                state=UNCHANGED,
                fix=f"Once that is settled, run:  unity tasks unblock {task.id}",
            )
        if self.session and (rival := self.claims.rival(task)):
            raise UnityError(
                f"{task.id} is claimed by another live session ({rival}).",
                state=UNCHANGED,
                fix="Take the next free one with:  unity tasks start",
            )
        started = self._change(task, self._marked(task, IN_PROGRESS))
        self.claims.take(task)
        return started

    def done(self, task: Task, notes: Sequence[str]) -> Task:
        if waiting := [child for child in task.children if child.open]:
            raise UnityError(
                f"{task.id} still has open parts:\n{_listed(waiting)}", state=UNCHANGED, fix="Close those first."
            )
        lines = self._marked(task, DONE)
        self._annotate(lines, task, _quote([line for note in notes for line in _lines_of(note)], ""))
        closed = self._change(task, lines)
        self.claims.release(task)
        return closed

    def block(self, task: Task, reason: str | None) -> Task:
        """Give a task its reason for waiting, or with None take it away."""
        if reason is not None and not task.open:
            raise UnityError(f"{task.id} is already done.", state=UNCHANGED)
        lines = list(self.ledger.documents[task.tier].lines)
        for number in task.blocked_lines:
            lines[number] = ""
        if reason is not None:
            self._annotate(lines, task, [f"- blocked: {' '.join(_lines_of(reason))}"])
        changed = self._change(task, lines)
        self.claims.release(task)
        return changed

    def archive(self, only: Sequence[Task] = ()) -> list[Task]:
        """Move finished tasks to FINALIZED.md: write, read back, and only then remove."""
        unfinished = set()
        for task in reversed(self.ledger.tasks):  # Children come after their parents.
            if task.open or task in unfinished:
                unfinished |= {task, task.parent, task.container}
        if early := [task for task in only if task in unfinished]:
            raise UnityError(f"Not done, or with open parts:\n{_listed(early)}", state=UNCHANGED)
        moving: dict[Task, None] = {}
        for tier in reversed(TIERS):
            for task in self.ledger.documents[tier].tasks:
                if task not in unfinished and (not only or task in only or task.container in moving):
                    moving[task] = None
        if not moving:
            return []

        blocks = [task for task in moving if task.container not in moving]
        sources = {tier: list(self._closed(tier).lines) for tier in {task.tier for task in blocks}}
        self._finalize(blocks, list(moving))
        for task in blocks:
            lines = sources[task.tier]
            kept = BOM if lines[task.start].startswith(BOM) else ""
            lines[task.start : task.end] = [kept, *[""] * (task.end - task.start - 1)]
        for tier, lines in sources.items():
            self._save(tier, lines)
        for task in moving:
            self.claims.release(task)
        return list(moving)

    def _finalize(self, blocks: list[Task], tasks: list[Task]) -> None:
        document, path = self._closed(FINALIZED), self.ledger.paths[FINALIZED]
        lines = list(document.lines) if os.path.exists(path) else self.starter(FINALIZED)
        for task in blocks:
            entry = ["", f"## {time.strftime('%Y-%m-%d')} ({task.tier})", "", *self._copy(task)]
            _insert(lines, len(lines), entry, document.newline)
        self._save(FINALIZED, lines)
        written = read_source(path)
        found = Document(written, FINALIZED).tasks[-len(tasks) :]
        if written != "".join(lines) or [task.text for task in found] != [task.text for task in tasks]:
            raise UnityError(f"{path} does not hold what was written to it.", state="No task was removed.")

    def _copy(self, task: Task) -> list[str]:
        """A task's lines as they stand, less the indentation of its place."""
        lines = [line.rstrip("\r\n") for line in self.ledger.documents[task.tier].lines[task.start : task.end]]
        lines[0] = lines[0].removeprefix(BOM)
        margin = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
        lines = [line.removeprefix(margin) for line in lines]
        if task.container and not task.parent_link:
            lines.insert(
                self._notes_end(task) - task.start, f"{_indent(task, lines[0])}- parent: {link_to(task.container)}"
            )
        return lines

    def _marked(self, task: Task, status: str) -> list[str]:
        lines = list(self.ledger.documents[task.tier].lines)
        if task.status != status:
            line = lines[task.start]
            lines[task.start] = line[: task.box[0]] + MARKS[status] + line[task.box[1] :]
        return lines

    def _annotate(self, lines: list[str], task: Task, notes: list[str]) -> None:
        if notes:
            indent, document = _indent(task, lines[task.start]), self._closed(task.tier)
            _insert(lines, self._notes_end(task), [indent + note for note in notes], document.newline)

    @staticmethod
    def _notes_end(task: Task) -> int:
        return next((child.start for child in task.children if child.container is task), task.end)

    def _closed(self, kind: str) -> Document:
        """A file in which added lines will be read as they were meant."""
        document = self.ledger.archive if kind == FINALIZED else self.ledger.documents[kind]
        if self.ledger.errors:
            raise self.ledger.errors[0]
        if document.unclosed_line:
            raise UnityError(
                f"{self.ledger.paths[kind]}: the code fence or comment on line {document.unclosed_line} never closes.",
                state=UNCHANGED,
                fix="Close it, then run the command again.",
            )
        return document

    def _change(self, task: Task, lines: list[str]) -> Task:
        self._save(task.tier, lines)
        return self._reread(task.tier, self.ledger.documents[task.tier].tasks.index(task))

    def _reread(self, tier: str, position: int) -> Task:
        return Ledger(self.project.work_root).documents[tier].tasks[position]

    def _save(self, kind: str, lines: list[str]) -> None:
        path = self.ledger.paths[kind]
        before = self.ledger.archive if kind == FINALIZED else self.ledger.documents[kind]
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise UnityError(f"{path} is read-only.", state="It was not changed, and no task was lost.")
        # An editor takes no lock.
        if read_source(path) != "".join(before.lines):
            raise UnityError(f"{path} changed meanwhile.", state="It was left as it is.", fix="Run the command again.")
        files.write_atomic(path, encode("".join(lines)), durable=True)
        self.wrote = True

    def starter(self, kind: str) -> list[str]:
        name = FILE_NAMES[kind]
        text = files.read_text(self.project.path("templates", name)) or f"# {name.removesuffix('.md').title()}\n"
        return text.splitlines(keepends=True)


def _lines_of(text: str) -> list[str]:
    if not text.strip() or "\0" in text:
        raise UnityError("The text is empty, or is not text.", state=UNCHANGED)
    if len(text) > MAX_TEXT:
        raise UnityError(f"The text is longer than {MAX_TEXT:,} characters.", state=UNCHANGED, fix="Put it in a file.")
    return re.split(r"\r\n?|\n", text.strip())


def _quote(lines: list[str], indent: str) -> list[str]:
    """In a quote, a box, a heading or a fence in the user's words stays text."""
    return [f"{indent}> {line}" if line else f"{indent}>" for line in lines]


def _indent(task: Task, line: str) -> str:
    """What a line must start with to belong to the task on `line`."""
    return "" if task.level else re.sub(r"\S", " ", line.removeprefix(BOM).partition("[")[0]).ljust(2)


def _insert(lines: list[str], position: int, new: list[str], newline: str) -> None:
    if position and lines[position - 1].strip(BOM) and not lines[position - 1].endswith(("\n", "\r")):
        lines[position - 1] += newline
    lines[position:position] = [line + newline for line in new]


def _listed(tasks: list[Task]) -> str:
    return "\n".join(f"  {task.id}  {clip(task.text, 100)}" for task in tasks[:10])
