"""Saving what a tool would destroy, and telling of what it did destroy."""

from unity_core.clients import CLAUDE_CODE
from unity_core.system import folders
from unity_safety.action import Actor


def name_of(actor: Actor) -> str:
    """A session, or one of its subagents. It runs one command at a time."""
    return "+".join(filter(None, [actor.session_id, actor.subagent])) or "unknown"


def name_of_call(actor: Actor, call_id: str) -> str:
    """Other clients run several calls at once, and a hook follows each."""
    return name_of(actor) if actor.client is CLAUDE_CODE else f"{name_of(actor)}+{call_id}"


def note_path(name: str) -> str:
    """Of the note that its command is under way."""
    plain = "".join(char if char.isalnum() or char in "-+" else "_" for char in name[:200])
    return folders.state("checkpoints", "running", f"{plain}.json")
