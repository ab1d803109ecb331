"""The ledger as columns and milestones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache

from unity_board.sessions import SessionRow
from unity_core.project import Project
from unity_core.secrets import Masker
from unity_workflow.ledger import FINALIZED, TIERS
from unity_workflow.ledger.claims import Claims, landed
from unity_workflow.ledger.identity import checksum
from unity_workflow.ledger.markdown import DONE, IN_PROGRESS, PENDING, Task
from unity_workflow.ledger.model import Ledger, lineage
from unity_workflow.session import progress

COLUMNS = {PENDING: "Pending", IN_PROGRESS: "In progress", DONE: "Done"}
# The archive grows for ever; the page shows its end.
ARCHIVED_SHOWN = 300

Mask = Callable[[str], str]


@dataclass
class Card:
    id: str
    tier: str
    text: str
    notes: str
    parent: str
    blocked: str  # The reason.
    held_up_by: str  # The blocked task that it is a part of.
    holder: str
    merged_from: str  # The dispatch whose work on it has landed.
    seen: str
    is_next: bool
    can: list[str]  # The buttons of its form.


@dataclass
class Column:
    status: str
    title: str
    count: int = 0
    tiers: dict[str, list[Card]] = field(default_factory=lambda: {tier: [] for tier in (*TIERS, FINALIZED)})


@dataclass
class Milestone:
    text: str
    open: bool
    done: int
    total: int


@dataclass
class Tasks:
    columns: list[Column]
    next: Card | None
    milestones: list[Milestone]
    older: int
    folder: str
    problems: list[str]


@dataclass
class Holders:
    """What the sessions' list knows: the names of sessions by their ids, and of dispatches by their tasks."""

    sessions: dict[str, str]
    dispatches: dict[str, str]
    merged: dict[str, str]

    @classmethod
    def among(cls, entries: Iterable[SessionRow]) -> Holders:
        holders = cls({}, {}, {})
        for entry in entries:
            if entry.is_open:
                holders.sessions[entry.session_id] = entry.name
            if not (view := entry.dispatch) or not view["task"]:
                continue
            if entry.active:
                holders.dispatches[view["task"]] = entry.name
            elif entry.has_landed:
                holders.merged.setdefault(view["task"], entry.name)
            elif entry.unmerged or view["commit_count"]:
                holders.dispatches.setdefault(view["task"], f"{entry.name}, whose work is not merged yet")
        return holders


def view(project: Project, holders: Holders, masker: Masker) -> Tasks:
    mask = cache(masker.mask)  # Many cards name the same parent.
    ledger = Ledger.of(project)
    claims = Claims(project, None)
    archived = ledger.finalized
    held = {task: name for task in ledger.tasks if task.open and (name := _holder(task, claims, holders))}
    has_landed = landed(project) | holders.merged
    merged = {task: has_landed[task.id] for task in ledger.tasks if task.open and task.id in has_landed}
    taken = held | merged
    following = ledger.next(taken.get)
    columns = {status: Column(status, title) for status, title in COLUMNS.items()}
    columns[DONE].count = older = len(archived[:-ARCHIVED_SHOWN])
    next_card, in_files = None, set(ledger.tasks)
    # Where a list is folded, the next task and those that are being worked on stay in sight.
    in_order = sorted(ledger.tasks, key=lambda task: (task is not following, task not in taken))
    for task in (*in_order, *reversed(archived[-ARCHIVED_SHOWN:])):
        card = _card(task, held.get(task, ""), merged.get(task, ""), task is following, mask)
        # A task that was started in another worktree is still pending in this one's files.
        column = columns[IN_PROGRESS if task in taken else task.status] if task in in_files else columns[DONE]
        column.tiers[task.tier].append(card)
        column.count += 1
        if card.is_next:
            next_card = card
    milestones = _milestones(ledger.tasks, archived, mask)
    problems = list(map(mask, ledger.problems))
    return Tasks(list(columns.values()), next_card, milestones, older, ledger.store.location.name, problems)


def fingerprint(task: Task) -> str:
    """Of the words that its card shows."""
    return checksum(task.text)


def state_of(project: Project, task_id: str) -> object:
    return _states(project, progress.inputs(project)).get(task_id)


@lru_cache(maxsize=1)
def _states(project: Project, stamp: str) -> dict[str, object]:
    """`stamp` is for the cache."""
    return {task.id: (task.status, task.blocked) for task in Ledger.of(project).tasks}


def _holder(task: Task, claims: Claims, holders: Holders) -> str:
    if session_id := claims.holder(task):
        return holders.sessions.get(session_id) or f"session {session_id[:8]}"
    return holders.dispatches.get(task.id, "")


def _card(task: Task, holder: str, merged_from: str, is_next: bool, mask: Mask) -> Card:
    blocker = next((above for above in lineage(task.parent) if above.open and above.blocked), None)
    return Card(
        id=task.id,
        tier=task.tier,
        text=mask(task.text),
        notes=mask("\n".join(task.notes)) if task.notes else "",
        parent=mask(task.parent.text) if task.parent else "",
        blocked=mask(task.blocked) if task.open and task.blocked else "",
        held_up_by=mask(blocker.text) if task.open and blocker else "",
        holder=holder,
        merged_from="" if holder else merged_from,
        seen=fingerprint(task),
        is_next=is_next,
        can=possible(task),
    )


def possible(task: Task) -> list[str]:
    if not task.open:
        return ["reopen"]
    if task.blocked:
        return ["unblock", "done"]
    return ["start", "done", "block", "dispatch"] if task.status == PENDING else ["done", "block", "dispatch"]


def _milestones(tasks: list[Task], archived: list[Task], mask: Mask) -> list[Milestone]:
    """Progress counts the tasks right under a milestone, so that splitting one into steps does not move it."""
    total = Counter(task.parent for task in (*tasks, *archived))
    done = Counter(task.parent for task in (*(task for task in tasks if not task.open), *archived))
    majors = [task for task in tasks if task.tier == TIERS[0] and not task.parent]
    majors.sort(key=lambda task: not task.open)
    return [Milestone(mask(task.text), task.open, done[task], total[task]) for task in majors]
