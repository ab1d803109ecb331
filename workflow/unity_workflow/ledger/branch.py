"""What the ledger may do on this branch and still merge in plain git, as on a forge."""

import os
import re
import time
from functools import cached_property
from itertools import count

from unity_core import git
from unity_safety.branches import is_protected
from unity_workflow.config import load_config
from unity_workflow.ledger import FINALIZED, is_branch_archive
from unity_workflow.ledger.store import Store

MAX_LABEL = 40


class Branch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = store.location.folder
        self._name = git.branch(self._folder)
        self.is_in_git = bool(git.checkout_root(self._folder))

    @cached_property
    def is_main(self) -> bool:
        """Whether FINALIZED.md is written here. Two branches that both add to its end would conflict."""
        config = load_config(self._store.project)
        if not self.is_in_git or is_protected(self._name, config):
            return True
        if self._git("check-ignore", "--", os.path.basename(self._store.path(FINALIZED))):
            return True
        # Where no branch has a protected name, the main one is the remote's default, or the only one.
        local = (self._git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads") or "").split()
        remote = (self._git("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes") or "").split()
        if any(is_protected(name, config) for name in (*local, *remote)):
            return False
        defaults = self._git("for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD") or ""
        return self._name in defaults.split() or (not remote and set(local) <= {self._name})

    def archive(self) -> str:
        """The file that takes new entries. One that has left the branch may be gone elsewhere, so it gets no more."""
        if self.is_main:
            return FINALIZED
        label = "-".join(re.findall("[a-z0-9]+", (self._name or "detached").lower()))[:MAX_LABEL] or "branch"
        own = [name for name in self._store.branch_archives() if name.split("-", 3)[3] == f"{label}.md"]
        if own and self.has_alone(own[-1]):
            return own[-1]
        stamps = (time.strftime("%Y%m%d-%H%M%S", time.gmtime(time.time() + later)) for later in count())
        names = (f"{FINALIZED.upper()}-{stamp}-{label}.md" for stamp in stamps)
        return next(name for name in names if not self._store.exists(name))

    def has_alone(self, kind: str) -> bool:
        """Whether no other branch can have the file, so that changing or deleting it conflicts with none."""
        name = os.path.basename(self._store.path(kind))
        committed = self._git("ls-tree", "HEAD", "--", name)
        if committed == "" or (committed is None and self._git("rev-parse", "--verify", "HEAD") is None):
            return True
        if not (added := self._git("log", "-1", "--no-show-signature", "--format=%H", "--diff-filter=A", "--", name)):
            return False
        if is_branch_archive(name):  # A squash takes the file elsewhere without its commit.
            others = (f"--exclude={self._name}", "--branches", "--remotes")
            return self._git("rev-list", "-1", *others, "--not", f"{added.strip()}^@", "--", name) == ""
        holders = self._git("for-each-ref", "--format=%(refname)", f"--contains={added.strip()}") or ""
        return holders.split() == [f"refs/heads/{self._name}"]

    def _git(self, *args: str) -> str | None:
        return git.run(self._folder, *args)
