"""Which tasks a change of the ledger would lose or reword."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from difflib import SequenceMatcher
from functools import cached_property

from unity_core.project import Project
from unity_workflow.laws.masking import Masking
from unity_workflow.ledger import inherited
from unity_workflow.ledger.markdown import Task
from unity_workflow.ledger.model import Ledger

# Below this likeness, a new text is another task and not a correction of the old one.
CORRECTION = 0.75
MAX_COMPARED = 50


class TaskChanges:
    """`lost` and `reworded` are the first such tasks. Lines that were there before Unity are the team's, and free."""

    def __init__(self, project: Project, before: dict[str, str], after: dict[str, str], masking: Masking) -> None:
        self._masking = masking
        self._before, self._after = Ledger.of(project, before), Ledger.of(project, after)
        self._teams = inherited.ids(project)
        self._excused: Counter[str] = Counter()  # By words: one entry answers for one task.
        self.lost: Task | None = None
        self.reworded: Task | None = None

        # The team's come last, so that where two tasks cannot be told apart, theirs is the one that goes.
        gone, self._gained = sorted(self._before.tasks, key=lambda task: task.id in self._teams), self._after.tasks
        self._kept: dict[Task, Task] = {}
        for likeness in (_copy_key, _place_key, _words):
            gone = self._pair(gone, likeness)
        for old, new in self._kept.items():
            if old.open and not new.open and old.id not in self._teams and self._drops_notes(old, new):
                self.reworded = self.reworded or old
        for task in gone:
            if task.id not in self._teams and not self._lives_on(task) and not self._judge_missing(task):
                break

    def _pair(self, tasks: list[Task], likeness: Callable[[Task], Hashable]) -> list[Task]:
        """Find each task again among the new ones. Gives those that are left."""
        waiting: dict[Hashable, list[Task]] = defaultdict(list)
        for task in reversed(self._gained):
            waiting[likeness(task)].append(task)
        for task in tasks:
            if alike := waiting.get(likeness(task)):
                self._kept[task] = alike.pop()
        taken = set(self._kept.values())
        self._gained = [task for task in self._gained if task not in taken]
        return [task for task in tasks if task not in self._kept]

    def _drops_notes(self, old: Task, new: Task) -> bool:
        return any(
            not re.match(r"(?i)[*_]*status[*_]*:", note)
            and not self._masking.holds_secret(note)
            and not any(self._masking.only_hides(note, other) for other in new.lines_below)
            for note in set(old.lines_below) - set(new.lines_below)
        )

    def _lives_on(self, task: Task) -> bool:
        """As its copy, which a merge may leave, or in the other tier that it was moved to."""
        return any(
            _copy_key(other) == _copy_key(task) or (other.tier != task.tier and other.open == task.open)
            for other in self._kept_by_words.get(_words(task), ())
        )

    @cached_property
    def _kept_by_words(self) -> dict[str, list[Task]]:
        found = defaultdict(list)
        for task in self._kept.values():
            found[_words(task)].append(task)
        return found

    def _judge_missing(self, task: Task) -> bool:
        """Whether it may go."""
        if self._is_archived(task):
            return True
        successor = self._successor(task)
        if successor and ((task.open and successor.open) or self._masking.only_hides(task.text, successor.text)):
            return True
        closes_another = any(not other.open for other in self._gained)
        if successor or (closes_another and len(self._after.tasks) >= len(self._before.tasks)):
            self.reworded = task
        else:
            self.lost = task
        return False

    def _successor(self, task: Task) -> Task | None:
        """The new task that is this one in other words."""
        for other in self._gained[:MAX_COMPARED]:
            if (
                task.text in other.text
                or SequenceMatcher(None, task.text[:500], other.text[:500]).ratio() >= CORRECTION
                or self._masking.only_hides(task.text, other.text)
            ):
                self._gained.remove(other)
                return other
        return None

    def _is_archived(self, task: Task) -> bool:
        """An entry that `unity tasks archive` wrote is another task's, since that one has left the ledger already."""
        words = _words(task)
        if task.id in self._before.ids.retired or task.pinned_id in self._before.ids.retired:
            return True
        if task.id in self._after.ids.retired and words in self._entries:  # As in a commit made after `archive`.
            return True
        if self._before.documents[task.tier].conflict_line:  # One side still has what the other archived.
            return words in self._entries
        entries = [entry for entry in self._entries.get(words, ()) if _may_be_by_hand(entry, task, self._after)]
        self._excused[words] += 1
        spare = len(entries) - self._excused[words]
        return spare >= 0 or spare + _mentions(self._archive_prose, task.first_line) >= 0

    @cached_property
    def _entries(self) -> dict[str, list[Task]]:
        found = defaultdict(list)
        for entry in self._after.archive.tasks:
            found[_words(entry)].append(entry)
        return found

    @cached_property
    def _archive_prose(self) -> str:
        """An entry written by hand need not be a box, or may add a date to the words."""
        archive = self._after.archive
        texts = set(map(_words, self._before.tasks))
        counted = {entry.start for entry in archive.tasks if _words(entry) in texts}
        unitys = {line for entry in archive.tasks if entry.pinned_id for line in range(entry.start, entry.end)}
        left_out = counted | unitys
        return "".join(line for number, line in enumerate(archive.lines) if number not in left_out)


def _may_be_by_hand(entry: Task, task: Task, ledger: Ledger) -> bool:
    if entry.pinned_id:
        return False
    # The first release wrote a dated heading, an empty line and the task, with no ids.
    heading = ledger.archive.lines[max(0, entry.start - 2)]
    by_first_release = heading.startswith(f"## {entry.finalized_on} (")
    return not by_first_release or (not task.open and entry.finalized_on == time.strftime("%Y-%m-%d"))


def _words(task: Task) -> str:
    """Of its first line. A line that is added right below may be meant as a note."""
    return " ".join(task.first_line.split())


def _place_key(task: Task) -> Hashable:
    above = task.parent_link or (task.container.first_line if task.container else "")
    return _words(task), task.tier, task.section, above, task.pinned_id


def _copy_key(task: Task) -> Hashable:
    return _place_key(task), task.open, tuple(task.lines_below)


def _mentions(archive: str, text: str) -> int:
    """How often the words stand there by themselves: "Add login page" is no entry for "Add login"."""
    count, start = 0, -1
    while (start := archive.find(text, start + 1)) >= 0:
        before, after = archive[max(0, start - 2) : start], archive[start + len(text) : start + len(text) + 2]
        count += not re.search(r"(\w|[^\W\d] )\Z", before) and not re.match(r" ?\w", after)
    return count
