"""A dispatch's place in git. Unity makes the worktree, since the client's own starts from origin and stays locked."""

from __future__ import annotations

import filecmp
import itertools
import os
import shlex
import shutil

from unity_core import files, git
from unity_core.errors import UnityError
from unity_core.system import locks
from unity_dispatch import byproducts, records
from unity_dispatch.parts import Merged, Worktree
from unity_dispatch.review import index, work

# Many dispatches may start at once.
LOCK_SECONDS = 120


def home(main: str) -> str:
    """The folder that holds a repository's worktrees, which git is made to ignore."""
    parent = os.path.join(main, ".claude", "worktrees")
    ignore = os.path.join(parent, ".gitignore")
    if not os.path.exists(ignore) and git.run(main, "check-ignore", ignore) is None:
        files.write_atomic(ignore, "*\n")
    return os.path.realpath(parent)


def lock() -> locks.Lock:
    """git can trip over a worktree that another git is half-way through adding."""
    records.make_folder(records.store())
    return locks.exclusive(os.path.join(records.store(), "worktrees.lock"), LOCK_SECONDS)


def add(checkout: str, path: str, commit: str, *options: str) -> None:
    """Add an empty worktree, which takes no time. Hold `lock`."""
    git.output(checkout, "worktree", "add", "--quiet", "--no-checkout", *options, path, commit)


