"""How much the guard will read and follow before it gives up and asks."""

import signal
import time

MAX_CHARACTERS = 4_000_000
MAX_NESTING = 64
MAX_STEPS = 200_000
MAX_VARIABLES = 2_000
MAX_SECONDS = 20
# How many folders a PowerShell or cmd script may be in at once, after changes of folder that may fail.
MAX_FOLDERS = 8
# Expanding this much text costs about as much as following one command.
CHARACTERS_PER_STEP = 200


class Unreadable(Exception):
    """The command has a syntax error or passes a limit. The message completes "Cannot check this command: "."""


def out_of_time(*_: object) -> None:
    raise Unreadable(f"following it takes more than {MAX_SECONDS} seconds")


def set_alarm(seconds: int) -> None:
    """Interrupt even a stalled disk or a slow pattern; 0 cancels. On Windows the budget's own clock has to do."""
    if hasattr(signal, "alarm"):
        signal.signal(signal.SIGALRM, out_of_time)
        signal.alarm(seconds)


class Nesting:
    """`with nesting:` counts one level."""

    def __init__(self) -> None:
        self.depth = 0

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(f"it nests more than {MAX_NESTING} levels deep")

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


class Budget:
    def __init__(self) -> None:
        self.steps = 0
        self.nesting = Nesting()
        self.deadline = time.monotonic() + MAX_SECONDS

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise Unreadable(f"following it takes more than {MAX_STEPS:,} steps")
        if time.monotonic() > self.deadline:
            out_of_time()

    def spend_text(self, length: int) -> None:
        if length > MAX_CHARACTERS:
            raise Unreadable(f"it is, or expands to, more than {MAX_CHARACTERS:,} characters")
        self.spend(length // CHARACTERS_PER_STEP)
