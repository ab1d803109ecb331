"""Which task has which id.

An id comes from what a task says, so that it needs no room in the team's file and outlives moves of its line. Tasks
that say the same draw on one series of ids. Three things keep an id from passing between those: the archive lists the
ids that it took, Unity writes an `id:` note where it adds such a task, and this machine remembers where each stood.
"""

import re
from binascii import crc32
from collections import Counter
from collections.abc import Container, Iterator

from unity_workflow.ledger.markdown import DONE, ENTRY_IDS, Task
from unity_workflow.ledger.store import Store, encode

STATE = "task-ids"
MAX_PLACES = 5000


def derived_id(task: Task, repeat: int = 1) -> str:
    above = task.parent_link or (task.container.first_line if task.container else "")
    key = f"{task.tier}\n{task.first_line}\n{above}\n{repeat}"
    return "t" + crc32(key.encode()).to_bytes(4)[1:].hex()


def series(task: Task) -> Iterator[str]:
    repeat = 0
    while True:
        repeat += 1
        yield derived_id(task, repeat)


def checksum(text: str) -> str:
    return f"{crc32(encode(text)):08x}"


def place(task: Task) -> str:
    """What tells a task from one with the same words."""
    return checksum(f"{task.section}\n{''.join(task.lines_below[:1])}")


class Identities:
    """`archive` is the text of FINALIZED.md, and `sources` are those of the other files."""

    def __init__(self, store: Store, archive: str, sources: list[str]) -> None:
        self._store = store
        state = store.recall(STATE)
        self._places: dict[str, str] = state.get("places", {})
        self._moving: list[str] = state.get("moving", [])
        self._alike: list[Task] = []
        entries = re.findall(ENTRY_IDS, archive) if "<!-- ids: " in archive else []
        self.retired = set(" ".join([ids for ids, _ in entries]).split())
        # An archiving that was cut short has written these down, and has yet to remove them.
        unchanged = set(map(checksum, sources)) if entries else set()
        self.half_archived = {task_id for ids, source in entries if source in unchanged for task_id in ids.split()}
        self.half_archived |= self.retired.intersection(self._moving)

    def give(self, tasks: list[Task]) -> None:
        used: set[str] = set()
        for task in tasks:
            if task.pinned_id and self._is_free(task.pinned_id, task, used):
                task.id = task.pinned_id
                used.add(task.id)
        unpinned = [task for task in tasks if not task.id]
        first_ids = list(map(derived_id, unpinned))
        distinct = set(first_ids)
        contested = (distinct & used) | (distinct & self.retired) | distinct.intersection(self._places)
        if len(distinct) < len(first_ids):
            contested.update(task_id for task_id, count in Counter(first_ids).items() if count > 1)
        groups: dict[str, list[Task]] = {}
        for task, first in zip(unpinned, first_ids, strict=True):
            if first in contested:
                groups.setdefault(first, []).append(task)
            else:
                task.id = first
        used |= distinct - contested
        for group in groups.values():
            self._give_alike(group, used)

    def _give_alike(self, group: list[Task], used: set[str]) -> None:
        by_place: dict[str, list[Task]] = {}
        for task in reversed(group):
            by_place.setdefault(place(task), []).append(task)
        for task_id in series(group[0]):
            if task_id not in self._places and task_id not in self.retired and task_id not in used:
                break
            waiting = by_place.get(self._places.get(task_id, ""))
            if waiting and self._is_free(task_id, waiting[-1], used):
                waiting.pop().id = task_id
                used.add(task_id)

        # Different words can share a first id, and then each has a series of its own.
        series_by_second_id: dict[str, Iterator[str]] = {}
        for task in group:
            candidates = series_by_second_id.setdefault(derived_id(task, 2), series(task))
            if not task.id:
                task.id = next(task_id for task_id in candidates if self._is_free(task_id, task, used))
                used.add(task.id)
        self._alike += group

    def _is_free(self, task_id: str, task: Task, used: Container[str]) -> bool:
        left_behind = task.status == DONE and task_id in self.half_archived
        return task_id not in used and (task_id not in self.retired or left_behind)

    def new_id(self, task: Task, used: Container[str]) -> str:
        taken = (used, self.retired, self._places)
        return next(task_id for task_id in series(task) if not any(task_id in ids for ids in taken))

    def remember(self, handled: list[Task], moving: list[str] | None = None) -> None:
        """Note where these tasks stand, and where those stand that have a namesake."""
        seen = {task.id: place(task) for task in (*self._alike, *handled) if not task.pinned_id}
        places = {key: value for key, value in (self._places | seen).items() if key not in self.retired}
        moving = self._moving if moving is None else moving
        if places != self._places or moving != self._moving:
            self._places, self._moving = dict(list(places.items())[-MAX_PLACES:]), moving
            self._store.remember(STATE, {"places": self._places, "moving": moving})

    def remember_shown(self) -> None:
        """For a command that only reads, and that must work where nothing can be written."""
        try:
            if self._alike:
                self.remember([])
        except OSError:
            pass


def give_archived_ids(tasks: list[Task]) -> None:
    """An entry that lists no ids was written by hand, or by the first release."""
    used = {task.pinned_id for task in tasks}
    series_by_first_id: dict[str, Iterator[str]] = {}
    for task in tasks:
        task.id = task.pinned_id
        if not task.id:
            candidates = series_by_first_id.setdefault(derived_id(task), series(task))
            task.id = next(task_id for task_id in candidates if task_id not in used)
            used.add(task.id)
