"""Removing a dispatch's worktree, once it is certain that it holds nobody's work."""

import filecmp
import os

from unity_core import git, worktree
from unity_core.errors import UnityError
from unity_core.worktree import IGNORED, UNTRACKED
from unity_dispatch import byproducts, submodules
from unity_dispatch.parts import Merged, Worktree
from unity_dispatch.review import index, work


def _is_copy(path: str, original: str) -> bool:
    if os.path.isdir(path) and not os.path.islink(path):
        return all(_is_copy(os.path.join(path, name), os.path.join(original, name)) for name in os.listdir(path))
    return os.path.isfile(path) and os.path.isfile(original) and filecmp.cmp(path, original, shallow=False)


def _work_in(checkout: str, made: Worktree, origin: str) -> str | None:
    """The first thing in the worktree, or in this submodule of it, that would be lost with it."""
    from_setup = byproducts.Leftovers(made, made.get("from_setup", {}))

    def from_top(name: str) -> str:
        return os.path.relpath(os.path.join(checkout, name), made["path"])

    with index.complete(checkout, lambda name: from_setup.has(from_top(name))) as env:
        status = worktree.status(checkout, untracked="all", ignored=True, ignore_submodules="dirty", env=env)
    for change in status.changes:
        code, name = change.code, from_top(change.name)
        if not change.is_tracked and byproducts.is_cache(made["path"], name, ignored=code == IGNORED):
            continue
        if code in (UNTRACKED, IGNORED, " M") and from_setup.has(name):
            continue
        if code == " D" and made.get("needs_files"):  # It was never written.
            continue
        if code != IGNORED:
            return f"uncommitted work ({name})"
        if not _is_copy(os.path.join(made["path"], name), os.path.join(origin, name)):
            return f"a file that git ignores ({name})"
    for name in submodules.paths(checkout):
        folder = os.path.join(checkout, name)
        if os.path.isdir(os.path.join(folder, ".git")):
            return f"a repository of its own ({from_top(name)})"
        if os.path.isfile(os.path.join(folder, ".git")):
            if found := _work_in(folder, made, origin):
                return found
        elif os.path.isdir(folder) and os.listdir(folder):  # git does not look into one that was never filled.
            return f"uncommitted work ({from_top(name)})"
    return None


def _check_holds_no_work(made: Worktree, origin: str) -> None:
    path = made["path"]
    found = _work_in(path, made, origin)
    if not found and not _branches_with(path, "HEAD"):
        found = "commits that are on no branch"
    if found:
        raise UnityError(f"Its worktree {path} holds {found}.", fix="Commit, move or delete that, then clean again.")
    if name := submodules.with_own_commits(path):
        raise UnityError(
            f"Its worktree {path} holds the only copy of commits to the submodule {name}.",
            fix="Push them, then clean again.",
        )


def _branches_with(folder: str, commit: str) -> list[str]:
    places = ("refs/heads", "refs/remotes", "refs/tags")
    return (git.run(folder, "for-each-ref", "--format=%(refname)", f"--contains={commit}", *places) or "").split()


def _has_landed(origin: str, branch: str, merged: Merged | None) -> bool:
    """git does not know that a branch was squashed, or merged into another than the current one."""
    ref = f"refs/heads/{branch}"
    if not merged or work.commit_at(origin, ref) != merged["head"]:
        return False
    return any(other != ref for other in _branches_with(origin, merged["commit"]))


def remove_worktree(made: Worktree, merged: Merged | None = None) -> str | None:
    """Remove the worktree unless it holds work. Gives the branch if that stays, having commits that are not merged."""
    path, branch = made["path"], made["branch"]
    # The origin may itself have been a worktree.
    origin = made["origin"] if os.path.isdir(made["origin"]) else made["main"]
    if os.path.isdir(path):
        if not os.path.exists(os.path.join(path, ".git")):
            raise UnityError(f"{path} is no longer a worktree.", fix="Move or delete it, then clean again.")
        if made.get("needs_files"):  # Its index may be empty, and then all that is there would look like work.
            git.output(path, "reset", "--quiet")
        _check_holds_no_work(made, origin)
        # git's own check knows nothing of byproducts, and refuses any submodule. A locked worktree still stays.
        git.output(path, "worktree", "remove", "--force", path)
    else:
        git.run(origin, "worktree", "remove", path)
    is_unused = "start" in made and work.commit_at(origin, f"refs/heads/{branch}") == made["start"]
    is_spare = is_unused and len(_branches_with(origin, made["start"])) > 1
    git.run(origin, "branch", "-D" if is_spare or _has_landed(origin, branch, merged) else "-d", branch)
    return branch if work.commit_at(origin, f"refs/heads/{branch}") else None
