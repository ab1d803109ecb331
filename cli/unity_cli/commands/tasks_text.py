"""Tasks as text. The model reads all that is printed, so every listing is bounded."""

from unity_core.wording import clip, first_few
from unity_workflow.ledger.agenda import Agenda
from unity_workflow.ledger.markdown import IN_PROGRESS, MARKS, Task
from unity_workflow.ledger.model import Ledger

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
    lines = [line(task) for task in tasks[:LIST_LINES]]
    room = len(fitting([indent + text for text in lines]))
    return [indent + text for text in first_few(lines, room, len(tasks))]


def overview(tasks: list[Task], ledger: Ledger, agenda: Agenda, *, show_all: bool) -> list[str]:
    """Open tasks before closed ones. If not all fit, the session's own and those in progress lead."""

    def lines_of(some: list[Task], whole: bool) -> list[str]:
        claimed = "  (claimed by another session)"
        return [line(task, whole=whole) + (claimed if agenda.claims.rival(task) else "") for task in some]

    open_tasks = [task for task in tasks if task.open]
    tasks = open_tasks + [task for task in tasks if not task.open]
    if show_all:
        return lines_of(tasks, whole=True)
    if len(tasks) <= LIST_LINES:
        for whole in (True, False):
            lines = fitting(lines_of(tasks, whole))
            if len(lines) == len(tasks):
                return lines
    own = set(agenda.own_tasks(ledger))
    in_order = [
        *(task for task in open_tasks if task in own),
        *(task for task in open_tasks if task.status == IN_PROGRESS),
        *tasks[:LIST_LINES],
    ]
    lines = fitting(lines_of(list(dict.fromkeys(in_order))[:LIST_LINES], whole=False))
    return [
        *lines,
        f"That is {len(lines)} of {len(tasks):,} tasks, of which {len(open_tasks):,} are open.",
        "Narrow it with:  unity tasks list WORDS --status STATUS --tier TIER   (--all shows every one in full)",
    ]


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
