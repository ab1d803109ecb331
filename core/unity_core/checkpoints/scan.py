"""Noticing change in a small worktree without starting git."""

from __future__ import annotations

import os
import time

from unity_core import git
from unity_core.checkpoints import renewable
from unity_core.checkpoints.entries import TOO_FRESH, lasting_stamp, look, stamp_of

MAX_SCANNED = 2000
IS_FOLDER = 1


def scan(folder: str, passed_over: set[str], since: int = 0) -> dict[str, int] | None:
    """The stamp of all in a folder, by relative name; None if that is too much. It runs before most commands.

    What changed at about the time `since`, or later, counts as too fresh.
    """
    found: dict[str, int] = {}
    now, waiting, start = time.time_ns(), [folder], len(os.path.join(folder, ""))
    while waiting:
        try:
            with os.scandir(waiting.pop()) as children:
                for child in children:
                    path = child.path
                    if len(found) > MAX_SCANNED:
                        return None
                    if child.name == ".git" or path in passed_over:
                        continue
                    if child.is_dir(follow_symlinks=False):
                        if not renewable.is_never_watched(path, is_folder=True):
                            found[path[start:]] = IS_FOLDER
                            waiting.append(path)
                    elif (status := look(path)) and not renewable.is_never_watched(path, is_folder=False):
                        is_late = since and since < status.st_ctime_ns <= now
                        found[path[start:]] = TOO_FRESH if is_late else lasting_stamp(status, now)
        except OSError:
            continue
    return found


def head_stamp(folder: str) -> int:
    """Changes with each commit, reset or switch: those change what git holds, and may change no file."""
    checkout = git.checkout_root(folder)
    if not checkout:
        return 0
    private = git.git_dir(checkout)
    logs = (os.path.join(private, "logs", "HEAD"), os.path.join(private, "reftable", "tables.list"))
    return hash(tuple(stamp_of(look(path)) for path in logs))
