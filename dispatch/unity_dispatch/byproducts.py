"""The files in a worktree that are nobody's work: tools' caches, and what the set-up command or the check left."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress

from unity_core import git
from unity_dispatch.parts import Worktree

# Made again by a tool. Any other ignored file may be somebody's work.
CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".venv", "node_modules", ".DS_Store"}


def is_cache(name: str) -> bool:
    return not CACHES.isdisjoint(name.split("/"))


def _changed_at(path: str) -> int:
    """When anything at or below the path last changed. Unlike mtime, no program can set this back."""
    latest = 0
    below = (os.path.join(folder, name) for folder, folders, names in os.walk(path) for name in (*folders, *names))
    for one in (path,) if os.path.islink(path) else (path, *below):
        with suppress(FileNotFoundError):
            latest = max(latest, os.lstat(one).st_ctime_ns)
    return latest


def unchanged(made: Worktree, left: Mapping[str, int]) -> set[str]:
    return {name for name, time in left.items() if _changed_at(os.path.join(made["path"], name)) == time}


def names(made: Worktree) -> set[str]:
    """What the set-up command and the check left, and nobody has touched since."""
    return unchanged(made, made.get("from_setup", {})) | unchanged(made, made.get("from_check", {}))


def _untracked(made: Worktree) -> set[str]:
    status = git.output(made["path"], "status", "--porcelain", "-z", "--no-renames", "-unormal", "--ignored=matching")
    found = {entry[3:].rstrip("/") for entry in status.split("\0") if entry.startswith(("??", "!!"))}
    return {name for name in found if not is_cache(name)}


def others(made: Worktree) -> set[str]:
    """The untracked paths that are no byproducts. Take this before running a command."""
    return _untracked(made) - names(made)


def since(before: set[str], made: Worktree) -> dict[str, int]:
    """What a command left. A path that holds, or lies in, one that was there before is not counted."""
    above = {name[:index] for name in before for index, character in enumerate(name) if character == "/"}
    new = [name for name in _untracked(made) - above if not lies_in(name, before)]
    return {name: _changed_at(os.path.join(made["path"], name)) for name in new}


def lies_in(name: str, paths: set[str]) -> bool:
    while name and name not in paths:
        name = os.path.dirname(name)
    return bool(name)
