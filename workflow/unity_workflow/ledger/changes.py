"""The changes that can be made to the ledger. `actions` makes each under a lock, on a fresh reading."""

import re
from collections.abc import Sequence

from unity_core import secrets
from unity_core.errors import UnityError
from unity_core.session import Session
from unity_workflow.ledger import TIERS, handled, inherited, placing
from unity_workflow.ledger.agenda import Agenda
from unity_workflow.ledger.identity import derived_id
from unity_workflow.ledger.lines import Lines, quoted
from unity_workflow.ledger.links import link_to
from unity_workflow.ledger.markdown import DONE, IN_PROGRESS, PENDING, Task, readable
from unity_workflow.ledger.model import UNCHANGED, Ledger, lineage, named_tasks
from unity_workflow.ledger.store import Store

MAX_TEXT = 100_000


class Editor:
    """Good for one change: its tasks show that change, but know their lines as they were when it read the files."""

    def __init__(self, store: Store, session: Session | None) -> None:
        self.store = store
        self.session = session
        self.ledger = Ledger(store).require_sound()
        self.agenda = Agenda(store, session)
        self.claims = self.agenda.claims
        self.already_so = False  # The change had been made before.
        self.commit_message = ""  # For YOLO, after a close.
        self.archived_in = ""  # The name of the file that took the tasks.
        self.folded = 0  # How many branches' archives went into FINALIZED.md.

    def add(
        self,
        text: str,
        tier: str | None = None,
        parent: str | None = None,
        notes: Sequence[str] = (),
        first: bool = False,
    ) -> list[Task]:
        """Further lines of `text` become its first note."""
        title, *more = _lines_of(text)
        above = None if parent is None else self.ledger.find(parent)
        tier = _tier_for(tier, above)
        task = Task(tier, readable(title.strip()), "", 0)
        task.notes = [*more, *_lines_of_all(notes)]
        for twin in self.ledger.documents[tier].tasks:
            if twin.text == task.text and twin.open and twin.parent is above and set(task.notes) <= set(twin.notes):
                self.already_so = True
                return self._handled(twin)
        return self._add(task, above, first)

    def _add(self, task: Task, parent: Task | None, first: bool) -> list[Task]:
        ledger = self.ledger
        files = {task.tier: self._lines(task.tier)}
        fields = []
        if parent:
            task.parent, task.parent_link = parent, link_to(parent, self._mask)
            fields.append(f"- parent: {task.parent_link}")
            # So that rewording it keeps its parts.
            self._pin(files.setdefault(parent.tier, self._lines(parent.tier)), parent)
        used = {each.id for each in ledger.tasks}
        if task.text in ledger.archive_text:
            used |= {each.id for each in ledger.finalized}
        task.id = ledger.ids.new_id(task, used)
        if task.id != derived_id(task):
            task.pinned_id = task.id
            fields.append(f"- id: {task.id}")

        lines = files[task.tier]
        document = ledger.documents[task.tier]
        # A note can name only a parent that comes before it.
        earliest = parent.end if parent and parent.tier == task.tier else 0
        spot = placing.spot_in(document, earliest, first=first and not earliest)
        lines.add_task(spot, task.text, [*quoted(task.notes), *fields])
        for each in reversed(files.values()):
            self._save(each)
        task.start, task.section = spot.line, spot.section
        document.tasks.insert(sum(other.start < spot.line for other in document.tasks), task)
        ledger.gather()
        if parent:
            parent.children.append(task)
        return self._handled(task)

    def start(self, task: str | None = None) -> list[Task]:
        """Without a task, the next one."""
        chosen = self.agenda.next(self.ledger) if task is None else self.ledger.find(task)
        if chosen is None:
            raise UnityError(self.agenda.why_nothing(self.ledger))
        _require_open(chosen)
        if chosen.blocked:
            raise UnityError(
                f"{chosen.id} is blocked: {chosen.blocked}",
                state=UNCHANGED,
                fix=f"Once that is dealt with, run:  unity tasks unblock {chosen.id}",
            )
        if self.session and (rival := self.claims.rival(chosen)):
            raise UnityError(
                f"{chosen.id} is claimed by another live session ({rival}).",
                state=UNCHANGED,
                fix="Take the next free one with:  unity tasks start",
            )
        lines = self._lines(chosen.tier)
        if chosen.status != IN_PROGRESS:
            lines.mark(chosen, IN_PROGRESS)
        self._save(lines)
        self.claims.take(chosen, self.ledger.active())
        return self._handled(chosen)

    def close(self, task: str, notes: Sequence[str] = (), message: str | None = None) -> list[Task]:
        closed = closable(self.ledger, task)
        if message is not None:
            self.commit_message = "\n".join(_lines_of(message))
        self.already_so = not closed.open
        lines = self._lines(closed.tier)
        if closed.open:
            lines.mark(closed, DONE)
        self._note(lines, closed, notes)
        if derived_id(closed) in self.ledger.ids.retired and closed.id != derived_id(closed):
            self._pin(lines, closed)  # Or it would look like its archived namesake, left behind.
        self._save(lines)
        self.agenda.note_closed(closed)
        return self._handled(closed, adopt=False)

    def block(self, task: str, reason: str | None = None) -> list[Task]:
        """Give a task its reason for waiting, or with None take it away."""
        chosen = self.ledger.find(task)
        lines = self._lines(chosen.tier)
        lines.remove(chosen.blocked_lines)
        if reason is None:
            if chosen.blocked and chosen.status == PENDING:
                lines.mark(chosen, PENDING)  # Its box may hold a cross.
            chosen.blocked = ""
        else:
            _require_open(chosen)
            chosen.blocked = " ".join(_lines_of(reason))
            lines.annotate(chosen, [f"- blocked: {chosen.blocked}"])
        self._save(lines)
        self.claims.release(chosen)
        return self._handled(chosen, adopt=False)

    def reopen(self, task: str, notes: Sequence[str] = ()) -> list[Task]:
        """With the closed tasks above it. The archive only grows, so an archived task comes back as a new one."""
        chosen = self.ledger.find(task, archived_too=True, prefer_open=False)
        if chosen not in self.ledger.tasks:
            parent = chosen.parent if chosen.parent in self.ledger.tasks and chosen.parent.open else None
            tier = chosen.tier if chosen.tier in TIERS else None
            notes = [f"Reopens {chosen.id}.", *notes]
            return self.add(self._mask(chosen.text), tier, parent.id if parent else None, notes)
        self.already_so = chosen.open
        files = {each.tier: self._lines(each.tier) for each in lineage(chosen)}
        for each in lineage(chosen):
            if not each.open:
                files[each.tier].mark(each, PENDING)
        self._note(files[chosen.tier], chosen, notes)
        for lines in files.values():
            self._save(lines)
        if not self.already_so:
            self.claims.release(chosen)
        return self._handled(chosen)

    def archive(self, tasks: Sequence[str] = (), everything: bool = False) -> list[Task]:
        """Without tasks: from a session, those that it closed; otherwise those that Unity has handled."""
        from unity_workflow.ledger import archiving
        from unity_workflow.ledger.branch import Branch

        ledger = self.ledger
        if tasks:
            found = [ledger.find(reference, archived_too=True, prefer_open=False) for reference in tasks]
            chosen = archiving.require_ready(ledger, [task for task in found if task in ledger.tasks])
        elif everything:
            chosen = ledger.tasks
        elif self.session:
            own = {*self.agenda.closed, *self.claims.own_ids()}
            chosen = [task for task in ledger.tasks if task.id in own]
        else:
            chosen = handled.among(self.store, ledger.tasks)
        branch = Branch(self.store)
        if len(ledger.archives) > 1 and branch.is_main:
            self.folded = archiving.fold(ledger)
        if moving := archiving.ready(ledger, chosen, with_parts=not tasks):
            self._note_first_use()
            self.archived_in = archiving.move(ledger, moving, branch)
        return moving

    def _mask(self, text: str) -> str:
        """For words that are copied from a task, which may have been typed by hand."""
        return secrets.mask(text, self.store.project)

    def _lines(self, tier: str) -> Lines:
        return Lines(self.store, self.ledger.documents[tier])

    def _note(self, lines: Lines, task: Task, notes: Sequence[str]) -> None:
        new = _lines_of_all(notes)
        if self.already_so:
            new = [line for line in new if line not in task.notes]
        lines.annotate(task, quoted(new))
        task.notes += new

    def _pin(self, lines: Lines, task: Task) -> None:
        if task.pinned_id != task.id:
            lines.annotate(task, [f"- id: {task.id}"])
            task.pinned_id = task.id

    def _save(self, lines: Lines) -> None:
        self._note_first_use()
        lines.save()

    def _note_first_use(self) -> None:
        if not handled.has_begun(self.store):
            inherited.record_from(self.ledger)

    def _handled(self, task: Task, adopt: bool = True) -> list[Task]:
        handled.note(self.store, task)
        inherited.note_handled(self.store, list(lineage(task)))
        self.ledger.ids.remember([task])
        if adopt:
            self.agenda.adopt(task)
        return [task]


