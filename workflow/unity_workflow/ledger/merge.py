"""Merging two branches' versions of a ledger file by task, where git would go by neighbouring lines."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from unity_workflow.ledger import FINALIZED
from unity_workflow.ledger.identity import derived_id
from unity_workflow.ledger.markdown import (
    BOM,
    DONE,
    ENTRY,
    ENTRY_IDS,
    IN_PROGRESS,
    PENDING,
    Document,
    Task,
    newline_of,
    split_lines,
    with_mark,
)
from unity_workflow.ledger.merge_check import EXPENDABLE, keeps_both_sides

NAMES = 5  # See `_names`.
PROGRESS = (PENDING, IN_PROGRESS, DONE)
# From this likeness on, a new task may be an old one in other words.
REWORDING = 0.75
# What Unity writes under a task as it works on it.
_BOOKKEEPING = re.compile(r"\s*(- (blocked|id): .*|> Verified: .*)?\s*")

WasArchived = Callable[[Task], bool]


class Disagreement(Exception):
    """The branches differ in a way that only a person can settle."""


@dataclass(eq=False)
class Node:
    """A line or a whole code fence, and if it is a task, all the lines that belong to it."""

    line: str
    key: str
    task: Task | None = None
    below: list[Node] = field(default_factory=list)

    @property
    def is_prose(self) -> bool:
        return not self.task and not _BOOKKEEPING.fullmatch(self.line)

    def lines(self) -> list[str]:
        return [self.line, *(line for node in self.below for line in node.lines())]


def merge(kind: str, base: str, ours: str, theirs: str, was_archived: WasArchived) -> str:
    """The merged text, in the form of `ours`. Raises Disagreement."""
    if base == theirs or ours == theirs:
        return ours
    if base == ours:
        return theirs
    newline = newline_of(ours or theirs)
    plain = [_with_endings(text, newline) for text in (base, ours, theirs)]
    merger = _Merger(kind, was_archived)
    merged = merger.archives(*plain) if kind == FINALIZED else merger.texts(*plain)
    if not keeps_both_sides(kind, merged, *plain):
        raise Disagreement
    return (BOM if ours.startswith(BOM) else "") + merged


def _with_endings(text: str, newline: str) -> str:
    """Every line ends, and a file that was saved with other endings throughout is read as if it was not."""
    lines = split_lines(text.removeprefix(BOM))
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += newline
    if lines and lines[0] != lines[0].rstrip("\r\n") + newline:
        lines = [line.rstrip("\r\n") + newline for line in lines]
    return "".join(lines)


class _Merger:
    def __init__(self, kind: str, was_archived: WasArchived) -> None:
        self.kind = kind
        self.was_archived = was_archived

    def texts(self, base: str, ours: str, theirs: str) -> str:
        nodes = self._lists(*(_tree(Document(text, self.kind)) for text in (base, ours, theirs)))
        merged = "".join(line for node in nodes for line in node.lines())
        if len(Document(merged, self.kind).tasks) != _count_tasks(nodes):
            raise Disagreement  # One side's task has landed in the other's code fence or comment.
        return merged

    def archives(self, base: str, ours: str, theirs: str) -> str:
        """What was there is merged as any text. The new entries follow, and one that both made is kept once."""
        known = _entries(base)
        mine, others = _entries(ours), _entries(theirs)
        old_parts = ["".join(text for key, text in side.items() if key in known) for side in (mine, others)]
        edited = [text for text in old_parts if text != base]
        merged = self.texts(base, *edited) if len(edited) == 2 else next(iter(edited), base)
        new = {key: text for key, text in mine.items() if key not in known}
        for key, text in others.items():
            if key not in known:
                new[key] = self._same_entry(new[key], text) if key in new else text
        return merged + "".join(new.values())

    def _same_entry(self, ours: str, theirs: str) -> str:
        opening, rest = _split_entry(ours)
        return opening + self.texts("", rest, _split_entry(theirs)[1])

    def _lists(self, base: list[Node], ours: list[Node], theirs: list[Node]) -> list[Node]:
        in_ours, in_theirs = _match(base, ours), _match(base, theirs)
        kept = {node: self._kept(node, in_ours.get(node), in_theirs.get(node)) for node in base}
        our_runs, their_runs = _new_runs(ours, in_ours, kept), _new_runs(theirs, in_theirs, kept)
        for node in base:
            if node not in in_ours and node not in in_theirs and self._is_disputed(node, our_runs, their_runs):
                raise Disagreement

        self._join_tasks_that_both_added(our_runs, their_runs, _whole_names(ours) | _whole_names(theirs))
        merged = _joined(our_runs[None], their_runs[None])
        for node in _order(base, ours, in_ours, theirs, in_theirs):
            if survivor := kept[node]:
                merged += [survivor, *_joined(our_runs[node], their_runs[node])]
        return merged

    def _is_disputed(self, gone: Node, our_runs: Runs, their_runs: Runs) -> bool:
        """Neither side has this line any more. What only one of them added may be its new wording."""
        if not gone.task:
            return gone.is_prose and _prose(our_runs) != _prose(their_runs)
        new = _task_lines(our_runs) ^ _task_lines(their_runs)
        if not self.was_archived(gone.task):
            return bool(new)
        old = gone.task.first_line
        return any(old in text or SequenceMatcher(None, old[:500], text[:500]).ratio() >= REWORDING for text in new)

    def _kept(self, base: Node, ours: Node | None, theirs: Node | None) -> Node | None:
        if ours and theirs:
            if ours.lines() == base.lines():
                return theirs
            return self._both(base, ours, theirs)
        left = ours or theirs
        if not left or not left.task or not base.task or left.lines() == base.lines():
            return None
        if not self.was_archived(base.task):
            raise Disagreement  # One side worked on what the other reworded, moved or dropped.
        if not base.task.open and left.task.open:
            return left  # It was reopened on purpose.
        return _news_on_archived(base, left)

    def _both(self, base: Node | None, ours: Node, theirs: Node) -> Node:
        if not ours.task or not theirs.task:
            return ours
        before = base.task.status if base and base.task else None
        changed = {ours.task.status, theirs.task.status} - {before}
        status = max(changed, key=PROGRESS.index) if changed else before
        ours_will_do = ours.task.status == status and not (base and base.line == ours.line)
        leading = theirs if theirs.task.status == status and not ours_will_do else ours
        below = self._lists(base.below if base else [], ours.below, theirs.below) if ours.below or theirs.below else []
        return Node(leading.line, ours.key, leading.task, below)

    def _join_tasks_that_both_added(self, our_runs: Runs, their_runs: Runs, names: dict[Node, object]) -> None:
        ours = {names[node]: node for run in our_runs.values() for node in run if node.task}
        for anchor, run in their_runs.items():
            theirs_alone: list[Node] = []
            for node in run:
                if not (node.task and (twin := ours.pop(names[node], None))):
                    theirs_alone.append(node)
                    continue
                joined = self._both(None, twin, node)
                twin.line, twin.below = joined.line, joined.below
                if twin in (our_run := our_runs.get(anchor, [])):  # The tasks just above it stay above it.
                    place = our_run.index(twin)
                    while theirs_alone and theirs_alone[-1].task:
                        our_run.insert(place, theirs_alone.pop())
            run[:] = theirs_alone


# The lines that a side added, by the line of the base that they follow; None is the start.
Runs = defaultdict[Node | None, list[Node]]


def _tree(document: Document) -> list[Node]:
    starting = {task.start: task for task in document.tasks}
    top: list[Node] = []
    around: list[Node] = []
    for number, line in enumerate(document.lines):
        if number in document.fenced_lines:
            fence = (around[-1].below if around else top)[-1]
            fence.line += line
            fence.key += f"\n{line.rstrip()}"
            continue
        while around and around[-1].task and around[-1].task.end <= number:
            around.pop()
        task = starting.get(number)
        node = Node(line, _key(task) if task else line.rstrip(), task)
        (around[-1].below if around else top).append(node)
        if task:
            around.append(node)
    return top


def _key(task: Task) -> str:
    namesake_id = task.pinned_id if task.pinned_id != derived_id(task) and not task.finalized_on else ""
    return f"\0{task.first_line}\0{task.parent_link}\0{namesake_id}"


def _count_tasks(nodes: list[Node]) -> int:
    return sum(1 + _count_tasks(node.below) for node in nodes if node.task)


def _match(base: list[Node], side: list[Node]) -> dict[Node, Node]:
    """Each line of the base that the side still has, with the side's version of it."""
    found: dict[Node, Node] = {}
    unmatched = dict.fromkeys(side)
    names = _names(base) | _names(side)
    for attempt in range(NAMES):
        waiting: dict[object, deque[Node]] = defaultdict(deque)
        for node in unmatched:
            waiting[names[node][attempt]].append(node)
        for node in base:
            if node not in found and (name := names[node][attempt]) and waiting[name]:
                found[node] = waiting[name].popleft()
                del unmatched[found[node]]
    return found


