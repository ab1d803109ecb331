"""A checkpoint: what one command put at risk. `ID.json` describes it, and `ID.entries` has a line for each entry."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from itertools import chain

from unity_core import files
from unity_core.system import platforms
from unity_safety.undo.checkpoints.entries import FILE, Entry, digest_of
from unity_safety.undo.checkpoints.store import BLOCK, DAY, MEGABYTE, Store, on_disk

FOLDER = "checkpoints"
# What changed the files. EDIT is a tool that changes a part of one. BETWEEN is anything while no command ran.
COMMAND, EDIT, BETWEEN, UNDO = "command", "edit", "between", "undo"


class Checkpoint:
    def __init__(self, store: Store, folder: str, cause: str, command: str = "", session: str = "") -> None:
        self.store = store
        self.folder = folder  # The worktree that it belongs to.
        self.cause = cause
        self.command = command
        self.session = session
        self.client = ""  # As `clients` names it.
        self.id = 0  # Given when it is first written.
        self.time = time.time()
        self.call = ""  # Which run of a command it is for.
        self.settled = False  # The command is over, so the entries say what it took.
        self.was_abandoned = False  # Its session ended unseen, so the look back may have come much later.
        self.count = 0  # Of its entries.
        self.taken = 0  # How many of them a plain undo would bring back.
        self.in_passing = False  # None of them is a loss.
        self.gave_way = False  # Its copies were dropped to make room.
        self.is_damaged = False  # Some of its entries cannot be read. That shows once they have been.
        self.is_reported = False  # An undo has said so.

    @property
    def is_loss(self) -> bool:
        return self.cause in (COMMAND, UNDO) and not self.in_passing and bool(self.taken or not self.settled)

    @property
    def is_recent(self) -> bool:
        return time.time() - self.time < DAY

    @property
    def own_size(self) -> int:
        """What its two files take."""
        try:
            return on_disk(os.path.getsize(self.store.path(self._name("entries")))) + BLOCK
        except OSError:
            return 0

    def _name(self, suffix: str) -> str:
        return f"{FOLDER}/{self.id}.{suffix}"

    def entries(self) -> Iterator[Entry]:
        """Those that can be read."""
        if not self.id:
            return
        count = 0
        try:
            with open(self.store.path(self._name("entries")), "rb") as file:
                for line in file:
                    if entry := self._parse(line):
                        count += 1
                        yield entry
        except OSError:
            self.is_damaged = True
        if count < max(self.count, 1):
            self.is_damaged = True

    def _parse(self, line: bytes) -> Entry | None:
        try:
            return Entry.from_json(self.store, json.loads(line))
        except (ValueError, TypeError, RecursionError):
            self.is_damaged = True
            return None

    def write(self, entries: Iterable[Entry]) -> None:
        """Replace the entries in one step. They stream through, and may come from `entries()`. None, no checkpoint."""
        entries = iter(entries)
        if not (first := next(entries, None)):
            return
        store, count, taken, has_loss = self.store, 0, 0, False
        incoming = f"entries{files.TEMP_SUFFIX}"
        try:
            with store.create(incoming) as file:
                for entry in chain([first], entries):
                    file.write(json.dumps(entry.to_json(store), separators=(",", ":")).encode() + b"\n")
                    count += 1
                    taken += entry.taken and not entry.aside
                    has_loss |= entry.is_loss and (entry.taken or not self.settled)
            if not self.id:
                files.make_folders(store.path(FOLDER), 0o700)
                self.id = store.last_id = store.last_id + 1
            size_before = self.own_size
            platforms.replace(store.path(incoming), store.path(self._name("entries")))
            store.size += self.own_size - size_before
        finally:
            files.remove(store.path(incoming))
        self.count, self.taken, self.in_passing = count, taken, not has_loss
        self.write_heading()

    def write_heading(self) -> None:
        heading = vars(self) | {"folder": self.store.name_of(self.folder)}
        del heading["store"]
        self.store.write(self._name("json"), heading)

    def remove(self) -> None:
        for suffix in ("json", "entries"):
            files.remove(self.store.path(self._name(suffix)))


def load(store: Store, number: int) -> Checkpoint | None:
    """None if there is none, or its heading is damaged."""
    heading = files.read_state(store.path(FOLDER, f"{number}.json"))
    checkpoint = Checkpoint(store, "", "")
    fits = all(type(value) is type(getattr(checkpoint, name, value)) for name, value in heading.items())
    if not fits or heading.get("id") != number or "folder" not in heading:
        return None
    vars(checkpoint).update(heading, folder=store.path_of(heading["folder"]))
    return checkpoint


def load_all(store: Store) -> Iterator[Checkpoint]:
    """Newest first."""
    return filter(None, (load(store, number) for number in store.checkpoint_ids()))


def load_after(store: Store, number: int) -> Iterator[Checkpoint]:
    """Oldest first."""
    return filter(None, (load(store, later) for later in range(number + 1, store.last_id + 1)))


def damaged(store: Store) -> list[int]:
    """The ids of those that cannot be read in full, or that have a damaged copy."""
    return [number for number in store.checkpoint_ids() if not _is_sound(load(store, number))]


def _is_sound(checkpoint: Checkpoint | None) -> bool:
    if not checkpoint:
        return False
    store, is_kept = checkpoint.store, checkpoint.is_loss and not checkpoint.gave_way
    for entry in checkpoint.entries():
        if is_kept and entry.kind == FILE and entry.is_loss and not entry.repository:
            # Reading a full store would take seconds, so of a large copy only the size is checked.
            is_right = entry.size > MEGABYTE or digest_of(store.object_path(entry.content)) == entry.content
            if not (is_right and store.holds(entry.content, entry.size)):
                return False
    return not checkpoint.is_damaged
