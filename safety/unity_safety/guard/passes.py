"""A pass is the user's leave for one stopped command to run, once."""

import hashlib
import json
import os
import time
from datetime import datetime

from unity_core import files
from unity_core.claude import transcripts
from unity_core.project import PASSES, Project
from unity_safety.action import OTHER, Action

ID_LENGTH = 10
LIFE_SECONDS = 3600
# How far the transcript's time for a typed command may be from the time at which it ran.
TYPING_SECONDS = 60
# The client writes its transcript in batches, so a quick answer can come before the typed command is in it.
WRITING_SECONDS = 2


def subject_of(action: Action) -> str:
    """The command that a pass is for, or what another tool is given."""
    commands = "\n".join(str(text) for text in (action.command, action.sql) if text)
    return action.whole_call or commands or action.arguments


def id_of(action: Action) -> str:
    """It comes from the command itself and its folder, so no change to the log can make it stand for another."""
    # The shell tools stand in for one another, but two MCP tools may reach different machines.
    tool = action.tool if action.kind == OTHER or action.whole_call else ""
    text = f"{action.actor.cwd}\0{tool}\0{subject_of(action).strip()}"
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:ID_LENGTH]


def grant(project: Project, pass_id: str, *, in_client: bool) -> None:
    content = {"version": 1, "time": time.time(), "in_client": in_client}
    files.write_atomic(project.path(PASSES, f"{pass_id}.json"), json.dumps(content), mode=0o600)


def take(action: Action) -> bool:
    """Whether the user let this command through. Of two sessions that try at once, one gets the pass."""
    folder, pass_id = action.project.path(PASSES), id_of(action)
    path = os.path.join(folder, f"{pass_id}.json")
    content = files.read_state(path)
    granted = content.get("time")
    valid = (
        isinstance(granted, float)
        and abs(time.time() - granted) < LIFE_SECONDS
        and (content.get("in_client") is False or _user_typed(pass_id, granted, action.actor.transcript))
    )
    if action.rehearsal:
        return valid
    try:
        if valid:
            os.unlink(path)
    except OSError:
        return False
    _tidy(folder)
    return valid


def _user_typed(pass_id: str, granted: float, transcript: str) -> bool:
    """In the client, the user's `!` commands and the model's have one environment. Only the transcript tells which."""
    while not _is_in_transcript(pass_id, granted, transcript):
        if abs(time.time() - granted) > WRITING_SECONDS:
            return False
        time.sleep(0.1)
    return True


def _is_in_transcript(pass_id: str, granted: float, transcript: str) -> bool:
    for typed in transcripts.typed_commands(transcript, pass_id):
        is_grant = "guard allow" in " ".join(typed.text.split())
        if is_grant and abs(datetime.fromisoformat(typed.time).timestamp() - granted) < TYPING_SECONDS:
            return True
    return False


def _tidy(folder: str) -> None:
    """With no folder, a hook looks no further."""
    try:
        for entry in list(os.scandir(folder)):
            if time.time() - entry.stat().st_mtime > LIFE_SECONDS:
                os.unlink(entry.path)
        if time.time() - os.stat(folder).st_mtime > TYPING_SECONDS:  # Else a pass may be on its way into it.
            os.rmdir(folder)
    except OSError:
        pass
