"""A ledger file being changed. Lines that no change names keep their bytes."""

from unity_core.errors import UnityError
from unity_workflow.ledger.identity import checksum
from unity_workflow.ledger.markdown import BOM, Document, Task, newline_of, split_lines, with_mark
from unity_workflow.ledger.model import UNCHANGED
from unity_workflow.ledger.placing import Spot
from unity_workflow.ledger.store import Store

ENDS = "ledger-ends"


class Lines:
    """Every line keeps its number through the changes: a removed one is emptied, and new ones join a neighbour."""

    def __init__(self, store: Store, document: Document) -> None:
        self._store = store
        self._document = document
        kind = document.tier
        self._lines = list(document.lines) if store.exists(kind) else split_lines(store.starter(kind))
        self._bom = BOM if document.text.startswith(BOM) else ""
        if self._bom:
            self._lines[0] = self._lines[0].removeprefix(BOM)
        self._added: dict[int, list[str]] = {}

    def mark(self, task: Task, status: str) -> None:
        self._lines[task.start] = with_mark(self._lines[task.start], status)
        task.set_status(status)

    def remove(self, numbers: range | tuple[int, ...]) -> None:
        for number in numbers:
            self._lines[number] = ""

    def annotate(self, task: Task, notes: list[str]) -> None:
        indent = note_indent(task, self._lines[task.start])
        self._insert(notes_end(task), [indent + note for note in notes])

    def add_task(self, spot: Spot, title: str, notes: list[str]) -> None:
        if spot.line < len(self._document.lines):
            self._insert(spot.line, _block(title, notes, spot.level, spot.margin))
        else:
            self._append_task(title, notes)

    def _append_task(self, title: str, notes: list[str]) -> None:
        last = next((task for task in reversed(self._document.tasks) if not task.container), None)
        if last and "".join(self._lines[last.end :]).strip():
            last = None
        # Below a heading that is a task, a list item would become a part of it.
        level = last.level if last else 0
        ends_in_text = bool(self._lines and self._lines[-1].strip())
        gap = [""] if ends_in_text and (level or not last) else []
        if gap or (self._lines and not self._lines[-1].endswith(("\n", "\r"))):
            self._note_own_end()
        self._insert(len(self._lines), [*gap, *_block(title, notes, level, "")])

    def _note_own_end(self) -> None:
        """A task that is added here needs a line break or an empty line first. They go again when it does."""
        text = self._document.text
        if text and not self._own_part(text):
            ends = self._store.recall(ENDS)
            self._store.remember(ENDS, ends | {self._document.tier: {"length": len(text), "checksum": checksum(text)}})

    def _own_part(self, text: str) -> str:
        """What the file held before Unity first added to its end, if it still starts with that."""
        end = self._store.recall(ENDS).get(self._document.tier)
        part = text[: end["length"]] if isinstance(end, dict) else ""
        return part if end and checksum(part) == end["checksum"] else ""

    def _insert(self, position: int, new: list[str]) -> None:
        if not new:
            return
        require_closed(self._document, self._store)
        newline = newline_of(self._document.text)
        if position and self._lines[position - 1] and not self._lines[position - 1].endswith(("\n", "\r")):
            self._lines[position - 1] += newline
        self._added.setdefault(position, []).extend(line + newline for line in new)

    def save(self) -> None:
        lines = list(self._lines)
        for position in sorted(self._added, reverse=True):
            lines[position:position] = self._added[position]
        text = self._bom + "".join(lines)
        if self._lines and not self._lines[-1] and (own := self._own_part(text)) and not text[len(own) :].strip():
            text = own
        if text != self._document.text:
            self._store.write(self._document.tier, text, before=self._document.text)


def require_closed(document: Document, store: Store) -> None:
    """Or lines that are added would not be read as they were meant."""
    if document.unclosed_line:
        raise UnityError(
            f"{store.paths[document.tier]}: the code fence or comment on line {document.unclosed_line} never closes.",
            state=UNCHANGED,
            fix="Close it, then run the command again.",
        )


def notes_end(task: Task) -> int:
    return next((child.start for child in task.children if child.container is task), task.end)


def note_indent(task: Task, line: str) -> str:
    """What a line must start with to belong to the task on `line`."""
    if task.level:
        return ""
    marker = line.removeprefix(BOM).partition("[")[0]
    return "".join(char if char.isspace() else " " for char in marker).ljust(2)


def quoted(lines: list[str]) -> list[str]:
    """In a quote, a box, a heading or a fence in the user's words stays text."""
    return [f"> {line}" if line else ">" for line in lines]


def _block(title: str, notes: list[str], level: int, margin: str) -> list[str]:
    if level:
        return [f"{'#' * level} [ ] {title}", *notes]
    return [f"{margin}- [ ] {title}", *(f"{margin}  {note}" for note in notes)]
