"""Actions belong to the server: each goes on whatever becomes of its page, and its outcome waits for every tab."""

import secrets
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from unity_core.errors import UnityError

REPEAT_SECONDS = 2
SUCCESS_SECONDS = 30
FINISHED_KEPT = 100  # For pages that have yet to ask how theirs went.


@dataclass
class JobResult:
    """What the command would have printed."""

    text: str
    ok: bool = True
    session: str = ""  # The address of one to open.
    task: str = ""  # The id of one to bring into view.
    feedback: str = ""  # A text to offer to send to the session.

    @property
    def stays(self) -> bool:
        """A failure, or anything with more than a line to read."""
        return not self.ok or "\n" in self.text


@dataclass
class Job:
    request: Hashable
    subject: str  # What it acts on: "task:ID", "session:KEY", or another word for anything else.
    progress: str
    title: str  # Heads a failure.
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    outcome: JobResult = field(default_factory=lambda: JobResult("The action failed unexpectedly.", ok=False))
    state: object = None  # Of its subject, when it ended.
    finished: threading.Event = field(default_factory=threading.Event)
    ended: float = 0

    def report(self, progress: str) -> None:
        self.progress = progress


@dataclass(frozen=True)
class Notice:
    """A job in progress, or an outcome that has not been dealt with."""

    id: str
    subject: str
    kind: str  # running, failed or done.
    title: str
    text: str = ""
    feedback: str = ""
    is_old_success: bool = False  # It stays with its subject, but no longer covers the page.


class Jobs:
    def __init__(self, states_of: Callable[[list[str]], list[object]], mask: Callable[[str], str]) -> None:
        self._states_of = states_of
        self._mask = mask
        self._jobs: list[Job] = []
        self._outcomes: dict[str, Job] = {}  # By subject.
        self._lock = threading.Lock()

    def running(self) -> list[Job]:
        return [job for job in self._jobs if not job.finished.is_set()]

    def find(self, job_id: str) -> Job | None:
        return next((job for job in self._jobs if job.id == job_id), None)

    def start(self, job: Job, work: Callable[[Job], JobResult]) -> Job:
        """One that is asked for twice, as by a double click, is done once."""
        with self._lock:
            if same := next((other for other in self._repeatable() if other.request == job.request), None):
                return same
            older, recent = self._jobs[:-FINISHED_KEPT], self._jobs[-FINISHED_KEPT:]
            self._jobs = [*(other for other in older if not other.finished.is_set()), *recent, job]
            self._outcomes.pop(job.subject, None)
        threading.Thread(target=self._run, args=(job, work), daemon=True).start()
        return job

    def dismiss(self, job_id: str) -> None:
        with self._lock:
            self._outcomes = {subject: job for subject, job in self._outcomes.items() if job.id != job_id}

    def notices(self) -> list[Notice]:
        """An outcome goes once its subject has moved on, whether from here or from a terminal."""
        with self._lock:
            outcomes, running = list(self._outcomes.values()), self.running()
        found = []
        for job, state in zip(outcomes, self._states_of([job.subject for job in outcomes]), strict=True):
            if state != job.state:
                self.dismiss(job.id)
            elif job.outcome.ok:
                title, _, rest = job.outcome.text.partition("\n")
                is_old = time.monotonic() - job.ended > SUCCESS_SECONDS
                found.append(Notice(job.id, job.subject, "done", title, rest, is_old_success=is_old))
            else:
                found.append(Notice(job.id, job.subject, "failed", job.title, job.outcome.text, job.outcome.feedback))
        return found + [Notice(job.id, job.subject, "running", job.progress) for job in running]

    def _run(self, job: Job, work: Callable[[Job], JobResult]) -> None:
        try:
            try:
                job.outcome = work(job)
            except (UnityError, OSError) as error:
                job.outcome = JobResult(str(error), ok=False)
            finally:
                job.outcome.text = self._mask(job.outcome.text)  # It may quote a check's output.
                job.state = self._states_of([job.subject])[0] if job.outcome.stays else None
        finally:
            with self._lock:
                if job.outcome.stays:
                    self._outcomes[job.subject] = job
                job.ended = time.monotonic()
                job.finished.set()

    def _repeatable(self) -> list[Job]:
        """Those that run, and the latest if it has only just succeeded."""
        recent = time.monotonic() - REPEAT_SECONDS
        return self.running() + [job for job in self._jobs[-1:] if job.outcome.ok and job.ended > recent]
