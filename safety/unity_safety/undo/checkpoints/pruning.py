"""Sharing out a store's room, and keeping the stores within their size and age."""

import os
import time
from collections.abc import Iterable

from unity_core import files
from unity_core.errors import UnityError
from unity_core.files import names_in
from unity_core.worktree import look
from unity_safety.undo.checkpoints import checkpoint, own_files
from unity_safety.undo.checkpoints.checkpoint import BETWEEN, Checkpoint
from unity_safety.undo.checkpoints.entries import IN_STORE
from unity_safety.undo.checkpoints.renewable import DATA
from unity_safety.undo.checkpoints.running import all_running
from unity_safety.undo.checkpoints.standing import DUE, NO_COPY, StandingCopy
from unity_safety.undo.checkpoints.store import (
    DAY,
    STANDING_COPIES,
    CannotSave,
    Store,
    forget,
    known_roots,
    on_disk,
    short_key,
)

# What is not work leaves a part of the store free, which spares the next commands this job.
AIM = 0.9
# The part that the last day's edits and small changes may take before data does.
FOR_RECENT_CHANGES = 0.1
ALWAYS = float("inf")


def prune(store: Store, needed: list[Checkpoint]) -> None:
    """The order of keeping is the order of these steps. If `needed` do not fit, the first of them goes."""
    store.begin_writing()
    oldest, aim = time.time() - store.max_days * DAY, store.max_bytes * AIM
    spared = {each.id for each in needed}
    others = []
    for each in checkpoint.load_all(store):
        if each.time < oldest and each.id not in spared:
            each.remove()
        elif each.id not in spared:
            others.append(each)
    tally = _Tally(store)
    tally.keep_own_files(oldest)
    promised = tally.keep_all(_promised(others), ALWAYS)
    losses = [each for each in needed if each.is_loss]
    fits = not losses or tally.fits(losses, store.max_bytes)
    if not fits:
        needed[0].remove()
        needed = needed[1:]
    promised += tally.keep_all([each for each in needed if each.is_loss], ALWAYS)
    others = [each for each in [*needed, *others] if each.id not in tally.kept]
    standing = _standing_copies(store, oldest)
    tally.size += sum(each.own_size for each in standing)
    tally.keep_rows(standing, store.max_bytes, promised, data=False)
    tally.keep_all([each for each in others if each.is_loss], aim)
    recent = [each for each in others if each.is_recent and each.cause != BETWEEN]
    tally.keep_all(recent, min(tally.size + store.max_bytes * FOR_RECENT_CHANGES, store.max_bytes))
    tally.keep_rows(standing, aim, promised, data=True)
    tally.keep_all(sorted(others, key=lambda each: each.cause == BETWEEN), aim)
    for copy in standing:
        used = os.stat(copy.file("json"))
        copy.limit = store.max_bytes
        copy.write()
        os.utime(copy.file("json"), (used.st_atime, used.st_mtime))  # This is no use of it.
    tally.drop([each for each in others if each.id not in tally.kept])
    tally.remove_the_rest()
    store.size, store.pruned, store.has_strays = tally.size - tally.due, time.time(), False
    if not fits:
        raise CannotSave(store.crowded if promised else store.too_large)


def promised_bytes(store: Store) -> int:
    """The room that nothing may take."""
    return _Tally(store).keep_all(_promised(checkpoint.load_all(store)), ALWAYS)


def _promised(checkpoints: Iterable[Checkpoint]) -> list[Checkpoint]:
    return [each for each in checkpoints if each.is_loss and each.is_recent]


def _standing_copies(store: Store, oldest: float) -> list[StandingCopy]:
    found = []
    for folder in dict.fromkeys([store.root, *map(store.path_of, store.watched)]):
        each = StandingCopy(store, folder)
        each.crowded_out = []
        status = look(each.file("json"))
        if status and status.st_mtime >= oldest:
            found.append(each)
        elif status:
            each.remove()
    return found


