"""What a command has done to a git repository so far."""

from unity_shell.effects import Work


class Repository:
    def __init__(self) -> None:
        self.branch: str | None = None  # Set once the command switches: "" for a detached HEAD, or UNKNOWN.
        self.added: list[Work] = []
        self.saved: list[Work] = []
        self.stashed: list[Work] = []
        self.stash_applied = False
        self.stash_popped = False  # Work from an older stash now exists only in the files.
