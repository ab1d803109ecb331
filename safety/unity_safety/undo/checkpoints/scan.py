"""Noticing change in a worktree without starting git."""

import os
import time
from collections.abc import Iterator
from itertools import islice

from unity_core import git
from unity_core.paths import is_within_any
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints import renewable
from unity_safety.undo.checkpoints.entries import COARSE_TICK_NS, TOO_FRESH, lasting_stamp

MAX_SCANNED = 2000
MAX_NEARBY = 300
IS_FOLDER = 1


def walk(folder: str, passed_over: set[str]) -> Iterator[os.DirEntry[str]]:
    """All below a folder that could be watched."""
    waiting = [folder]
    for parent in waiting:
        for child in _children(parent, passed_over):
            if child.is_dir(follow_symlinks=False):
                if renewable.is_never_watched(child.path, is_folder=True):
                    continue
                waiting.append(child.path)
            yield child


def _children(folder: str, passed_over: set[str]) -> Iterator[os.DirEntry[str]]:
    unwanted = renewable.SESSION_STATE if folder.endswith(f"{os.sep}.claude") else ()
    try:
        with os.scandir(folder) as children:
            for child in children:
                if child.name != ".git" and child.path not in passed_over and not child.name.startswith(unwanted):
                    yield child
    except OSError:
        return


def scan(folder: str, passed_over: set[str], since: int = 0) -> dict[str, int] | None:
    """The stamp of all in a folder, by relative name; None if that is too much. It runs before most commands.

    What changed at about the time `since`, or later, counts as too fresh.
    """
    found: dict[str, int] = {}
    now, start = time.time_ns(), len(os.path.join(folder, ""))
    long_ago = (since or now) - COARSE_TICK_NS
    for child in walk(folder, passed_over):
        if len(found) > MAX_SCANNED:
            return None
        if child.is_dir(follow_symlinks=False):
            found[child.path[start:]] = IS_FOLDER
        elif status := look(child.path):
            if status.st_ctime_ns < long_ago and status.st_mtime_ns < long_ago:
                stamp = stamp_of(status)
            elif since and since < status.st_ctime_ns <= now:
                stamp = TOO_FRESH
            else:
                stamp = lasting_stamp(status, now)
            found[child.path[start:]] = stamp
    return found


def nearby(folders: list[str], passed_over: set[str]) -> dict[str, list[str]]:
    """The names in as many of the folders as can be looked into before each command."""
    found, room = {}, MAX_NEARBY
    for folder in list(dict.fromkeys(folders))[:MAX_NEARBY]:
        names = [child.name for child in islice(_children(folder, passed_over), room + 1)]
        if len(names) <= room:
            found[folder] = names
            room -= len(names)
    return found


def has_changed(folder: str, names: list[str], since: int, known: set[str]) -> bool:
    """Whether anything directly in a folder has come, gone or changed, but for what is known."""
    gone = set(names)
    for child in _children(folder, known):
        gone.discard(child.name)
        status = look(child.path)
        if status and since < status.st_ctime_ns <= time.time_ns() and _is_news(child, known):
            return True
    return not all(is_within_any(os.path.join(folder, name), known) for name in gone)


def _is_news(child: os.DirEntry[str], known: set[str]) -> bool:
    if not child.is_dir(follow_symlinks=False):
        return not renewable.changes_too_often(child.path)
    # A known file that was written anew changes its folder too.
    is_explained = any(os.path.dirname(path) == child.path for path in known)
    return not is_explained and not renewable.is_never_watched(child.path, is_folder=True)


def head_stamp(folder: str) -> int:
    """Changes with each commit, reset or switch: those change what git holds, and may change no file."""
    checkout = git.checkout_root(folder)
    if not checkout:
        return 0
    private = git.git_dir(checkout)
    logs = (os.path.join(private, "logs", "HEAD"), os.path.join(private, "reftable", "tables.list"))
    return hash(tuple(stamp_of(look(path)) for path in logs))
