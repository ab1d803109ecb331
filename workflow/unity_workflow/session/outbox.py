"""Changes that a command cannot make from inside the client's sandbox, and leaves for a hook.

There, a shell can write only below the folder that its session started in, and in one temporary folder. From a
subfolder or a worktree, that leaves out `.claude/`. Hooks run outside the sandbox.
"""

import os

from unity_core import files, journal
from unity_core.project import Project
from unity_core.session import Session, in_sandbox
from unity_core.system import locks

MAX_BYTES = 16 * 1024 * 1024


class Letter:
    def __init__(self, work_root: str, action: str, arguments: dict[str, object]) -> None:
        self.work_root = work_root
        self.action = action
        self.arguments = arguments


def is_needed(session: Session) -> bool:
    """Only a session whose hooks run in this project has anyone to deliver for it."""
    if not in_sandbox() or not os.path.exists(session.path("presence.json")):
        return False
    return not (os.access(session.folder, os.W_OK) and os.access(session.project.work_root, os.W_OK))


def locked(session: Session) -> locks.Lock:
    return _lock(_own_path(session))


def post(session: Session, action: str, arguments: dict[str, object]) -> None:
    """Call it while `locked`."""
    letter = {"work_root": session.project.work_root, "action": action, "arguments": arguments}
    journal.append_objects(_own_path(session), [letter])


def waiting(project: Project, session: Session | None) -> list[Letter]:
    """For a command: what earlier ones have posted."""
    letters = _read(_own_path(session)) if session and in_sandbox() else []
    return [letter for letter in letters if letter.work_root == project.work_root]


def collect(session_id: str) -> list[Letter]:
    """For a hook: take all that waits."""
    letters = []
    for path in filter(os.path.isfile, _paths_from_outside(session_id)):
        with _lock(path):
            letters += _read(path)
            files.remove(path)
    return letters


def _own_path(session: Session) -> str:
    return os.path.join(os.environ.get("TMPDIR") or "/tmp", _name(session.id))


def _paths_from_outside(session_id: str) -> list[str]:
    """The client makes the sandbox's TMPDIR in one of these. Windows has no sandbox."""
    if not hasattr(os, "getuid"):
        return []
    bases = dict.fromkeys(filter(None, (os.environ.get("CLAUDE_CODE_TMPDIR"), os.environ.get("TMPDIR"), "/tmp")))
    return [os.path.join(base, f"claude-{os.getuid()}", _name(session_id)) for base in bases]


def _name(session_id: str) -> str:
    return f"unity-outbox-{session_id}.jsonl"


def _lock(path: str) -> locks.Lock:
    lock = os.path.join(os.path.dirname(path), "unity-outbox.lock")
    if os.path.islink(lock):  # Opening it would create a file wherever the link leads.
        os.unlink(lock)
    return locks.exclusive(lock)


def _read(path: str) -> list[Letter]:
    entries = journal.read_objects(path, MAX_BYTES)
    return [
        Letter(str(entry.get("work_root")), str(entry.get("action")), entry["arguments"])
        for entry in entries
        if isinstance(entry.get("arguments"), dict)
    ]
