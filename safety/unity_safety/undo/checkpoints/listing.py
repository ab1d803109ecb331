"""Which files of a folder git could not give back, as git and the disk say now."""

from __future__ import annotations

import heapq
import os
import stat
from itertools import islice

from unity_core import files, git
from unity_core.paths import is_within, is_within_any
from unity_core.worktree import IGNORED, UNTRACKED, look, stamp_of
from unity_safety.undo.checkpoints import renewable
from unity_safety.undo.checkpoints.repository import GitFailed, Repository
from unity_safety.undo.checkpoints.standing import StandingCopy
from unity_safety.undo.checkpoints.store import short_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_NAMES = 100_000
# A folder with more names than this is listed after those with fewer.
CROWD = 1_000
# Where a file lies, as git sees it.
EDITED, NEW, IN_IGNORED, IN_OUTPUT = range(4)


class Checkout:
    """What git holds of one checkout. The answers that take a git of their own stand until git's files change."""

    def __init__(self, repository: Repository, standing: StandingCopy) -> None:
        self.repository = repository
        self.name = repository.store.name_of(repository.checkout)
        self.before: dict[str, Any] = standing.checkouts.get(self.name, {})
        self.pathspecs = repository.pathspecs([max(standing.folder, repository.checkout, key=len)])
        self.status = repository.status(self.pathspecs, others=True)
        self.facts: dict[str, Any] = self.before | {
            "repository": repository.store.name_of(repository.folder),
            "commit": self.status.commit,
            "changed": [change.name for change in self.status.tracked],
            "index": stamp_of(look(os.path.join(repository.private_folder, "index"))),
            "refs": repository.stamp_of_refs(),
        }
        self._read_index(standing)
        if self.facts["refs"] != self.before.get("refs"):
            self.facts["tips"] = repository.tips()

    def _read_index(self, standing: StandingCopy) -> None:
        has_new_rules = any(change.name.endswith(".gitattributes") for change in self.status.changes)
        if self.facts["index"] == self.before.get("index") and not has_new_rules:
            return
        index = self.repository.index(self.pathspecs)
        self.facts["hidden"] = list(map(self.repository.name_of, self.repository.unreported(self.pathspecs, index)))
        self.facts["submodules"] = list(map(self.repository.name_of, self.repository.submodules(index)))
        # For the day when the repository is gone, and cannot say what it had.
        standing.store.make_folders(os.path.dirname(standing.file("json")))
        files.write_atomic(tracked_file(standing, self.name), index.names(), mode=0o600)

    def paths(self, fact: str) -> list[str]:
        return [os.path.normpath(os.path.join(self.repository.checkout, name)) for name in self.facts[fact]]


def tracked_file(standing: StandingCopy, checkout_name: str) -> str:
    return standing.file(f"{short_key(checkout_name)}.tracked")


class Listing:
    """`found` has the stamp and the place of each name. A folder's stamp is its mode, since it holds no bytes."""

    def __init__(self, standing: StandingCopy) -> None:
        self.standing = standing
        self.folder = standing.folder
        self.checkouts: dict[str, Checkout] = {}
        self.found: dict[str, tuple[int, int]] = {}
        self.unlisted: list[str] = []
        self.output_folders: set[str] = set()
        self.tops: dict[str, int] = {}  # The place of each path that git names.
        self._prefix = os.path.join(self.folder, "")
        self._waiting: list[tuple[bool, int, str, int, bool]] = []
        if os.path.isdir(self.folder):
            self._ask_git(self.folder, git.checkout_root(self.folder))
        for path, place in self.tops.items():
            if path == self.folder:
                self._wait(path, place, 1)
            elif status := look(path):
                self._take(path, status, place, 1)
        while self._waiting:
            standing.store.seconds_left()
            self._list(*heapq.heappop(self._waiting)[1:])

    def _ask_git(self, folder: str, top: str | None) -> None:
        try:
            checkout = top and Checkout(Repository(top, self.standing.store), self.standing)
        except GitFailed:
            checkout = None
        # A project in a folder that git ignores has none of its files in git.
        if not checkout or is_within_any(folder, checkout.status.paths_with(IGNORED)):
            self.tops[folder] = NEW
            return
        self.checkouts[checkout.name] = checkout
        self.tops |= dict.fromkeys(checkout.paths("changed") + checkout.paths("hidden"), EDITED)
        for change in checkout.status.changes:
            if change.code in (UNTRACKED, IGNORED):
                # Git names an untracked folder even if only a part of it was asked about.
                path = change.path if is_within(change.path, folder) else folder
                self.tops[path] = NEW if change.code == UNTRACKED else IN_IGNORED
        for submodule in checkout.paths("submodules"):
            self.tops.pop(submodule, None)
            pointer = os.path.join(submodule, ".git")
            if os.path.lexists(pointer):
                self.tops[pointer] = NEW
                self._ask_git(submodule, submodule)
            else:
                self.tops[submodule] = NEW

    def _take(self, path: str, status: os.stat_result, place: int, turn: int) -> None:
        is_folder = stat.S_ISDIR(status.st_mode)
        if renewable.is_never_watched(path, is_folder=is_folder):
            return
        if is_folder:
            place = max(place, NEW)  # It may stand where a tracked file was.
            if place == IN_IGNORED and renewable.is_output_if_ignored(path, is_folder=True):
                place = IN_OUTPUT
                self.output_folders.add(path)
            self.found[path[len(self._prefix) :]] = (status.st_mode, place)
            self._wait(path, place, turn)
        elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            self.found[path[len(self._prefix) :]] = (stamp_of(status), place)

    def _wait(self, folder: str, place: int, turn: int, *, is_crowded: bool = False) -> None:
        """A folder's turn comes later for each neighbour that it has, so a data set cannot crowd out the source."""
        heapq.heappush(self._waiting, (place == IN_OUTPUT, turn, folder, place, is_crowded))

    def _list(self, turn: int, folder: str, place: int, is_crowded: bool) -> None:
        room = max(MAX_NAMES - len(self.found), 0)
        try:
            with os.scandir(folder) as listed:
                children = list(islice(listed, (room if is_crowded else min(room, CROWD)) + 1))
        except OSError:
            children = None
        if children is None or len(children) > room:
            if place != IN_OUTPUT and os.path.isdir(folder):
                self.unlisted.append(folder[len(self._prefix) :] or os.curdir)
        elif len(children) > CROWD and not is_crowded:
            self._wait(folder, place, turn * CROWD, is_crowded=True)
        else:
            inner_turn = turn * sum(child.is_dir(follow_symlinks=False) for child in children)
            for child in children:
                if child.path not in self.tops and (status := look(child.path)):
                    self._take(child.path, status, place, inner_turn)

    @property
    def facts(self) -> dict[str, dict[str, Any]]:
        return {name: checkout.facts for name, checkout in self.checkouts.items()}

    def differing(self) -> list[str]:
        """The names that have come, gone or changed since the standing copy was written."""
        rows, found = self.standing.rows, self.found
        changed = [name for name, row in rows.items() if found.get(name) != (row.stamp, row.place)]
        return changed + [name for name in found if name not in rows]
