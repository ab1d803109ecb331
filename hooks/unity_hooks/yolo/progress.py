"""Telling whether a turn moved the work on, and whether it closed a milestone."""

from __future__ import annotations

import os
from binascii import crc32

from unity_core import git
from unity_core.ledger.identity import checksum
from unity_core.ledger.model import Ledger
from unity_core.session.yolo import Run


def take_stock(run: Run, ledger: Ledger) -> None:
    """Note what the next turn's end is compared with, and count this turn as idle if it changed nothing."""
    tasks = [(task.id, task.status, task.blocked) for task in ledger.tasks]
    state = (tasks, len(ledger.archive_text), _checkout(run.session.project.work_root))
    fingerprint = crc32(ascii(state).encode())
    run.idle_turns = run.idle_turns + 1 if fingerprint == run.fingerprint else 0
    run.fingerprint = fingerprint
    run.milestones = _open_milestones(ledger)


def closed_milestones(ledger: Ledger, open_before: list[str]) -> list[str]:
    """The words of each."""
    gone = set(open_before) - set(_open_milestones(ledger))
    if not gone:
        return []
    # A milestone that was only reworded is gone too, but is not among the finished.
    return [task.text for task in (*ledger.tasks, *ledger.finalized) if not task.open and checksum(task.text) in gone]


def _open_milestones(ledger: Ledger) -> list[str]:
    return [checksum(task.text) for task in ledger.tasks if task.is_milestone and task.open]


def _checkout(work_root: str) -> object:
    """The last commit, the index, and when each other file changed: a long step moves on without closing."""
    changed = git.run(work_root, "ls-files", "-z", "--modified", "--others", "--exclude-standard") or ""
    paths = [os.path.join(work_root, name) for name in changed.split("\0") if name]
    times = [(path, os.path.lexists(path) and os.lstat(path).st_mtime_ns) for path in paths]
    return git.run(work_root, "rev-parse", "HEAD"), git.run(work_root, "diff", "--cached", "--raw"), times
