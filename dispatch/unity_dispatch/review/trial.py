"""A scratch worktree in which a merge is made and checked, so that a bad one never touches the user's checkout."""

from __future__ import annotations

import os
import shutil

from unity_core import git
from unity_core.check import CheckResult
from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_dispatch import checks, records, workplace
from unity_dispatch.review.offer import Gate
from unity_dispatch.run import client

# No dispatch can have this name.
FOLDER = "unity_merge"


class Conflict(Exception):
    def __init__(self, paths: list[str]) -> None:
        self.paths = paths


class Trial:
    """It is made on first use: a checkout is the slowest step of a merge. Hold the repository's merge lock."""

    def __init__(self, folder: str, checkout: str) -> None:
        self._checkout = checkout
        self._project = find_project(folder)
        self._path = os.path.join(workplace.home(git.main_checkout(checkout)), FOLDER)
        self._is_made = False

    def __enter__(self) -> Trial:
        return self

    def __exit__(self, *_: object) -> None:
        self._remove()

    def _remove(self) -> None:
        if os.path.lexists(self._path):
            git.call(self._checkout, "worktree", "remove", "--force", "--force", self._path)
            shutil.rmtree(self._path, ignore_errors=True)

    def go_to(self, commit: str) -> None:
        """Ignored files stay, so that a set-up command has less to do the next time."""
        if not self._is_made:
            self._remove()  # A merge that was killed left it.
            with workplace.lock():
                workplace.add(self._checkout, self._path, commit, "--detach", "--force", "--force")
            workplace.fill(self._checkout, self._path)
            self._is_made = True
            return
        self._git("reset", "--quiet", "--hard")
        self._git("clean", "-ffdq")
        self._git("checkout", "--quiet", "--detach", commit)

    def _git(self, *args: str, stdin: str = "") -> str:
        if not os.path.isfile(os.path.join(self._path, ".git")):  # git would find the user's checkout instead.
            raise UnityError(f"The scratch worktree {self._path} was damaged while the merge was being tried.")
        return git.output(self._path, *args, stdin=stdin)

    def _combine(self, *args: str) -> None:
        try:
            self._git(*args)
        except UnityError:
            if paths := self._git("diff", "--name-only", "-z", "--diff-filter=U").split("\0")[:-1]:
                raise Conflict(paths) from None
            raise

    def merge(self, tip: str, commit: str, taken: str | None) -> None:
        """Bring its changes onto `tip`, uncommitted. Those up to `taken` count as merged already."""
        start = tip
        if taken:
            options = ("--no-gpg-sign", "-m", "Taken", "-p", tip, "-p", taken)
            start = git.output(self._checkout, "commit-tree", *options, f"{tip}^{{tree}}").strip()
        self.go_to(start)
        self._combine("merge", "--no-ff", "--no-commit", "--no-rerere-autoupdate", commit)
        if taken:
            self._git("update-ref", "--no-deref", "HEAD", tip)

    def squash(self) -> bool:
        """Make the merge in progress an ordinary change. False if it changes nothing."""
        self._git("merge", "--quit")
        return bool(self._git("diff", "--cached", "--name-only"))

    def commit(self, message: str) -> str:
        """As the user would, with their hooks and their signature."""
        self._git("commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message)
        return self._git("rev-parse", "HEAD").strip()

    def tree_with(self, commit: str, change: str) -> str:
        """The tree of `commit`, with what the commit `change` did to its first parent."""
        self.go_to(commit)
        self._combine("cherry-pick", "--no-commit", "--no-rerere-autoupdate", "--mainline=1", change)
        return self._git("write-tree").strip()

    def set_up(self, command: str) -> CheckResult:
        top = self._project.work_root
        folder = os.path.relpath(top, self._checkout) if records.is_inside(top, self._checkout) else "."
        return self.run(Gate(command=command, folder=folder))

    def run(self, gate: Gate) -> CheckResult:
        folder = os.path.normpath(os.path.join(self._path, gate["folder"]))
        return checks.run(gate["command"], folder, client.callers_environment())
