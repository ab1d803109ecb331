"""Keeping the stores within their size and age."""

import os
import time

from unity_core import files
from unity_core.errors import UnityError
from unity_core.files import names_in
from unity_core.worktree import look
from unity_safety.undo.checkpoints import checkpoint, own_files, watch
from unity_safety.undo.checkpoints.checkpoint import BETWEEN, Checkpoint
from unity_safety.undo.checkpoints.entries import IN_STORE
from unity_safety.undo.checkpoints.running import all_running
from unity_safety.undo.checkpoints.store import BLOCK, DAY, CannotSave, Store, forget, known_roots, on_disk

# Freeing a little more than is needed spares the next commands the work.
AIM = 0.9


def prune(store: Store, needed: list[Checkpoint]) -> None:
    store.begin_writing()
    oldest = time.time() - store.max_days * DAY
    tally = _Tally(store)
    tally.keep_standing_copies(oldest)
    standing = tally.size
    for each in needed:
        tally.keep(each, room=float("inf"))
    fits = tally.size <= max(store.max_bytes, standing)
    if not fits:
        tally = _Tally(store)
        tally.keep_standing_copies(oldest)
        needed.pop(0).remove()
        for each in needed:
            tally.keep(each, room=float("inf"))
    aim = store.max_bytes * (AIM if fits and store.size > store.max_bytes else 1)
    spared, calls = {each.id for each in needed}, {running.call for running in all_running()}
    others = [each for each in checkpoint.load_all(store) if each.id not in spared]
    for each in sorted(others, key=lambda each: (each.call not in calls, _is_minor(each))):
        room = store.max_bytes if each.call in calls or each is others[0] else aim
        if each.time < oldest or not tally.keep(each, room):
            each.remove()
    tally.remove_the_rest()
    store.size, store.pruned, store.has_strays = tally.size, time.time(), False
    if not fits:
        raise CannotSave(store.too_large)


def _is_minor(each: Checkpoint) -> bool:
    return each.cause == BETWEEN or each.in_passing or (each.settled and not each.taken)


class _Tally:
    """What stays, and how much room it takes."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.digests: set[int] = set()  # As hashes, which are lighter; a clash only keeps a file longer.
        self.size = 0

    def _add(self, sizes: dict[int, int], own_size: int, room: float) -> bool:
        more = own_size + sum(map(on_disk, sizes.values()))
        if self.size + more > room:
            return False
        self.size += more
        self.digests.update(sizes)
        return True

    def keep(self, each: Checkpoint, room: float) -> bool:
        try:
            own_size = on_disk(os.path.getsize(self.store.path(checkpoint.FOLDER, f"{each.id}.entries"))) + BLOCK
            sizes = {
                key: entry.size
                for entry in each.entries()
                if entry.kind in IN_STORE
                and (key := hash(entry.content)) not in self.digests
                and self.store.holds(entry.content, entry.size)
            }
        except (FileNotFoundError, ValueError):
            return False
        return self._add(sizes, own_size, room)

    def keep_standing_copies(self, oldest: float) -> None:
        store = self.store
        paths = [store.path(watch.WATCHES, name) for name in names_in(store.path(watch.WATCHES))]
        own = [store.path(name) for name in (own_files.LATEST, own_files.BEFORE_WIPE)]
        # The latest copy of `.claude/` does not age while the project is there.
        ageless = own[0] if os.path.isdir(store.root) else ""
        for path in paths + own:
            if not (status := look(path)):
                continue
            if status.st_mtime < oldest and path != ageless:
                files.remove(path)
            elif path.endswith(".json"):
                saved = [entry for entry in files.read_state(path).get("saved", []) if entry["kind"] in IN_STORE]
                sizes = {hash(entry["content"]): entry.get("size", 0) for entry in saved}
                new = {key: size for key, size in sizes.items() if key not in self.digests}
                self._add(new, on_disk(status.st_size), float("inf"))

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
        for folder in (store.folder, store.path(watch.WATCHES)):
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