def closable(ledger: Ledger, reference: str) -> Task:
    task = ledger.find(reference)
    if waiting := [child for child in task.children if child.open]:
        raise UnityError(
            f"{task.id} still has open parts:\n{named_tasks(waiting)}", state=UNCHANGED, fix="Close those first."
        )
    if task.unread_line:
        raise UnityError(
            f"{task.id} has a part whose mark is unknown, on line {task.unread_line} of {ledger.paths[task.tier]}.",
            state=UNCHANGED,
            fix="Make that box [ ] or [x], then run the command again.",
        )
    return task


def _tier_for(tier: str | None, parent: Task | None) -> str:
    if not parent:
        return tier or "minor"
    _require_open(parent)
    if tier and TIERS.index(tier) < TIERS.index(parent.tier):
        raise UnityError(f"A {tier} task cannot belong to a {parent.tier} one.", state=UNCHANGED)
    return tier or ("minor" if parent.tier == "major" else "decomposed")


def _require_open(task: Task) -> None:
    if not task.open:
        fix = f"For further work on it:  unity tasks reopen {task.id}"
        raise UnityError(f"{task.id} is already done.", state=UNCHANGED, fix=fix)


def _lines_of(text: str) -> list[str]:
    if not text.strip() or "\0" in text:
        raise UnityError("The text is empty, or is not text.", state=UNCHANGED)
    if len(text) > MAX_TEXT:
        raise UnityError(f"The text is longer than {MAX_TEXT:,} characters.", state=UNCHANGED, fix="Put it in a file.")
    return re.split(r"\r\n?|\n", text.strip())


def _lines_of_all(notes: Sequence[str]) -> list[str]:
    return [line for note in notes for line in _lines_of(note)]