class _Tally:
    """What stays, and how much room it takes."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.digests: set[int] = set()  # As hashes, which are lighter; a clash only keeps a file longer.
        self.kept: set[int] = set()  # Checkpoints.
        self.size = 0
        self.due = 0  # The part of that which is for copies that are still to be made.

    def _new_in(self, each: Checkpoint) -> dict[int, int]:
        return {
            hash(entry.content): on_disk(entry.size)
            for entry in each.entries()
            if entry.kind in IN_STORE
            and hash(entry.content) not in self.digests
            and self.store.holds(entry.content, entry.size)
        }

    def fits(self, checkpoints: list[Checkpoint], room: float) -> bool:
        """Those that bring no new copy always do."""
        sizes = {key: size for each in checkpoints for key, size in self._new_in(each).items()}
        return not sizes or self.size + sum(sizes.values()) <= room

    def keep_all(self, checkpoints: list[Checkpoint], room: float) -> int:
        """Each that fits whole. Gives the room that they took."""
        before = self.size
        for each in checkpoints:
            if each.id not in self.kept and not each.gave_way:
                sizes = self._new_in(each)
                more = each.own_size + sum(sizes.values())
                if self.size + more <= room:
                    self.size += more
                    self.digests.update(sizes)
                    self.kept.add(each.id)
        return self.size - before

    def keep_rows(self, standing: list[StandingCopy], room: float, promised: int, *, data: bool) -> None:
        rows = [
            (row, name, each)
            for each in standing
            for name, row in each.rows.items()
            if row.wants_copy and (row.worth == DATA) == data
        ]
        crowded_out = 0
        for row, name, each in sorted(rows, key=lambda found: (found[0].worth, found[0].size, not found[0].has_copy)):
            is_held = row.has_copy and self.store.holds(row.content, row.size)
            if is_held and hash(row.content) in self.digests:
                continue
            size = on_disk(row.size)
            if self.size + size > room:
                row.content = NO_COPY
                if self.size - promised + crowded_out + size <= room:
                    crowded_out += size
                    each.crowded_out.append(name)
            elif is_held:
                self.size += size
                self.digests.add(hash(row.content))
            else:
                self.size += size
                self.due += size
                row.content = DUE

    def keep_own_files(self, oldest: float) -> None:
        store = self.store
        paths = [store.path(name) for name in (own_files.LATEST, own_files.BEFORE_WIPE)]
        # The latest copy of `.claude/` does not age while the project is there.
        ageless = paths[0] if os.path.isdir(store.root) else ""
        # Format 1 did not note which worktrees have a standing copy. Theirs are lists of the same form.
        known = tuple(short_key(name) for name in [".", *store.watched])
        names = [name for name in names_in(store.path(STANDING_COPIES)) if not name.startswith(known)]
        paths += [store.path(STANDING_COPIES, name) for name in names]
        for path in paths:
            if not (status := look(path)):
                continue
            if status.st_mtime < oldest and path != ageless:
                files.remove(path)
            elif path.endswith(".json"):
                saved = [entry for entry in files.read_state(path).get("saved", []) if entry["kind"] in IN_STORE]
                sizes = {hash(entry["content"]): on_disk(entry.get("size", 0)) for entry in saved}
                self.size += on_disk(status.st_size) + sum(sizes[key] for key in sizes.keys() - self.digests)
                self.digests.update(sizes)

    def drop(self, checkpoints: list[Checkpoint]) -> None:
        """A recent one keeps its list, so that an undo can say what is missing, and does not turn to an older one."""
        calls = {running.call for running in all_running()}
        for each in checkpoints:
            has_room = self.size + each.own_size <= self.store.max_bytes
            if each.call in calls or (each.is_recent and each.cause != BETWEEN and has_room):
                self.size += each.own_size
                each.gave_way = each.call not in calls or each.gave_way
                each.write_heading()
            else:
                each.remove()

    def remove_the_rest(self) -> None:
        store = self.store
        for start in names_in(store.path("objects")):
            for rest in names_in(store.path("objects", start)):
                if hash(start + rest) not in self.digests:
                    files.remove(store.object_path(start + rest))
            if not names_in(store.path("objects", start)):
                os.rmdir(store.path("objects", start))
        whole = {f"{number}.{suffix}" for number in store.checkpoint_ids() for suffix in ("json", "entries")}
        for name in set(names_in(store.path(checkpoint.FOLDER))) - whole:
            files.remove(store.path(checkpoint.FOLDER, name))
        for folder in (store.folder, store.path(STANDING_COPIES)):
            for name in names_in(folder):
                if name.endswith(files.TEMP_SUFFIX):
                    files.remove(os.path.join(folder, name))


def prune_others(own: Store) -> None:
    """No session may ever come again to a project that was set aside or deleted."""
    for root in known_roots():
        try:
            store = Store(root, seconds=2)
            if root == own.root or time.time() - store.pruned < DAY:
                continue
            with store:
                prune(store, [])
            if not store.size:
                forget(root)
        except (UnityError, OSError):
            continue  # Its own sessions report that.
    for running in all_running():
        if time.time() - running.time > own.max_days * DAY:
            running.end()
