"""Finding the tasks in Markdown as people type it, without disturbing a byte."""

from __future__ import annotations

import re

from unity_core.ledger import FINALIZED

PENDING, IN_PROGRESS, DONE = "pending", "in_progress", "done"
MARKS = {PENDING: " ", IN_PROGRESS: "~", DONE: "x"}
_STATUSES = {"~": IN_PROGRESS, "x": DONE, "X": DONE}

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# A box followed by "(" or "[" is a link, as in "[x](url)".
_TASK = re.compile(r"\ufeff?\s*(?:#{1,6}\s*(?:\d[\d.]*\)?\s*)?|[-*+]\s*|\d[\d.]*\)?\s*)\[(\s?[~xX]?\s?)\](?![(\[])")
_HEADING = re.compile(r"(#{1,6})(?:\s|\[|$)")
_FENCE = re.compile(r"(?:[-*+]\s+|\d+[.)]\s+)?(`{3,}+(?!.*`)|~{3,})")
_FIELD = re.compile(r"(?:[-*+]\s+)?[*_]*(parent|blocked)[*_]*\s*(?::[*_]*|$)(.*)", re.IGNORECASE)
# The heading that `unity tasks archive` writes above each entry of FINALIZED.md.
_ENTRY = re.compile(r"## (\d{4}-\d\d-\d\d) \((major|minor|decomposed)\)$")


class Task:
    """One box. `start` and `end` span its lines: its own, its notes, and the tasks nested in it."""

    def __init__(self, tier: str, text: str, status: str, start: int) -> None:
        self.id = ""
        self.tier = tier
        self.text = text
        self.status = status
        self.notes: list[str] = []
        self.blocked = ""  # The reason.
        self.parent: Task | None = None
        self.children: list[Task] = []
        self.finalized_on = ""

        self.start = start
        self.end = start + 1
        self.box = (0, 0)  # Where the mark is in its line.
        self.indent = 0
        self.level = 0  # Of its heading; 0 for a list item.
        self.container: Task | None = None
        self.parent_link = ""
        self.blocked_lines: list[int] = []

    @property
    def open(self) -> bool:
        return self.status != DONE

    @property
    def is_milestone(self) -> bool:
        return self.tier == "major" and not self.container

    def as_dict(self) -> dict[str, object]:
        return {
            "id": self.id,
            "tier": self.tier,
            "text": self.text,
            "status": self.status,
            "blocked": self.blocked or None,
            "parent": self.parent.id if self.parent else None,
            "notes": self.notes,
        }


class Document:
    """A file's lines, each with its own ending, and the tasks among them."""

    def __init__(self, text: str, tier: str) -> None:
        self.lines: list[str] = _LINE.findall(text)
        self.tier = tier
        self.tasks: list[Task] = []
        self.unclosed_line = 0  # Where a code fence or comment opens and never closes.
        self.conflict_line = 0  # Where git marked a merge conflict.
        self._around: list[Task] = []
        self._entry = ("", tier)
        self._closer = ""
        for number, line in enumerate(self.lines):
            if content := line.lstrip("\ufeff").strip():
                self._read(number, line, content)
        self._leave(0)

    @property
    def newline(self) -> str:
        first = self.lines[0] if self.lines else ""
        return first[len(first.rstrip("\r\n")) :] or "\n"

    def _read(self, number: int, line: str, content: str) -> None:
        if self._closer:
            if "-->" in content if self._closer == "-->" else self._closes_fence(content):
                self._closer, self.unclosed_line = "", 0
            return self._note(number, content)

        spaced = line.lstrip("\ufeff").expandtabs(4)
        indent = len(spaced) - len(spaced.lstrip())
        depth = len(self._around)
        while depth and not self._around[depth - 1].level and indent <= self._around[depth - 1].indent:
            depth -= 1
        in_item = depth and not self._around[depth - 1].level
        level = len(heading[1]) if not in_item and (heading := _HEADING.match(content)) else 0
        while level and depth and self._around[depth - 1].level >= level:
            depth -= 1
        if level and self.tier == FINALIZED and (entry := _ENTRY.match(content)):
            depth, self._entry = 0, (entry[1], entry[2])
        self._leave(depth)

        if (box := _TASK.match(line)) and (text := readable(line[box.end() :].strip())):
            task = Task(self._entry[1], text, _STATUSES.get(box[1].strip(), PENDING), number)
            task.box, task.indent, task.level, task.finalized_on = box.span(1), indent, level, self._entry[0]
            task.container = self._around[-1] if self._around else None
            self.tasks.append(task)
            self._around.append(task)
            return None
        if line.lstrip("\ufeff").startswith("<<<<<<< "):
            self.conflict_line = self.conflict_line or number + 1
        elif fence := _FENCE.match(content):
            self._closer, self.unclosed_line = fence[1], number + 1
        elif content.startswith("<!--") and "-->" not in content:
            self._closer, self.unclosed_line = "-->", number + 1
        elif self._around and (field := _FIELD.match(content)):
            return self._field(number, field[1].lower(), readable(field[2].strip()))
        return self._note(number, content)

    def _closes_fence(self, content: str) -> bool:
        return content.startswith(self._closer) and not content.strip(self._closer[0])

    def _leave(self, depth: int) -> None:
        while len(self._around) > depth:
            task = self._around.pop()
            if task.container:
                task.container.end = task.end

    def _note(self, number: int, content: str) -> None:
        if self._around:
            self._around[-1].end = number + 1
            self._around[-1].notes.append(readable(content[2:] if content[:2] in ("- ", "* ", "> ", ">") else content))

    def _field(self, number: int, name: str, value: str) -> None:
        task = self._around[-1]
        task.end = number + 1
        if name == "parent":
            task.parent_link = value
        else:
            task.blocked = value or "no reason given"
            task.blocked_lines.append(number)


def decode(data: bytes) -> str:
    """Text that `encode` turns back into the same bytes, whatever they are."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def readable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
