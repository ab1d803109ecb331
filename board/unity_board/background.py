"""Answers that are slow to get, such as another host's, so that the page never waits for one."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from unity_core.errors import UnityError

Value = TypeVar("Value")

RETRY_SECONDS = 10
REST_PER_WORK = 5  # So that a costly question takes at most a sixth of a processor.
# A question that has had no answer for this long is shown as a problem, since ssh may wait far longer.
LATE_SECONDS = 15


@dataclass(frozen=True)
class Answer(Generic[Value]):
    """The last value that came, which a later problem leaves in place."""

    value: Value | None = None
    problem: str = ""


def asked(ask: Callable[[], Value]) -> Answer[Value]:
    try:
        return Answer(ask())
    except (UnityError, OSError) as error:
        return Answer(problem=str(error))


class Question(Generic[Value]):
    """Asked again whenever its answer is wanted, but with at least `rest` seconds between."""

    def __init__(self, ask: Callable[[], Value], rest: float, late: str = "") -> None:
        self._ask = ask
        self._rest = rest
        self._late = late
        self._answer: Answer[Value] = Answer()
        self._asked_at: float | None = None
        self._not_before = 0.0
        self._lock = threading.Lock()

    def latest(self) -> Answer[Value]:
        with self._lock:
            now = time.monotonic()
            if self._asked_at is None and now >= self._not_before:
                self._asked_at = now
                threading.Thread(target=self.now, daemon=True).start()
            if self._late and self._asked_at is not None and now - self._asked_at > LATE_SECONDS:
                return Answer(self._answer.value, self._late)
            return self._answer

    def now(self) -> Answer[Value]:
        began, rest = time.thread_time(), float(RETRY_SECONDS)
        answer = Answer(self._answer.value, "This failed unexpectedly. The terminal of `unity board` has the cause.")
        try:
            answer = asked(self._ask)
            if answer.problem:
                answer = Answer(self._answer.value, answer.problem)
            else:
                rest = max(self._rest, REST_PER_WORK * (time.thread_time() - began))
        finally:
            with self._lock:
                self._answer, self._asked_at, self._not_before = answer, None, time.monotonic() + rest
        return answer
