"""The ledger as a whole: its tasks, what is wrong with it, and which task comes next."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain

from unity_core import secrets
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_core.wording import clip, listed
from unity_workflow.ledger import FINALIZED, TIERS, archive_text, links
from unity_workflow.ledger.identity import Identities, give_archived_ids
from unity_workflow.ledger.markdown import DONE, IN_PROGRESS, PENDING, Document, Task, folded, readable
from unity_workflow.ledger.store import Draft, Store

BLOCKED = "blocked"
UNCHANGED = "The ledger was not changed."
TAIL_CHARACTERS = 32 * 1024
MAX_NAMED = 5


class Ledger:
    """Reading never raises: what is wrong with a file lands in `errors` and `warnings`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.paths = store.paths
        self.errors: list[UnityError] = []  # Files that could not be read, or not be trusted.
        self.warnings: list[str] = []
        self.remarks: list[str] = []  # On lines that may well be as their authors want them.
        if store.location.problem:
            self.errors.append(UnityError(store.location.problem, fix="unity config set ledger.folder FOLDER"))
        self.documents = {tier: self._parse(self._text(tier, self.errors), tier) for tier in TIERS}
        self.tasks: list[Task] = []
        self.gather()

        # All but archiving can do without the archive.
        self.archive_errors: list[UnityError] = []
        self.archives = {kind: self._text(kind, self.archive_errors) for kind in (FINALIZED, *store.branch_archives())}
        finalized, *of_branches = self.archives.values()
        self.archive_text = archive_text.joined(finalized, of_branches)
        self.warnings += [error.problem for error in self.archive_errors]
        self.ids = Identities(store, self.archive_text, [document.text for document in self.documents.values()])
        self.ids.give(self.tasks)
        orphans = links.link(self.tasks, [], adopt=True)
        self._report_orphans([task for task in orphans if task.open])

    @classmethod
    def of(cls, project: Project, texts: dict[str, str] | None = None) -> Ledger:
        """`texts` stand in for the files of those kinds."""
        return cls(Store(project) if texts is None else Draft(project, texts))

    def gather(self) -> None:
        """Take the tasks anew from the documents."""
        self.tasks = list(chain.from_iterable(document.tasks for document in self.documents.values()))

    def _text(self, kind: str, errors: list[UnityError]) -> str:
        try:
            return self.store.read(kind)
        except UnityError as error:
            errors.append(error)
            return ""

    def _parse(self, text: str, kind: str) -> Document:
        document, path = Document(text, kind), self.paths[kind]
        if document.conflict_line:  # Each side still shows the tasks that the other has closed.
            problem = f"{path} has an unresolved merge conflict on line {document.conflict_line}."
            self.errors.append(UnityError(problem, fix="Resolve it with:  unity tasks resolve"))
        if document.unclosed_line:
            self.warnings.append(
                f"{path}: the code fence or comment on line {document.unclosed_line} never closes, "
                "so nothing after it is a task."
            )
        if document.skipped_lines and kind != FINALIZED:
            where = "lines" if len(document.skipped_lines) > 1 else "line"
            self.remarks.append(
                f"{path}: what looks like a task on {where} {_some(map(str, document.skipped_lines))} is skipped. "
                "A task is [ ], [~] or [x], with the brackets, right after a bullet, a number or a heading's #."
            )
        if readable(text) != text:
            self.warnings.append(f"{path} is not UTF-8, so some letters show as '?'. Save it as UTF-8.")
        return document

    def _report_orphans(self, orphans: list[Task]) -> None:
        if orphans:
            archived = links.TaskNames(self.finalized)
            orphans = [task for task in orphans if not archived.parent_of(task)]
        for task in orphans[:MAX_NAMED]:
            self.warnings.append(
                f"{self.paths[task.tier]}, line {task.start + 1}: the parent of {clip(task.text, 60)!r} is "
                f"{clip(task.parent_link or task.parent_quote, 80)!r}, which names no task above it. "
                "If that one was reworded, put its new words or its id there."
            )
        if orphans[MAX_NAMED:]:
            self.warnings.append(f"{len(orphans) - MAX_NAMED} more tasks name a parent that is not there.")

    @property
    def problems(self) -> list[str]:
        return [error.problem for error in self.errors] + self.warnings + self.remarks

    def require_sound(self) -> Ledger:
        if self.errors:
            raise self.errors[0]
        return self

    @cached_property
    def archive(self) -> Document:
        return self._parse(self.archive_text, FINALIZED)

    @cached_property
    def finalized(self) -> list[Task]:
        """The archived tasks, oldest first. Each has its `parent`, but is not among that one's `children`."""
        tasks = self.archive.tasks
        give_archived_ids(tasks)
        links.link(tasks[::-1], self.tasks, adopt=False)  # Parts are archived before their parent.
        return tasks

    def find(self, reference: str, *, archived_too: bool = False, prefer_open: bool = True) -> Task:
        """The task with that id or text, or the only one whose text holds it."""
        wanted = folded(reference)
        matches = [task for task in self.tasks if task.id == wanted]
        if wanted and not matches:
            word = max(wanted.split(), key=len)  # Quicker to look for, and it rules out most.
            partial = [task for task in self.tasks if word in task.text.casefold() and wanted in folded(task.text)]
            matches = [task for task in partial if folded(task.text) == wanted]
            # A repeated command must not go on to the next task with similar words.
            if not matches and (archived := self._find_archived(wanted, exactly=not archived_too or bool(partial))):
                if archived_too:
                    return archived
                raise UnityError(f"{reference!r} is already archived.", state=UNCHANGED)
            matches = matches or partial
        if not matches and (masked := secrets.mask(reference, self.store.project)) != reference:
            return self.find(masked, archived_too=archived_too, prefer_open=prefer_open)
        matches = [task for task in matches if task.open == prefer_open] or matches
        matches = [task for task in matches if task.text == reference] or matches
        if not matches:
            raise UnityError(f"No task matches {reference!r}.", state=UNCHANGED, fix="See them with:  unity tasks list")
        if len(matches) > 1:
            raise _ambiguous(reference, matches)
        return matches[0]

    def _find_archived(self, wanted: str, *, exactly: bool) -> Task | None:
        looks_like_id = len(wanted) == 7 and wanted[0] == "t" and not wanted[1:].strip("0123456789abcdef")
        if not looks_like_id and wanted not in folded(self.archive_text):
            return None  # Which spares reading a large archive task by task.
        if matches := [task for task in self.finalized if wanted in (task.id, folded(task.text))]:
            return matches[-1]
        matches = [] if exactly else [task for task in self.finalized if wanted in folded(task.text)]
        if len(matches) > 1:
            raise _ambiguous(wanted, matches)
        return matches[0] if matches else None

    def active(self) -> list[Task]:
        """The tasks in progress that are not blocked, smallest first."""
        started = [task for task in self.tasks if task.status == IN_PROGRESS and not task.blocked]
        return list(_in_order_of_work(started))

    def next(
        self, taken: Callable[[Task], object] = lambda task: False, among: list[Task] | None = None
    ) -> Task | None:
        """Lowest tier first, work in progress first, then upward.

        A task waits for its open children. One that is blocked or `taken` is skipped with all that is under it.
        """
        for task in _in_order_of_work(self.tasks if among is None else among):
            waits = any(child.open for child in task.children)
            if not waits and not any(each.open and (each.blocked or taken(each)) for each in lineage(task)):
                return task
        return None

    def finished_under(self, parent: Task) -> list[Task]:
        return [task for task in (*self.finalized, *parent.children) if task.parent is parent and not task.open]

    def last_finalized(self) -> str:
        """The text of the newest entry. Only the end of the file is parsed, since it grows for ever."""
        tail = self.archive_text[-TAIL_CHARACTERS:]
        tasks = Document(tail[max(0, tail.rfind("\n## 2")) :], FINALIZED).tasks or Document(tail, FINALIZED).tasks
        return next((task.text for task in reversed(tasks) if not task.container), "")

    def summary(self) -> str:
        """One line of counts; empty if there is nothing to count."""
        parts = []
        for tier, document in self.documents.items():
            states = list(map(state_of, document.tasks))
            counts = {state.replace("_", " "): states.count(state) for state in (IN_PROGRESS, PENDING, BLOCKED, DONE)}
            if states:
                parts.append(f"{tier}: " + ", ".join(f"{count} {state}" for state, count in counts.items() if count))
        problems = [problem for problem in self.problems if problem not in self.remarks]
        return "; ".join(parts + [clip(problem, 200) for problem in problems[:3]])


def state_of(task: Task) -> str:
    """Its status, or BLOCKED."""
    return BLOCKED if task.blocked and task.open else task.status


def position(task: Task) -> tuple[int, int]:
    """Sorts tasks as they stand in the ledger."""
    return TIERS.index(task.tier), task.start


def lineage(task: Task | None) -> Iterator[Task]:
    """The task, its parent, and so on up."""
    while task:
        yield task
        task = task.parent


def named_tasks(tasks: list[Task]) -> str:
    return "\n".join(f"  {task.id}  {clip(task.text, 100)}" for task in tasks[:10])


def _in_order_of_work(tasks: list[Task]) -> Iterator[Task]:
    for tier in reversed(TIERS):
        if in_tier := [task for task in tasks if task.tier == tier]:
            yield from [task for task in in_tier if task.status == IN_PROGRESS]
            yield from (task for task in in_tier if task.status == PENDING)


def _ambiguous(reference: str, matches: list[Task]) -> UnityError:
    problem = f"{len(matches)} tasks match {reference!r}:\n{named_tasks(matches)}"
    return UnityError(problem, state=UNCHANGED, fix="Name one by its id.")


def _some(names: Iterable[str]) -> str:
    return listed(list(names), MAX_NAMED)
