"""A last look at a merge by task. It counts lines, and so does not share the mistakes of matching tasks."""

import re
from collections import Counter

from unity_workflow.ledger import FINALIZED
from unity_workflow.ledger.markdown import DONE, ENTRY, ENTRY_IDS, Document, Task, with_mark

# Empty lines, and what Unity writes for its own use. Once a task is archived, nobody misses these.
EXPENDABLE = re.compile(rf"\s*(- id: t\w{{6}}|> Verified: `.*` passed\.|{ENTRY}|{ENTRY_IDS})?\s*")

# A line as it says what it says: its heading, the task that it belongs to, and its text with any box ticked.
Placed = tuple[str, str, str]


def keeps_both_sides(kind: str, merged: str, base: str, ours: str, theirs: str) -> bool:
    """Whether each line that a side added is there, under its heading and its task, and in that side's order."""
    versions = [_placed_lines(Document(text, kind)) for text in (merged, base, ours, theirs)]
    in_merged, in_base, in_ours, in_theirs = counts = [Counter(lines) for lines in versions]
    added_by_both = (in_ours - in_base).keys() & (in_theirs - in_base).keys()
    for line in in_ours.keys() | in_theirs.keys():
        if line in added_by_both:
            needed = max(in_ours[line], in_theirs[line])
        else:
            needed = in_ours[line] + in_theirs[line] - in_base[line]
        if in_merged[line] < needed:
            return False

    unclear = added_by_both | {line for count in counts for line, times in count.items() if times > 1}
    result, before, mine, others = ([line for line in lines if line not in unclear] for lines in versions)
    for side, other in ((mine, others), (others, mine)):
        only_other_reordered = _same_order(side, before) and not _same_order(other, before)
        if not only_other_reordered and not _same_order(side, result):
            return False
    return True


def _same_order(one: list[Placed], other: list[Placed]) -> bool:
    shared = set(one) & set(other)
    return [line for line in one if line in shared] == [line for line in other if line in shared]


def _placed_lines(document: Document) -> list[Placed]:
    # In the archive, headings only date the entries, and two branches may have archived one task on different days.
    headings = {} if document.tier == FINALIZED else {heading.line: heading.text for heading in document.headings}
    starting = {task.start: task for task in document.tasks}
    placed = []
    section = ""
    owner: Task | None = None
    for number, line in enumerate(document.lines):
        while owner and owner.end <= number:
            owner = owner.container
        task = starting.get(number)
        if not EXPENDABLE.fullmatch(line):
            text = with_mark(line, DONE) if task else line
            placed.append(("" if number in headings else section, owner.first_line if owner else "", text.rstrip()))
        section, owner = headings.get(number, section), task or owner
    return placed
