"""A pass is the user's leave for one stopped command to run, once."""

from __future__ import annotations

ID_LENGTH = 10


def id_of(command: str, cwd: str) -> str:
    """It comes from the command itself, so no change to the log can make it stand for another."""
    import hashlib

    return hashlib.sha256(f"{cwd}\0{command.strip()}".encode("utf-8", "replace")).hexdigest()[:ID_LENGTH]