def _write_files(path: str) -> None:
    """If an earlier try was cut short, somebody may have worked there since, so nothing is overwritten."""
    if not os.path.isfile(marker := os.path.join(path, ".git")):  # git would find the user's checkout instead.
        raise UnityError(f"{path} is no longer a worktree.")
    present = (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
    if any(file != marker for file in present):
        git.output(path, "reset", "--quiet")
        git.call(path, "checkout-index", "--all", "--quiet", "--index")
    else:
        git.output(path, "-c", "checkout.workers=0", "reset", "--quiet", "--hard", "--no-recurse-submodules")


def fill(checkout: str, path: str) -> None:
    """The slow rest of `git worktree add`, for a worktree that was made from `checkout`."""
    _write_files(path)
    hook = os.path.join(checkout, git.output(checkout, "rev-parse", "--git-path", "hooks/post-checkout").rstrip("\n"))
    if os.path.isfile(hook) and os.access(hook, os.X_OK):
        head = git.output(path, "rev-parse", "HEAD").strip()
        # As an alias, it gets the shell and the PATH that git gives a hook. The zeros say that all is new.
        run_hook = f"alias.post-checkout=!unset {' '.join(git.REPOSITORY_VARIABLES)}; {shlex.quote(hook)}"
        if (done := git.call(path, "-c", run_hook, "post-checkout", "0" * len(head), head, "1")).returncode:
            raise UnityError(f"The hook {hook} failed in {path}: {os.fsdecode(done.stderr).strip()}")
    _copy_included(checkout, path)


def create(folder: str, name: str) -> Worktree:
    """A new worktree at the HEAD of `folder`. It is empty until `fill` has run."""
    checkout = git.checkout_root(folder)
    if not checkout or not work.commit_at(checkout, "HEAD"):
        raise UnityError(f"--worktree needs a git repository with a commit, and {folder} is not in one.")
    parent = home(main := git.main_checkout(checkout))
    with lock():
        branches = git.output(checkout, "for-each-ref", "--format=%(refname)", "refs/heads/worktree-*").split()
        for number in itertools.count(1):
            free = name if number == 1 else f"{name}-{number}"
            path, branch = os.path.join(parent, free), f"worktree-{free}"
            if f"refs/heads/{branch}" not in branches and not os.path.lexists(path):
                break
        add(checkout, path, "HEAD", "--no-track", "-b", branch)
    return Worktree(path=path, branch=branch, origin=checkout, main=main, needs_files=True)


def counterpart(made: Worktree, folder: str) -> str:
    """The place in the worktree that corresponds to a folder of its origin."""
    return os.path.normpath(os.path.join(made["path"], os.path.relpath(folder, made["origin"])))


def _copy_included(checkout: str, path: str) -> None:
    """The client copies the ignored files that `.worktreeinclude` names, such as `.env`, into its own worktrees."""
    if not os.path.isfile(os.path.join(checkout, ".worktreeinclude")):
        return
    named = git.output(checkout, "ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude")
    for name in (git.run(checkout, "check-ignore", "-z", "--stdin", stdin=named) or "").split("\0"):
        source, target = os.path.join(checkout, name), os.path.join(path, name)
        if os.path.isfile(source) and not os.path.lexists(target):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy2(source, target)


def _is_copy(path: str, original: str) -> bool:
    if os.path.isdir(path) and not os.path.islink(path):
        return all(_is_copy(os.path.join(path, name), os.path.join(original, name)) for name in os.listdir(path))
    return os.path.isfile(path) and os.path.isfile(original) and filecmp.cmp(path, original, shallow=False)


def _disposable(made: Worktree, origin: str) -> list[str]:
    """The untracked paths that may go with the worktree. Raises UnityError if it holds anything else."""
    path, from_setup = made["path"], byproducts.Leftovers(made, made.get("from_setup", {}))

    def holds(what: str) -> UnityError:
        return UnityError(f"Its worktree {path} holds {what}.", fix="Commit, move or delete that, then clean again.")

    with index.complete(path, from_setup.has) as env:
        options = ("--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching", "--ignore-submodules=none")
        status = git.output(path, "status", *options, env=env)
    untracked = []
    for entry in status.split("\0")[:-1]:
        code, name = entry[:2], entry[3:].rstrip("/")
        is_byproduct = byproducts.is_cache(name, ignored=code == "!!") or from_setup.has(name)
        if code == "??" and is_byproduct:
            untracked.append(name)
        elif code != "!!":
            raise holds(f"uncommitted work ({name})")
        elif not is_byproduct and not _is_copy(f"{path}/{name}", f"{origin}/{name}"):
            raise holds(f"a file that git ignores ({name})")
    if not _branches_with(path, "HEAD"):
        raise holds("commits that are on no branch")
    return untracked


def _branches_with(folder: str, commit: str) -> list[str]:
    places = ("refs/heads", "refs/remotes", "refs/tags")
    return (git.run(folder, "for-each-ref", "--format=%(refname)", f"--contains={commit}", *places) or "").split()


def _has_landed(origin: str, branch: str, merged: Merged | None) -> bool:
    """git does not know that a branch was squashed, or merged into another than the current one."""
    ref = f"refs/heads/{branch}"
    if not merged or work.commit_at(origin, ref) != merged["head"]:
        return False
    return any(other != ref for other in _branches_with(origin, merged["commit"]))


def remove(made: Worktree, merged: Merged | None = None) -> str | None:
    """Remove the worktree unless it holds work. Gives the branch if that stays, having commits that are not merged."""
    path, branch = made["path"], made["branch"]
    # The origin may itself have been a worktree.
    origin = made["origin"] if os.path.isdir(made["origin"]) else made["main"]
    if os.path.isdir(path):
        if not os.path.exists(os.path.join(path, ".git")):
            raise UnityError(f"{path} is no longer a worktree.", fix="Move or delete it, then clean again.")
        if made.get("needs_files"):  # Only in a whole worktree can git tell what is work.
            _write_files(path)
        for name in _disposable(made, origin):
            if not os.path.isdir(one := os.path.join(path, name)) or os.path.islink(one):
                files.remove(one)
        git.output(path, "worktree", "remove", path)
    else:
        git.run(origin, "worktree", "remove", path)
    git.run(origin, "branch", "-D" if _has_landed(origin, branch, merged) else "-d", branch)
    return branch if work.commit_at(origin, f"refs/heads/{branch}") else None
