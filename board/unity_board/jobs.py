"""Actions in progress. One that is asked for twice, as by a double click, is done once."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from unity_core.errors import UnityError

REPEAT_SECONDS = 2


@dataclass
class JobResult:
    """What the command would have printed. `session` is one to open, and `feedback` a text to offer to send it."""

    text: str
    ok: bool = True
    session: str = ""
    feedback: str = ""


@dataclass
class Job:
    request: Hashable
    progress: str
    outcome: JobResult = field(default_factory=lambda: JobResult("The action failed unexpectedly.", ok=False))
    finished: threading.Event = field(default_factory=threading.Event)
    ended: float = 0

    def report(self, progress: str) -> None:
        self.progress = progress


class Jobs:
    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._lock = threading.Lock()

    def running(self) -> list[Job]:
        return [job for job in self._jobs if not job.finished.is_set()]

    def run(self, request: Hashable, title: str, work: Callable[[Job], JobResult]) -> JobResult:
        """Do the work, or wait for the same request's outcome."""
        with self._lock:
            job = next((job for job in self._repeatable() if job.request == request), None)
            is_repeat = job is not None
            if job is None:
                job = Job(request, title)
                self._jobs = [*self.running(), job]
        if is_repeat:
            job.finished.wait()
            return job.outcome
        try:
            job.outcome = work(job)
        except (UnityError, OSError) as error:
            job.outcome = JobResult(str(error), ok=False)
        finally:
            job.ended = time.monotonic()
            job.finished.set()
        return job.outcome

    def _repeatable(self) -> list[Job]:
        """Those that run, and the latest if it has only just succeeded."""
        recent = time.monotonic() - REPEAT_SECONDS
        return self.running() + [job for job in self._jobs[-1:] if job.outcome.ok and job.ended > recent]