def _names(nodes: list[Node]) -> dict[Node, tuple[object, ...]]:
    """What a line goes by, from the most telling to the least. An empty line has nothing but its neighbours."""
    above, below = _neighbours(nodes), _neighbours(nodes[::-1])
    names: dict[Node, tuple[object, ...]] = {}
    for node in nodes:
        place = _with_place(node)
        near = ((place, above[node], below[node]), (place, above[node]), (place, below[node]))
        names[node] = (*near, place, node.key)
    return names


def _whole_names(nodes: list[Node]) -> dict[Node, object]:
    """Two new tasks are one only if all their words agree, and so does the heading or label above them."""
    names: dict[Node, object] = {}
    label = ""
    for node in nodes:
        if node.task:
            names[node] = (node.key, node.task.wrapped, node.task.section, label)
        elif node.is_prose:
            label = node.key
    return names


def _neighbours(nodes: list[Node]) -> dict[Node, str]:
    """For each line, the last one before it that is not empty."""
    found, last = {}, ""
    for node in nodes:
        found[node] = last
        last = node.key or last
    return found


def _with_place(node: Node) -> str:
    """Namesakes are told apart by their heading and their first note, as far as that goes."""
    if not node.task:
        return node.key
    first_note = next((below.key for below in node.below if below.is_prose), "")
    return f"{node.key}\0{node.task.section}\0{first_note}"


