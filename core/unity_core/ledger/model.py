"""The ledger as a whole: its tasks, how they belong together, and which comes next."""

from __future__ import annotations

import os
from binascii import crc32
from functools import cached_property

from unity_core.errors import UnityError
from unity_core.ledger import FINALIZED, TIERS, paths
from unity_core.ledger.markdown import DONE, IN_PROGRESS, PENDING, Document, Task, decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_BYTES = 32 * 1024 * 1024
TAIL_BYTES = 32 * 1024
LINK_LENGTH = 60


def read_source(path: str) -> str:
    """A ledger file's text, or "" if there is none."""
    try:
        with open(path, "rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise UnityError(f"{path} cannot be read ({error.strerror}).") from None
    if len(data) > MAX_BYTES:
        raise UnityError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB.", fix="Move its older part away.")
    if b"\0" in data:
        raise UnityError(
            f"{path} holds NUL bytes, so it is not UTF-8 text (it may be UTF-16).", fix="Save it as UTF-8."
        )
    return decode(data)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3].rstrip() + "..."


def link_to(parent: Task) -> str:
    """The words are for people. The id tells equal texts apart."""
    return f"{clip(parent.text, LINK_LENGTH)} (id {parent.id})"


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


class Ledger:
    def __init__(self, work_root: str) -> None:
        self.paths = paths(work_root)
        self.errors: list[UnityError] = []  # Files that could not be read, or not be trusted.
        self.warnings: list[str] = []
        self.documents = {tier: self._load(tier) for tier in TIERS}
        self.tasks = [task for document in self.documents.values() for task in document.tasks]
        _give_ids(self.tasks)
        _link(self.tasks, [])
        for task in self.tasks:
            if task.parent:
                task.parent.children.append(task)

    def _load(self, kind: str) -> Document:
        path = self.paths[kind]
        try:
            text = read_source(path)
        except UnityError as error:
            self.errors.append(error)
            text = ""
        document = Document(text, kind)
        if document.conflict_line:  # Each side still shows the tasks that the other has closed.
            problem = f"{path} has an unresolved merge conflict on line {document.conflict_line}."
            self.errors.append(UnityError(problem, fix="Resolve it, then run the command again."))
        if document.unclosed_line:
            self.warnings.append(
                f"{path}: the code fence or comment on line {document.unclosed_line} never closes, "
                "so nothing after it is a task."
            )
        if not text.isascii() and text.encode("utf-8", "replace") != encode(text):
            self.warnings.append(f"{path} is not UTF-8, so some letters show as '?'. Save it as UTF-8.")
        return document

    @property
    def problems(self) -> list[str]:
        return [error.problem for error in self.errors] + self.warnings

    @cached_property
    def archive(self) -> Document:
        return self._load(FINALIZED)

    @cached_property
    def finalized(self) -> list[Task]:
        """The archived tasks, oldest first. Each has its `parent`, but is not among that one's `children`."""
        tasks = self.archive.tasks
        _give_ids(tasks)
        _link(tasks[::-1], self.tasks)  # Parts are archived before their parent.
        return tasks

    def active(self) -> list[Task]:
        """The tasks in progress that are not blocked, smallest first."""
        return [task for task in self._cascade() if task.status == IN_PROGRESS and not task.blocked]

    def _cascade(self) -> list[Task]:
        return sorted(
            (task for task in self.tasks if task.open),
            key=lambda task: (-TIERS.index(task.tier), task.status != IN_PROGRESS),
        )

    def next(self, taken: Callable[[Task], object] = lambda task: False) -> Task | None:
        """The cascade: lowest tier first, work in progress first, then upward.

        A task waits for its open children. One that is blocked or `taken` is skipped with all that is under it.
        """
        held: set[Task] = set()
        for task in self.tasks:  # Parents come first.
            if task.parent in held or (task.open and (task.blocked or taken(task))):
                held.add(task)
        ready = (task for task in self._cascade() if task not in held and not any(c.open for c in task.children))
        return next(ready, None)

    def finished_under(self, parent: Task) -> list[Task]:
        return [task for task in (*self.finalized, *parent.children) if task.parent is parent and not task.open]

    def last_finalized(self) -> str:
        """The text of the newest entry. Only the end of the file is read, since it grows for ever."""
        try:
            with open(self.paths[FINALIZED], "rb") as file:
                file.seek(max(0, os.fstat(file.fileno()).st_size - TAIL_BYTES))
                tail = decode(file.read())
        except OSError:
            return ""
        tasks = Document(tail[max(0, tail.rfind("\n## 2")) :], FINALIZED).tasks or Document(tail, FINALIZED).tasks
        return next((task.text for task in reversed(tasks) if not task.container), "")

    def summary(self) -> str:
        """One line of counts; empty if there is nothing to count."""
        parts = []
        for tier, document in self.documents.items():
            states = ["blocked" if task.open and task.blocked else task.status for task in document.tasks]
            counts = [(states.count(state), state) for state in (IN_PROGRESS, PENDING, "blocked", DONE)]
            if states:
                parts.append(f"{tier}: " + ", ".join(f"{n} {state.replace('_', ' ')}" for n, state in counts if n))
        return "; ".join(parts + [clip(problem, 200) for problem in self.problems])


def _id(task: Task, repeat: int = 1) -> str:
    """An id comes from what the task says, so that it needs no room in the file and outlives moves of its line."""
    above = task.parent_link or (task.container.text if task.container else "")
    key = f"{task.tier}\n{task.text}\n{above}\n{repeat}"
    return f"t{crc32(key.encode()) & 0xFFFFFF:06x}"


def _give_ids(tasks: list[Task]) -> None:
    used: set[str] = set()
    repeats: dict[str, int] = {}
    for task in tasks:
        task.id = first = _id(task)
        while task.id in used:
            repeats[first] = repeats.get(first, 1) + 1
            task.id = _id(task, repeats[first])
        used.add(task.id)


def _link(tasks: list[Task], earlier: list[Task]) -> None:
    """A parent is the task that a `parent:` note names, by id or text, or else the one that it is nested in.

    A note can name only a task that comes before, which rules out a circle. Of several, it means the nearest.
    """
    named = {name: task for task in earlier for name in _names(task)}
    for task in tasks:
        link = folded(task.parent_link)
        words, _, task_id = link.removesuffix(")").rpartition(" (id ")
        task.parent = (words and named.get(task_id)) or named.get(words or link) or task.container
        named |= dict.fromkeys(_names(task), task)


def _names(task: Task) -> list[str]:
    # A task that was done twice is archived twice, and the parts of both know it by the same id.
    return [_id(task) if task.finalized_on else task.id, folded(task.text), folded(clip(task.text, LINK_LENGTH))]
