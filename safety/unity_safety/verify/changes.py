"""What a project's files hold at one moment, and which of them have changed since."""

from __future__ import annotations

import os
from dataclasses import dataclass

from unity_core import git, worktree
from unity_core.paths import is_within
from unity_safety.config import SafetyConfig
from unity_safety.laws.own_paths import own_files


@dataclass
class Snapshot:
    commit: str  # Empty outside git, and before the first one.
    digests: dict[str, str]  # Of each file that is not as the commit has it, by its path from the project's root.

    @classmethod
    def of(cls, root: str, config: SafetyConfig) -> Snapshot:
        checkout = git.checkout_root(root)
        if checkout and git.run(root, "check-ignore", ".") is None:
            status = worktree.status(checkout, [f":(literal){root}"], untracked="all")
            commit, paths = status.commit, [change.path for change in status.changes]
        else:
            commit, paths = "", [path for path in own_files(root) if not is_within(path, os.path.join(root, ".claude"))]
        names = [os.path.relpath(path, root).replace(os.sep, "/") for path in paths]
        return cls(commit, {name: _digest(root, name) for name in names if not config.is_bookkeeping(name)})

    def changed_since(self, earlier: Snapshot, root: str, config: SafetyConfig) -> list[str]:
        """Committing a file does not change it. This one must have been taken just now."""
        names = {*self.digests, *earlier.digests}
        if self.commit != earlier.commit:
            names.update(name for name in _between(root, earlier.commit, self.commit) if name)
        now = {name: self.digests.get(name) or _digest(root, name) for name in names if not config.is_bookkeeping(name)}
        return sorted(name for name, digest in now.items() if digest != earlier.digests.get(name))


def _between(root: str, old: str, new: str) -> list[str]:
    listed = git.run(root, "diff", "-z", "--name-only", "--no-renames", "--relative", old, new) if old and new else None
    if listed is None:
        listed = git.run(root, "ls-files", "-z") or ""
    return listed.split("\0")


def _digest(root: str, name: str) -> str:
    path = os.path.join(root, name)
    is_submodule = os.path.isdir(path) and not os.path.islink(path)
    facts = worktree.last_change_within(path) if is_submodule else os.access(path, os.X_OK)
    return worktree.fingerprint([path], facts)[:16]
