"""Tasks as text. The model reads all that is printed, so every listing is bounded."""

from __future__ import annotations

from unity_core.ledger.markdown import MARKS, Task, clip

LIST_LINES = 40
LIST_CHARACTERS = 4000
LINE_TEXT = 160
NOTES_CHARACTERS = 4000


def line(task: Task, *, whole: bool = False) -> str:
    text, reason = (part if whole else clip(part, LINE_TEXT) for part in (task.text, task.blocked))
    parent = f"  (part of {task.parent.id})" if task.parent else ""
    blocked = f"  (blocked: {reason})" if task.blocked and task.open else ""
    return f"{task.id}  {task.tier:<10}  [{MARKS[task.status]}] {text}{parent}{blocked}"


def fitting(lines: list[str]) -> list[str]:
    """As many of the first lines as a listing has room for."""
    room = LIST_CHARACTERS
    for count, text in enumerate(lines[:LIST_LINES]):
        room -= len(text.encode()) + 1
        if room < 0:
            return lines[:count]
    return lines[:LIST_LINES]


def listing(tasks: list[Task], indent: str = "") -> list[str]:
    lines = fitting([indent + line(task) for task in tasks[:LIST_LINES]])
    rest = len(tasks) - len(lines)
    return [*lines, f"{indent}and {rest:,} more"] if rest else lines


def briefing(task: Task) -> str:
    """What someone needs who is to work on it."""
    above = [f"part of: {clip(task.parent.text, 200)}"] if task.parent else []
    text = "\n".join([line(task, whole=True), *(f"    {note}" for note in (*above, *task.notes))])
    if len(text) <= NOTES_CHARACTERS:
        return text
    return f"{clip(text, NOTES_CHARACTERS)}\nThe rest:  unity tasks show {task.id}"


def in_full(task: Task, holder: str | None) -> str:
    facts = [
        f"part of: {clip(task.parent.text, 200)}" if task.parent else "",
        f"archived: {task.finalized_on}" if task.finalized_on else "",
        f"claimed by session {holder}" if holder else "",
    ]
    details = [f"    {text}" for text in (*task.notes, *filter(None, facts))]
    return "\n".join([line(task, whole=True), *details, *listing(task.children, "    ")])
