"""Saving what a tool would destroy, and telling of what it did destroy."""

from unity_core.system import folders
from unity_safety.action import Actor


def name_of(actor: Actor) -> str:
    """A session, or one of its subagents. It runs one command at a time."""
    return "+".join(filter(None, [actor.session_id, actor.subagent])) or "unknown"


def note_path(name: str) -> str:
    """Of the note that its command is under way."""
    plain = "".join(char if char.isalnum() or char in "-+" else "_" for char in name[:200])
    return folders.state("checkpoints", "running", f"{plain}.json")
