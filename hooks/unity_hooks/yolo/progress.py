"""Telling whether a turn moved the work on, and whether it closed a milestone."""

from __future__ import annotations

import os
from binascii import crc32

from unity_core import git
from unity_core.ledger.model import Ledger


def standing(work_root: str, ledger: Ledger) -> dict[str, object]:
    """What the next turn's end is compared with."""
    return {
        "fingerprint": crc32(ascii((_tasks(ledger), _checkout(work_root))).encode()),
        "milestones": _open_milestones(ledger),
    }


def closed_milestones(ledger: Ledger, open_before: list[str]) -> list[str]:
    gone = set(open_before) - set(_open_milestones(ledger))
    # A milestone that was only reworded is gone too, but is not among the finished.
    finished = {task.text for task in (*ledger.tasks, *ledger.finalized) if not task.open} if gone else set()
    return [text for text in open_before if text in gone and text in finished]


def _open_milestones(ledger: Ledger) -> list[str]:
    return [task.text for task in ledger.tasks if task.is_milestone and task.open]


def _tasks(ledger: Ledger) -> object:
    archive = ledger.paths["finalized"]
    states = [(task.id, task.status, task.blocked) for task in ledger.tasks]
    return states, os.path.getsize(archive) if os.path.exists(archive) else 0


def _checkout(work_root: str) -> object:
    """The last commit, the index, and when each other file changed: a long step moves on without closing."""
    changed = git.run(work_root, "ls-files", "-z", "--modified", "--others", "--exclude-standard") or ""
    paths = [os.path.join(work_root, name) for name in changed.split("\0") if name]
    times = [(path, os.path.lexists(path) and os.lstat(path).st_mtime_ns) for path in paths]
    return git.run(work_root, "rev-parse", "HEAD"), git.run(work_root, "diff", "--cached", "--raw"), times
