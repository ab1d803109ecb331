"""Copying a task from one checkout's ledger to another's, so that a merge takes the two for one."""

from itertools import pairwise

from unity_workflow.ledger.markdown import BOM, Document, Task, newline_of
from unity_workflow.ledger.model import Ledger, lineage


def copy_task(task: Task, source: Ledger, target: Ledger) -> set[str]:
    """With its parents and its steps, where the target lacks them or has other words. Gives the paths written."""
    known = {each.id: _words(each) for each in target.tasks}
    family = [each for each in source.tasks if each in lineage(task) or task in lineage(each)]
    written = set()
    for block in dict.fromkeys(_outermost(each) for each in family if _words(each) != known.get(each.id)):
        document = target.documents[block.tier]
        if not document.unclosed_line:
            text = _with_task(document, block, source.documents[block.tier])
            target.store.write(block.tier, text, before=document.text)
            written.add(target.paths[block.tier])
            target = Ledger.of(target.store.project)
    return written


def _words(task: Task) -> tuple[object, ...]:
    return task.open, task.text, task.notes


def _outermost(task: Task) -> Task:
    return _outermost(task.container) if task.container else task


def _with_task(document: Document, task: Task, source: Document) -> str:
    """Under the same heading, since tasks with the same words under two headings are two tasks."""
    block = source.lines[task.start : task.end]
    sections = [("", -1), *((heading.text, heading.line) for heading in document.headings), ("", len(document.lines))]
    endings = {text: following for (text, _), (_, following) in pairwise(sections)}
    if old := next((each for each in document.tasks if each.id == task.id), None):
        start, end = old.start, old.end
    elif task.section in endings:
        neighbours = [each.end for each in document.tasks if each.section == task.section]
        start = end = max(neighbours, default=endings[task.section])
        if not neighbours and start and document.lines[start - 1].strip():
            block = ["", *block]
    else:
        start = end = len(document.lines)
        block = [*_opening_of_section(source, task), *block]
    newline, bom = newline_of(document.text), BOM if document.text.startswith(BOM) else ""
    lines = [*document.lines[:start], *block, *document.lines[end:]]
    return bom + "".join(line.removeprefix(BOM).rstrip("\r\n") + newline for line in lines)


def _opening_of_section(source: Document, task: Task) -> list[str]:
    """The heading above the task, with any words before its first task."""
    start = max(heading.line for heading in source.headings if heading.line < task.start)
    return source.lines[start : min(each.start for each in source.tasks if each.start > start)]
