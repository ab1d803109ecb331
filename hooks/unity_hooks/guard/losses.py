"""What a git command would really lose, given the state of its repository."""

from __future__ import annotations

import os
import time

from unity_core import git
from unity_hooks.shell import paths
from unity_hooks.shell.effects import BranchLoss, Discard
from unity_hooks.shell.globbing import matches
from unity_hooks.shell.marks import SOME, UNKNOWN, is_known
from unity_hooks.shell.programs.git import READ_ONLY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_core.config import Config
    from unity_hooks.guard.places import Places
    from unity_hooks.shell.trace import Trace

SHOWN_FILES = 5


class Unanswered(Exception):
    """Git failed, or time ran out."""


class Losses:
    def __init__(self, trace: Trace, places: Places, config: Config) -> None:
        self.deadline = trace.budget.deadline
        self.places = places
        self.protected_branches: list[str] = config.get("git_flow.protected_branches")
        self.answers: dict[tuple[str, ...], str | None] = {}

    def of(self, effect: Discard | BranchLoss) -> Iterator[tuple[str, str]]:
        """Each rule that is broken, with its target."""
        if isinstance(effect, BranchLoss):
            yield from self._branch(effect)
            return
        rule = "git-stash" if "stashes" in effect.kinds else "git-discard"
        if effect.folder is None or not (is_known(effect.folder) or self.places.is_disposable(effect.folder)):
            yield rule, "in a folder that cannot be worked out"
        elif os.path.isdir(effect.folder) and (checkout := git.checkout_root(effect.folder)):
            checkout = checkout.replace(os.sep, "/")
            try:
                ours = any(paths.within(root, paths.real(git.main_checkout(checkout))) for root in self.places.roots)
                if ours or not self.places.is_disposable(checkout):
                    yield from self._stashes(checkout) if rule == "git-stash" else self._files(effect, checkout)
            except Unanswered:
                yield rule, f"git could not say what is at stake in {checkout}"

    def _branch(self, effect: BranchLoss) -> Iterator[tuple[str, str]]:
        if effect.local and effect.folder and self.places.is_disposable(effect.folder):
            return
        name = effect.branch.casefold()
        for protected in map(str.casefold, self.protected_branches):
            # Only a push takes patterns, and only there is a name that is unknown worth a question.
            if matches(name, protected) or (not effect.local and matches(protected, name.replace(UNKNOWN, "*"))):
                yield "protected-branch", f"{effect.action} {effect.branch}"

    def _ask(self, checkout: str, *args: str) -> str | None:
        question = (checkout, *args)
        if question not in self.answers:
            seconds = self.deadline - time.monotonic()
            if seconds <= 0:
                raise Unanswered
            self.answers[question] = git.run(checkout, *READ_ONLY, *args, timeout=seconds)
        return self.answers[question]

    def _list(self, checkout: str, *args: str) -> list[str]:
        answer = self._ask(checkout, *args)
        if answer is None:
            raise Unanswered
        return answer.split("\0")[:-1]

    def _stashes(self, checkout: str) -> Iterator[tuple[str, str]]:
        if count := len(self._list(checkout, "stash", "list", "-z", "--format=%gd")):
            yield "git-stash", f"{checkout} has {count} stash{'es' * (count > 1)}"

    def _files(self, effect: Discard, checkout: str) -> Iterator[tuple[str, str]]:
        if effect.unless_revision and self._ask(checkout, "rev-parse", "-q", "--verify", f"{effect.unless_revision}^0"):
            return
        work = self._work(checkout, effect.kinds, effect.pathspecs)
        for kinds, pathspecs in effect.saved:
            work -= self._work(checkout, kinds, pathspecs) if work else set()
        lost = sorted({name for _, name in work if self._goes(effect, checkout, name)})
        for name in self._ignored(effect, checkout) if "ignored" in effect.kinds else []:
            # Ignored files are build output, but for those that cannot be made again.
            if paths.name_of(name).startswith(".env"):
                lost.append(name)
            elif (rule := self.places.rule_for_deleting(paths.join(checkout, name.rstrip("/")))) != "outside-project":
                yield from [(rule, paths.join(checkout, name))] if rule else []
        if lost:
            more = f" and {len(lost) - SHOWN_FILES} more" if len(lost) > SHOWN_FILES else ""
            yield "git-discard", f"{', '.join(lost[:SHOWN_FILES])}{more} in {checkout}"

    def _work(self, checkout: str, kinds: set[str], pathspecs: list[str]) -> set[tuple[str, str]]:
        """The kind and name of each piece of uncommitted work."""
        within = _within(checkout, pathspecs)
        if within is None or kinds == {"ignored"}:
            return set()
        untracked = "all" if "untracked" in kinds else "no"
        options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules", f"--untracked-files={untracked}")
        work = set()
        for entry in self._list(checkout, "status", *options, "--", *within):
            states = {"untracked": entry[0] == "?", "staged": entry[0] in "MATU", "unstaged": entry[1] in "MATU"}
            # Picking a side of a conflict loses nothing that is not in a commit.
            conflicted = pathspecs and (entry[:2] == "AA" or "U" in entry[:2])
            work |= {(kind, entry[3:]) for kind in kinds if states.get(kind) and not conflicted}
        return work

    def _ignored(self, effect: Discard, checkout: str) -> list[str]:
        within = _within(checkout, effect.pathspecs)
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        names = [] if within is None else self._list(checkout, "ls-files", *options, "--", *within)
        return [name for name in names if self._goes(effect, checkout, name)]

    def _goes(self, effect: Discard, checkout: str, name: str) -> bool:
        """Whether `git clean` reaches the file."""
        parts = name.rstrip("/").split("/")
        if any(matches(part, spared.strip("/")) for spared in effect.spared for part in (*parts, name)):
            return False
        if effect.into_folders:
            return True
        folders = self._list(checkout, "ls-files", "-z", "--others", "--directory")
        return not name.startswith(tuple(folder for folder in folders if folder.endswith("/")))


def _within(checkout: str, pathspecs: list[str]) -> list[str] | None:
    """Pathspecs that git will accept in this checkout. None if they name nothing in it."""
    if any(pathspec.startswith(UNKNOWN) for pathspec in pathspecs):
        return []
    inside = [
        pathspec.replace(SOME, "*").replace(UNKNOWN, "*")
        for pathspec in pathspecs
        if pathspec.startswith(":") or paths.within(pathspec, checkout)
    ]
    return inside if inside or not pathspecs else None
