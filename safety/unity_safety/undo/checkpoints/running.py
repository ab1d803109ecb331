"""A command that is under way. No hook follows a shell command, so the next one finds this note and looks back."""

from __future__ import annotations

import json
import os
import time

from unity_core import files
from unity_core.system import platforms
from unity_safety.undo import note_path

HOUR = 3600
LONGEST = 6 * HOUR
# How long a command that went on in the background is blamed for files that vanish.
LINGERS = HOUR / 6
CLOCK_SLACK = 0.5


class Running:
    def __init__(self, actor: str, root: str = "", folder: str = "", session: str = "", command: str = "") -> None:
        self.actor = actor
        self.root = root
        self.folder = folder
        self.session = session
        self.command = command
        self.agent = ""  # Its client's name.
        self.call = os.urandom(8).hex()
        self.time = time.time()
        self.client = os.environ.get("CLAUDE_PID", "")  # Its client's process.
        self.machine = platforms.machine()
        self.watched = False  # It may change more than was saved for it.
        self.entered: list[str] = []  # Other checkouts, in which it may do so too.
        self.runs_only_git = False  # And whatever hooks that has.
        self.transcript, self.transcript_size, self.call_id = "", 0, ""  # Where its result will stand.
        self.in_background = False
        self.lingering = 0.0  # Since when it has gone on without its session waiting for it.
        self.last_id = 0  # Its checkpoint comes after this one.
        self.rewrites_history = False  # As by a rebase, which is meant, and which git's reflog takes back.

    @property
    def watched_folders(self) -> list[str]:
        return [self.folder, *self.entered] if self.watched else []

    @classmethod
    def read(cls, path: str) -> Running | None:
        stored = files.read_state(path)
        if not stored:
            return None
        running = cls("")
        vars(running).update(stored)
        return running

    def write(self) -> None:
        path = note_path(self.actor)
        files.make_folders(os.path.dirname(path), 0o700)
        files.write_atomic(path, json.dumps(vars(self)), mode=0o600)

    def ended_at(self) -> float:
        """A file that changed later is somebody else's work. Infinite unless the transcript says."""
        from unity_core.claude.transcripts import time_of_result

        ended = None if self.in_background else time_of_result(self.transcript, self.call_id, self.transcript_size)
        return ended + CLOCK_SLACK if ended else float("inf")

    def end(self) -> None:
        files.remove(note_path(self.actor))

    def linger(self) -> None:
        self.actor, self.lingering = f"background+{self.call}", time.time()
        self.write()

    @property
    def is_abandoned(self) -> bool:
        """Whether no hook of its own will come to look back."""
        if time.time() > (self.lingering + LINGERS if self.lingering else self.time + LONGEST):
            return True
        return (
            self.client.isdecimal()
            and self.machine == platforms.machine()
            and not platforms.is_running(int(self.client))
        )


def all_running() -> list[Running]:
    """In every project, the newest first."""
    folder = os.path.dirname(note_path(""))
    found = (Running.read(os.path.join(folder, name)) for name in files.names_in(folder) if name.endswith(".json"))
    return sorted(filter(None, found), key=lambda running: -running.time)
