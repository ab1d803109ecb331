"""Where in a file a new task goes: among the open ones, and never under a heading such as "Completed" or "Notes"."""

import re

from unity_workflow.ledger.markdown import Document, Heading, Task

# The whole of a heading that is no place for new work, once its decoration, numbers and brackets are gone.
_NOT_FOR_TASKS = (
    r"(?:(?:recently|already|previously|what s|what is) )?"
    r"(?:completed?|done|finished|finali[sz]ed|closed|shipped|released|resolved|fixed|implemented|archived?"
    r"|cancell?ed|dropped|rejected|abandoned|won t (?:do|fix)|out of scope|non goals|history|change ?log)"
    r"(?: (?:tasks|items|work|features|milestones|phases|bugs|issues|recently|so far|(?:in|this|last|and|or) .*|[vq]))?"
    r"|(?:\w+ )?(?:notes?|references?|links|resources)(?: (?:and|on|for) .*| \w+)?"
    r"|legend|see also|glossary|conventions|appendix|faq|contributing|licen[cs]e|definition of done"
)


class Spot:
    """A task goes before `line`, as a heading of this level, or with level 0 as a list item."""

    def __init__(self, line: int, section: str, level: int = 0, margin: str = "") -> None:
        self.line = line
        self.section = section
        self.level = level
        self.margin = margin


class _Section:
    def __init__(self, heading: Heading, end: int, tasks: list[Task]) -> None:
        self.heading = heading
        self.end = end
        self.tasks = tasks  # Without those that are nested.


def spot_in(document: Document, earliest: int, *, first: bool) -> Spot:
    """The end of the last section with open tasks; with `first`, above the first task. Never before `earliest`."""
    sections = [section for section in _sections_for_tasks(document) if section.end >= earliest]
    if first and (task := next((section.tasks[0] for section in sections if section.tasks), None)):
        return _beside(document, task, task.start)
    in_use = [section for section in sections if any(task.open for task in section.tasks)]
    chosen = (in_use or sections)[-1] if sections else None
    if not chosen or chosen.end == len(document.lines):
        return Spot(len(document.lines), document.section)
    if chosen.tasks and _is_a_break(document.lines[chosen.tasks[-1].end]):
        return _beside(document, chosen.tasks[-1], chosen.tasks[-1].end)
    line = chosen.end
    while line and not document.lines[line - 1].strip():
        line -= 1
    return Spot(line, chosen.heading.text)


def _is_a_break(line: str) -> bool:
    """Other text could be read as a part of the new task."""
    return not line.strip() or line.startswith("#")


def _beside(document: Document, task: Task, line: int) -> Spot:
    """In the form of that task, so that neither becomes a part of the other."""
    own_line = document.lines[task.start].lstrip("\ufeff")
    return Spot(line, task.section, task.level, own_line[: len(own_line) - len(own_line.lstrip())])


def _sections_for_tasks(document: Document) -> list[_Section]:
    headings = [Heading(0, 0, ""), *document.headings]
    ends = [*(heading.line for heading in document.headings), len(document.lines)]
    waiting = [task for task in reversed(document.tasks) if not task.container]
    # A file's one title says nothing against the open tasks below it.
    has_title = [heading.level for heading in headings].count(1) == 1 and any(task.open for task in waiting)
    sections, closed_level = [], 0
    for heading, end in zip(headings, ends, strict=True):
        tasks = []
        while waiting and waiting[-1].start < end:
            tasks.append(waiting.pop())
        if closed_level and heading.level > closed_level:
            continue
        is_title = has_title and heading.level == 1
        closed_level = heading.level if heading.level and not is_title and _is_not_for_tasks(heading.text) else 0
        if not closed_level:
            sections.append(_Section(heading, end, tasks))
    return sections


def _is_not_for_tasks(heading: str) -> bool:
    words = re.findall(r"[^\W\d_]+", re.sub(r"\(.*?\)|:\w+:", " ", heading.lower()))
    return bool(re.fullmatch(_NOT_FOR_TASKS, " ".join(words)))
