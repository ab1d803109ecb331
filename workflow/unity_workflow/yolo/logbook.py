"""What a YOLO run has done so far. It outlives the run, since the closing words and the dollars come later."""

from dataclasses import asdict, dataclass, field

from unity_core import git, secrets
from unity_core.session import Session
from unity_workflow import usage
from unity_workflow.ledger.markdown import Task
from unity_workflow.yolo import LOGBOOK, reflog


@dataclass
class Closed:
    id: str
    tier: str
    text: str
    notes: list[str] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)
    by_model: list[str] = field(default_factory=list)  # What it had committed itself when it closed the task.
    not_committed: str = ""  # Why.
    time: str = field(default_factory=usage.timestamp)
    reply: str | None = None  # What the model said next, which holds the test plan. None until its turn has ended.


class Logbook:
    def __init__(self, session: Session) -> None:
        self._session = session
        state = session.read(LOGBOOK)
        self.path: str = state.get("path", "")  # Of the report.
        self.started: str = state.get("started", "")  # In local time.
        self.since: str = state.get("since", "")  # The same moment, as usage is stamped.
        self.dollars_before: float = state.get("dollars_before", 0)
        self.closed = [Closed(**entry) for entry in state.get("closed", [])]
        self.ending: str = state.get("ending", "")
        self.awaits_closing_words: bool = state.get("awaits_closing_words", False)
        self.closing_words: str = state.get("closing_words", "")
        self.left: list[str] = state.get("left", [])  # Lines on what needs the user.
        self.by_model: list[str] = state.get("by_model", [])  # The commits that it made itself.
        self.reflog_seen: int | None = state.get("reflog_seen")  # Its length. None between turns.

    @property
    def checkout(self) -> str:
        return git.checkout_root(self._session.project.work_root) or ""

    def watch_commits(self) -> None:
        """From now on, a new commit is the model's."""
        self.reflog_seen = reflog.length(self.checkout) if self.checkout else None

    def note_models_commits(self) -> None:
        if (seen := self.reflog_seen) is not None:
            self.watch_commits()
            self.by_model += reflog.made_in_last(self.checkout, (self.reflog_seen or 0) - seen)

    def note_turn_began(self) -> None:
        if self.path and self.reflog_seen is None:
            self.watch_commits()
            self.save()

    def entry_for(self, task: Task) -> Closed:
        mask = secrets.Masker(self._session.project).mask
        new = Closed(task.id, task.tier, mask(task.text))
        entry = next((entry for entry in self.closed if entry.id == task.id), new)
        entry.notes = mask("\n".join(task.notes)).splitlines()
        self.note_models_commits()
        taken = {commit for other in self.closed for commit in other.by_model}
        entry.by_model += [commit for commit in self.by_model if commit not in taken]
        self.closed = [*(other for other in self.closed if other is not entry), entry]
        return entry

    def save(self) -> None:
        state = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        self._session.write(LOGBOOK, state | {"closed": list(map(asdict, self.closed))})
