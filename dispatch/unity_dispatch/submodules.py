"""Submodules. A worktree keeps repositories of its own for them, which go when it does."""

import os

from unity_core import git

_MODE = "160000"


def paths(checkout: str) -> list[str]:
    entries = git.output(checkout, "ls-files", "--stage", "-z").split("\0")
    return [entry.partition("\t")[2] for entry in entries if entry.startswith(_MODE)]


def moved(checkout: str, old: str, new: str) -> list[str]:
    """Those that are added, or at another commit."""
    fields = git.output(checkout, "diff-tree", "-r", "-z", "--ignore-submodules=none", old, new).split("\0")[:-1]
    return [name for change, name in zip(fields[::2], fields[1::2], strict=True) if change.split()[1] == _MODE]


def with_own_commits(checkout: str) -> str | None:
    """One that has a commit or a stash which its remotes lack, even if it is no longer checked out."""
    modules = os.path.join(git.git_dir(checkout), "modules")
    for folder, inner, names in os.walk(modules):
        if "HEAD" in names and "objects" in inner:
            inner[:] = [name for name in inner if name == "modules"]
            # Tags came with the clone, and need not be on a branch.
            own = ("-1", "--exclude=refs/tags/*", "--all", "--not", "--remotes")
            if git.output(checkout, f"--git-dir={folder}", "--work-tree=.", "rev-list", *own):
                return os.path.relpath(folder, modules)
    return None