def _new_runs(side: list[Node], matched: dict[Node, Node], kept: dict[Node, Node | None]) -> Runs:
    origins = {node: origin for origin, node in matched.items()}
    runs: Runs = defaultdict(list)
    anchor = None
    for node in side:
        if node not in origins:
            runs[anchor].append(node)
        elif kept[origins[node]]:
            anchor = origins[node]
    return runs


def _prose(runs: Runs) -> set[str]:
    return {node.key for run in runs.values() for node in run if node.is_prose}


def _task_lines(runs: Runs) -> set[str]:
    return {node.task.first_line for run in runs.values() for node in run if node.task}


def _order(
    base: list[Node], ours: list[Node], in_ours: dict[Node, Node], theirs: list[Node], in_theirs: dict[Node, Node]
) -> list[Node]:
    """The base's lines in our order, or in theirs if only they changed it."""
    for side, matched in ((ours, in_ours), (theirs, in_theirs)):
        positions = {node: position for position, node in enumerate(side)}
        present = [node for node in base if node in matched and node.key]
        reordered = sorted(present, key=lambda node: positions[matched[node]])
        if reordered != present:
            following = iter(reordered)
            return [next(following) if node in matched and node.key else node for node in base]
    return base


def _joined(ours: list[Node], theirs: list[Node]) -> list[Node]:
    """Two additions at one place. What they open with alike is kept once."""
    shared = 0
    while shared < min(len(ours), len(theirs)) and not ours[shared].task and ours[shared].key == theirs[shared].key:
        shared += 1
    said = {node.key for node in ours if not node.task and not node.is_prose and node.key}
    first, second = ours[shared:], [node for node in theirs[shared:] if node.key not in said]
    if not any(node.key for node in second):
        second = []
    # What follows a heading falls under it.
    if _has_heading(first) and not _has_heading(second):
        first, second = second, first
    return [*ours[:shared], *first, *second]


def _has_heading(nodes: list[Node]) -> bool:
    return any(node.line.startswith("#") for node in nodes)


def _news_on_archived(base: Node, changed: Node) -> Node | None:
    """The other side archived this task. It stays, closed, only for the notes and parts that this side gave it."""
    origins = {node: origin for origin, node in _match(base.below, changed.below).items()}
    below, has_news = [], False
    for node in changed.below:
        if node not in origins:
            has_news = has_news or not EXPENDABLE.fullmatch(node.line)
            below.append(node)
        elif not node.task:
            below.append(node)
        elif part := _news_on_archived(origins[node], node):
            has_news = True
            below.append(part)
    if not has_news or not changed.task:
        return None
    return Node(with_mark(changed.line, DONE) if changed.task.open else changed.line, changed.key, changed.task, below)


def _entries(archive: str) -> dict[str, str]:
    """The opening of an archive and each entry, by a name that adding lines to one does not change."""
    opening, *pieces = re.split(rf"(?m)((?:^\r?\n)?^{ENTRY}\r?\n)", archive)
    entries = {"": opening}
    repeats: Counter[str] = Counter()
    for heading, body in zip(pieces[::4], pieces[3::4], strict=True):
        ids = re.match(ENTRY_IDS, body)
        first_task = body[ids.end() if ids else 0 :].strip().partition("\n")[0].partition("]")[2].strip()
        name = f"{ids[1].split()[0] if ids else heading.strip()} {first_task}"
        repeats[name] += 1
        entries[f"{name} {repeats[name]}"] = heading + body
    return entries


def _split_entry(entry: str) -> tuple[str, str]:
    """Its heading with the line of ids, and the rest."""
    opening = re.match(rf"\s*{ENTRY}\r?\n(?:{ENTRY_IDS}\r?\n)?", entry)
    end = opening.end() if opening else 0
    return entry[:end], entry[end:]
