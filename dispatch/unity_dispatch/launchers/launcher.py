"""What a launcher is given, and what it must do."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Launch:
    name: str
    run: str  # Unique, and safe in a file's name.
    command: list[str]  # The runner. It writes its own log.
    folder: str
    environment: dict[str, str]
    options: list[str]  # The user's own, from `--launcher-options`.


class Launcher(Protocol):
    # Whether a job may wait, and then run on another machine that shares this home.
    # If not, `start` waits for the client, and only the machine that launched a job is asked about it.
    queues: bool

    def check(self, options: list[str]) -> None:
        """Raise UnityError if a launch with these options cannot work here."""

    def launch(self, launch: Launch) -> str:
        """Start the command so that it outlives this process, and give the job's id."""

    def alive(self, jobs: list[str]) -> dict[str, str]:
        """The jobs that may not have ended, each with the reason that it waits, or with ""."""

    def cancel(self, job: str) -> None:
        """Send the job SIGTERM, or take it out of the queue."""
