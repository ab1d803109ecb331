"""What a git command would really discard, given the state of its repository."""

import os
from bisect import bisect_left
from collections.abc import Iterator
from fnmatch import fnmatchcase

from unity_core import file_kinds, git
from unity_core.paths import is_within
from unity_core.wording import listed
from unity_core.worktree import IGNORED
from unity_safety.guard.finding import Finding
from unity_safety.guard.questions import Unanswered
from unity_safety.guard.scene import Scene
from unity_shell import paths
from unity_shell.effects import Discard, FileChange
from unity_shell.globbing import matches
from unity_shell.marks import SOME, UNKNOWN, is_known

SHOWN_FILES = 5
# Git reads the whole index for each question. Past this many, it is asked about everything, once.
NARROW_QUESTIONS = 3
_IGNORED_FILES = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def check(scene: Scene) -> Iterator[Finding]:
    checkouts: dict[str, Checkout] = {}
    may_make_folders = bool(scene.trace.opaque_calls()) or scene.trace.has(FileChange)
    for effect in scene.of(Discard):
        rule = "git-stash" if "stashes" in effect.kinds else "git-discard"
        if scene.places.is_scratch_repository(effect.folder):
            continue
        if effect.folder is None or not is_known(effect.folder):
            yield Finding(rule, "in a folder that cannot be worked out", effect.call)
        elif not may_make_folders and _is_astray(scene, effect.folder):
            yield Finding(rule, f"in {effect.folder}, which is not there", effect.call)
        elif os.path.isdir(effect.folder) and (top := git.checkout_root(effect.folder)):
            checkout = checkouts.setdefault(top, Checkout(scene, top.replace(os.sep, "/")))
            try:
                yield from checkout.stashes(effect) if rule == "git-stash" else checkout.files(effect)
            except Unanswered:
                yield Finding(rule, f"git could not say what is at stake in {checkout.top}", effect.call)


def _is_astray(scene: Scene, folder: str) -> bool:
    """As with a recursive delete, an absent folder outside the project shows that the model has lost its way."""
    disk = scene.trace.disk
    if disk.exists(folder) or disk.was_made(folder):
        return False
    return not any(is_within(folder, root) for root in scene.places.roots)


class Checkout:
    def __init__(self, scene: Scene, top: str) -> None:
        self.scene = scene
        self.top = top
        self.questions = 0
        self.listings: dict[str, list[tuple[str, str]]] = {}
        self.untracked_folders: set[str] | None = None

    def stashes(self, effect: Discard) -> Iterator[Finding]:
        if count := len(self.scene.git.entries(self.top, "stash", "list", "-z", "--format=%gd")):
            yield Finding("git-stash", f"{self.top} has {count} {'stash' if count == 1 else 'stashes'}", effect.call)

    def files(self, effect: Discard) -> Iterator[Finding]:
        work = self._work(effect.kinds, effect.pathspecs)
        for saved in effect.saved:
            if work:
                work -= self._work(saved.kinds, saved.pathspecs)
        lost = sorted({name for _, name in work if self._goes(effect, name)})
        for name, _ in self._listed(IGNORED, effect.pathspecs) if "ignored" in effect.kinds else []:
            if not self._goes(effect, name):
                continue
            # Other ignored files are build output, or else a checkpoint saves them.
            path = paths.join(self.top, name.rstrip("/"))
            if file_kinds.of_file(path) == file_kinds.ENV:
                lost.append(name)
            elif (rule := self.scene.places.rule_for_deleting(path)) and rule != "outside-project":
                yield Finding(rule, paths.join(self.top, name), effect.call)
        if lost:
            yield Finding("git-discard", f"{listed(lost, SHOWN_FILES)} in {self.top}", effect.call)

    def _work(self, kinds: set[str], pathspecs: list[str]) -> set[tuple[str, str]]:
        """The kind and name of each piece of uncommitted work."""
        if kinds == {"ignored"}:
            return set()
        untracked = "all" if "untracked" in kinds else "no"
        work = set()
        for name, state in self._listed(untracked, pathspecs):
            states = {"untracked": state[0] == "?", "staged": state[0] in "MATU", "unstaged": state[1] in "MATU"}
            # Picking a side of a conflict loses nothing that is not in a commit.
            conflicted = pathspecs and (state == "AA" or "U" in state)
            work |= {(kind, name) for kind in kinds if states.get(kind) and not conflicted}
        return work

    def _listed(self, question: str, pathspecs: list[str]) -> list[tuple[str, str]]:
        """The names under the pathspecs, each with its code. `question` is IGNORED, or which untracked files count."""
        within = _within(self.top, pathspecs)
        if within is None:
            return []
        self.questions += 1
        if within and (self.questions <= NARROW_QUESTIONS or any(spec.startswith(":") for spec in within)):
            return self._ask(question, within)
        if question not in self.listings:
            self.listings[question] = sorted(self._ask(question, []))
        listing = self.listings[question]
        names = [spec.removeprefix(self.top).strip("/") for spec in within or [self.top]]
        return [entry for name in names for entry in _under(listing, name)]

    def _ask(self, question: str, pathspecs: list[str]) -> list[tuple[str, str]]:
        if question == IGNORED:
            return [(name, IGNORED) for name in self.scene.git.entries(self.top, *_IGNORED_FILES, "--", *pathspecs)]
        changes = self.scene.git.changes(self.top, pathspecs, untracked=question, ignore_submodules="all")
        return [(change.name, change.code) for change in changes]

    def _goes(self, effect: Discard, name: str) -> bool:
        """Whether `git clean` reaches the file."""
        parts = name.rstrip("/").split("/")
        if any(matches(part, spared.strip("/")) for spared in effect.spared for part in (*parts, name)):
            return False
        if effect.into_folders:
            return True
        if self.untracked_folders is None:
            self.untracked_folders = set(self.scene.git.entries(self.top, "ls-files", "-z", "--others", "--directory"))
        return self.untracked_folders.isdisjoint(name[: end + 1] for end, char in enumerate(name) if char == "/")


def _under(listing: list[tuple[str, str]], pathspec: str) -> Iterator[tuple[str, str]]:
    """The entries of a sorted listing that a pathspec, relative to the checkout, takes."""
    start = pathspec[: min([len(pathspec), *(pathspec.find(mark) for mark in "*?[" if mark in pathspec)])]
    for index in range(bisect_left(listing, (start, "")), len(listing)):
        name = listing[index][0]
        if not name.startswith(start):
            break
        if not pathspec or is_within(name, pathspec) or (start != pathspec and fnmatchcase(name, pathspec)):
            yield listing[index]


def _within(checkout: str, pathspecs: list[str]) -> list[str] | None:
    """Pathspecs that git will accept in this checkout. None if they name nothing in it."""
    if any(pathspec.startswith(UNKNOWN) for pathspec in pathspecs):
        return []
    inside = [
        pathspec.replace(SOME, "*").replace(UNKNOWN, "*")
        for pathspec in pathspecs
        if pathspec.startswith(":") or is_within(pathspec, checkout)
    ]
    # A pattern does not take in what lies below a folder that it matches, but a mark may stand for a folder.
    inside += [f"{pathspec}/*" for pathspec in inside if "*" in pathspec and not all(map(is_known, pathspecs))]
    return inside if inside or not pathspecs else None
