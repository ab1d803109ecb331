"""How much is read and followed before giving up, and the time that a whole hook has."""

from __future__ import annotations

import signal
import sys
import time

MAX_CHARACTERS = 4_000_000
MAX_NESTING = 64
MAX_STEPS = 200_000
# For all the scripts on the disk that one command runs. They do not count towards MAX_STEPS.
MAX_STORED_STEPS = 100_000
MAX_VARIABLES = 2_000
MAX_SECONDS = 20
# How many folders a PowerShell or cmd script may be in at once, after changes of folder that may fail.
MAX_FOLDERS = 8
# Expanding this much text costs about as much as following one command.
CHARACTERS_PER_STEP = 200
_AT_ONCE = 0.001  # A timer of 0 would never fire.


class Unreadable(Exception):
    """The command has a syntax error or passes a limit. The message completes "Cannot check this command: "."""


class BadSyntax(Unreadable):
    """The shell would refuse it too."""


class OutOfTime(Unreadable):
    pass


def out_of_time(*_: object) -> None:
    raise OutOfTime(f"checking it takes more than {MAX_SECONDS} seconds")


class Nesting:
    """`with nesting:` counts one level."""

    def __init__(self) -> None:
        self.depth = 0

    def __enter__(self) -> None:
        if self.depth >= MAX_NESTING:
            raise Unreadable(f"it nests more than {MAX_NESTING} levels deep")
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


class Alarm:
    """Interrupts even a stalled disk. On Windows, and off the main thread, the budget's own clock has to do."""

    def __init__(self, seconds: float) -> None:
        self.seconds = max(seconds, _AT_ONCE)
        self.is_set = False

    def __enter__(self) -> None:
        if sys.platform != "win32":
            try:
                self.outer_handler = signal.signal(signal.SIGALRM, out_of_time)
            except ValueError:
                return
            self.is_set = True
            outer_seconds, _ = signal.setitimer(signal.ITIMER_REAL, self.seconds)
            self.outer_deadline = time.monotonic() + outer_seconds if outer_seconds else None

    def __exit__(self, *_: object) -> None:
        if sys.platform != "win32" and self.is_set:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, self.outer_handler)
            if self.outer_deadline:
                signal.setitimer(signal.ITIMER_REAL, max(self.outer_deadline - time.monotonic(), _AT_ONCE))


class Budget:
    """One for the whole hook: following the command, the guard, the LAWs and checkpoints."""

    def __init__(self, deadline: float | None = None) -> None:
        self.steps = 0
        self.max_steps = MAX_STEPS
        self.stored_steps = 0
        self.stored_scripts: list[str] = []  # Those being followed, outermost first.
        self.nesting = Nesting()
        self.deadline = deadline or time.monotonic() + MAX_SECONDS

    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)

    def alarm(self) -> Alarm:
        """`with budget.alarm():` raises OutOfTime in whatever is still running at the deadline."""
        return Alarm(self.seconds_left())

    def for_stored(self, script: str) -> StoredAllowance:
        return StoredAllowance(self, script)

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self.max_steps:
            raise Unreadable(f"following it takes more than {MAX_STEPS:,} steps")
        self.check_time()

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            out_of_time()

    def spend_text(self, length: int) -> None:
        self.check_size(length)
        self.spend(length // CHARACTERS_PER_STEP)

    def check_size(self, length: int) -> None:
        if length > MAX_CHARACTERS:
            raise Unreadable(f"it is, or expands to, more than {MAX_CHARACTERS:,} characters")


class StoredAllowance:
    """Within it, steps are drawn from MAX_STORED_STEPS."""

    def __init__(self, budget: Budget, script: str) -> None:
        self.budget = budget
        self.script = script

    def __enter__(self) -> None:
        budget = self.budget
        self.steps_before = budget.steps
        if not budget.stored_scripts:
            budget.max_steps = budget.steps + MAX_STORED_STEPS - budget.stored_steps
        budget.stored_scripts.append(self.script)

    def __exit__(self, *_: object) -> None:
        budget = self.budget
        budget.stored_scripts.pop()
        if not budget.stored_scripts:
            budget.stored_steps += budget.steps - self.steps_before
            budget.steps, budget.max_steps = self.steps_before, MAX_STEPS
