"""Which task is a part of which."""

from collections.abc import Callable

from unity_core.wording import clip
from unity_workflow.ledger.identity import derived_id
from unity_workflow.ledger.markdown import Task, folded

LINK_LENGTH = 60
# The original template's note may show the parent in quotation marks, or with its bullet and box.
_DECORATION = " \"'`*_#-\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}"


def link_to(parent: Task, mask: Callable[[str], str]) -> str:
    """The words are for people. The id tells equal texts apart."""
    return f"{clip(mask(parent.text), LINK_LENGTH)} (id {parent.id})"


class TaskNames:
    """Tasks by all that a note may call them. Of several, a name means the last that was added."""

    def __init__(self, tasks: list[Task]) -> None:
        self._by_id: dict[str, Task] = {}
        self._by_words: dict[str, Task] = {}
        self._unworded: list[Task] = []  # Most links hold an id, so words are worked out only when asked for.
        for task in tasks:
            self.add(task)

    def add(self, task: Task) -> None:
        self._by_id[task.id] = task
        if task.finalized_on and not task.pinned_id:
            # The first release archived a task that was done twice under one id, and its parts know it by that.
            self._by_id[derived_id(task)] = task
        self._unworded.append(task)

    def parent_of(self, task: Task) -> Task | None:
        link = task.parent_link or task.parent_quote
        words, _, task_id = link.removesuffix(")").rpartition(" (id ")
        if found := self._by_id.get((task_id if words else link).lower()):
            return found
        for each in self._unworded:
            for text in (each.first_line, each.text):
                for name in (_bare(text), folded(clip(text, LINK_LENGTH)), folded(text)):
                    self._by_words[name] = each
        self._unworded.clear()
        return self._by_words.get(folded(words or link)) or self._by_words.get(_bare(words or link))


def _bare(text: str) -> str:
    text = text.strip(_DECORATION)
    if text[:1] == "[" and text[2:3] == "]":
        text = text[3:]
    return folded(text.strip(_DECORATION))


def link(tasks: list[Task], earlier: list[Task], *, adopt: bool) -> list[Task]:
    """Give each task the parent that its note names, or else the one that it is nested in.

    With `adopt`, it joins that one's `children`. A note can name only a task that comes before, which rules out a
    circle. Gives the tasks whose note names none.
    """
    names, named_up_to = TaskNames(earlier), 0
    orphans = []
    for position, task in enumerate(tasks):
        if task.parent_link or task.parent_quote:
            for before in tasks[named_up_to:position]:
                names.add(before)
            named_up_to = position
            task.parent = names.parent_of(task)
            if not task.parent:
                orphans.append(task)
        if task.container and not task.parent:
            task.parent = task.container
        if task.parent and adopt:
            task.parent.children.append(task)
    return orphans
