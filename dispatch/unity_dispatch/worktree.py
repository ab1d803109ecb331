"""A dispatch's place in git. Unity makes the worktree, since the client's own starts from origin and stays locked."""

from __future__ import annotations

import filecmp
import itertools
import os
import shutil
import subprocess

from unity_core import files, git
from unity_core.errors import UnityError

# Ignored by git and made again by a tool. Any other ignored file may be somebody's work.
_REBUILT = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".venv", "node_modules", ".DS_Store"}


def _git(folder: str, *args: str) -> str:
    done = subprocess.run(
        ["git", "-C", folder, *args], stdin=subprocess.DEVNULL, capture_output=True, env=git.environment()
    )
    if done.returncode:
        raise UnityError(f"git {args[0]} failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)


def create(folder: str, name: str) -> tuple[dict[str, str], str]:
    """A new worktree at the HEAD of `folder`, and the place in it that corresponds to `folder`."""
    checkout = git.checkout_root(folder)
    if not checkout or git.run(checkout, "rev-parse", "--verify", "HEAD") is None:
        raise UnityError(f"--worktree needs a git repository with a commit, and {folder} is not in one.")
    parent = os.path.join(main := git.main_checkout(checkout), ".claude", "worktrees")
    ignore = os.path.join(parent, ".gitignore")
    if not os.path.exists(ignore) and git.run(main, "check-ignore", ignore) is None:
        files.write_atomic(ignore, "*\n")
    branches = _git(checkout, "for-each-ref", "--format=%(refname)", "refs/heads/worktree-*").split()
    free = next(
        candidate
        for candidate in itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
        if f"refs/heads/worktree-{candidate}" not in branches and not os.path.lexists(os.path.join(parent, candidate))
    )
    path, branch = os.path.realpath(os.path.join(parent, free)), f"worktree-{free}"
    _git(checkout, "worktree", "add", "--quiet", "--no-track", "-b", branch, path, "HEAD")
    _copy_included(checkout, path)
    os.makedirs(cwd := os.path.normpath(os.path.join(path, os.path.relpath(folder, checkout))), exist_ok=True)
    return {"path": path, "branch": branch, "origin": checkout, "main": main}, cwd


def _copy_included(checkout: str, path: str) -> None:
    """The client copies the ignored files that `.worktreeinclude` names, such as `.env`, into its own worktrees."""
    if not os.path.isfile(os.path.join(checkout, ".worktreeinclude")):
        return
    named = _git(checkout, "ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude")
    for name in (git.run(checkout, "check-ignore", "-z", "--stdin", stdin=named) or "").split("\0"):
        if os.path.isfile(source := os.path.join(checkout, name)):
            os.makedirs(os.path.dirname(target := os.path.join(path, name)), exist_ok=True)
            shutil.copy2(source, target)


def _is_copy(path: str, original: str) -> bool:
    if os.path.isdir(path) and not os.path.islink(path):
        return all(_is_copy(os.path.join(path, name), os.path.join(original, name)) for name in os.listdir(path))
    return os.path.isfile(path) and os.path.isfile(original) and filecmp.cmp(path, original, shallow=False)


def _unsaved_work(path: str, origin: str) -> str | None:
    status = _git(path, "status", "--porcelain", "-z", "--no-renames", "-unormal", "--ignored=matching")
    for entry in filter(None, status.split("\0")):
        name = entry[3:].rstrip("/")
        if not entry.startswith("!!"):
            return f"uncommitted work ({name})"
        if os.path.basename(name) not in _REBUILT and not _is_copy(f"{path}/{name}", f"{origin}/{name}"):
            return f"a file that git ignores ({name})"
    if not _git(path, "for-each-ref", "--count=1", "--contains=HEAD", "refs/heads", "refs/remotes", "refs/tags"):
        return "commits that are on no branch"
    return None


def remove(worktree: dict[str, str]) -> str | None:
    """Remove the worktree unless it holds work. Gives the branch if that stays, having commits that are not merged."""
    path, branch = worktree["path"], worktree["branch"]
    # The origin may itself have been a worktree.
    origin = worktree["origin"] if os.path.isdir(worktree["origin"]) else worktree["main"]
    if os.path.isdir(path):
        if work := _unsaved_work(path, origin):
            raise UnityError(f"Its worktree {path} holds {work}.", fix="Commit, move or delete that, then clean again.")
        _git(path, "worktree", "remove", path)
    else:
        git.run(origin, "worktree", "remove", path)
    git.run(origin, "branch", "--delete", branch)
    return branch if git.run(origin, "rev-parse", "--verify", f"refs/heads/{branch}") else None


def push_remote(folder: str) -> str | None:
    """Where git would push the current branch."""
    remotes = (git.run(folder, "remote") or "").split()
    branch = git.branch(folder)
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    chosen = [(git.run(folder, "config", key) or "").strip() for key in keys]
    return next((name for name in (*chosen, "origin") if name in remotes), remotes[0] if len(remotes) == 1 else None)
