"""A checkpoint: what one command put at risk. `ID.json` describes it, and `ID.entries` has a line for each entry."""

import json
import time
from collections.abc import Iterable, Iterator
from itertools import chain

from unity_core import files
from unity_core.system import platforms
from unity_safety.undo.checkpoints.entries import Entry
from unity_safety.undo.checkpoints.store import BLOCK, Store, on_disk

FOLDER = "checkpoints"
# What changed the files. BETWEEN is anything that happened while no command ran.
COMMAND, BETWEEN, UNDO = "command", "between", "undo"


class Checkpoint:
    def __init__(self, store: Store, folder: str, cause: str, command: str = "", session: str = "") -> None:
        self.store = store
        self.folder = folder  # The worktree that it belongs to.
        self.cause = cause
        self.command = command
        self.session = session
        self.id = 0  # Given when it is first written.
        self.time = time.time()
        self.call = ""  # Which run of a command it is for.
        self.settled = False  # The command is over, so the entries say what it took.
        self.taken = 0  # How many do.
        self.in_passing = False  # All of those changed only in passing.

    def _name(self, suffix: str) -> str:
        return f"{FOLDER}/{self.id}.{suffix}"

    def entries(self) -> Iterator[Entry]:
        if self.id:
            with open(self.store.path(self._name("entries")), "rb") as file:
                for line in file:
                    yield Entry.from_json(self.store, json.loads(line))

    def write(self, entries: Iterable[Entry]) -> None:
        """Replace the entries in one step. They stream through, and may come from `entries()`. None, no checkpoint."""
        entries = iter(entries)
        if not (first := next(entries, None)):
            return
        store, taken, in_passing = self.store, 0, 0
        incoming = f"entries{files.TEMP_SUFFIX}"
        try:
            with store.create(incoming) as file:
                for entry in chain([first], entries):
                    file.write(json.dumps(entry.to_json(store), separators=(",", ":")).encode() + b"\n")
                    taken += entry.taken
                    in_passing += entry.in_passing
                size = file.tell()
            if not self.id:
                files.make_folders(store.path(FOLDER), 0o700)
                self.id = store.last_id = store.last_id + 1
                store.size += on_disk(size) + BLOCK
            platforms.replace(store.path(incoming), store.path(self._name("entries")))
        finally:
            files.remove(store.path(incoming))
        self.taken, self.in_passing = taken, 0 < taken == in_passing
        heading = vars(self) | {"folder": store.name_of(self.folder)}
        del heading["store"]
        store.write(self._name("json"), heading)

    def remove(self) -> None:
        for suffix in ("json", "entries"):
            files.remove(self.store.path(self._name(suffix)))


def load(store: Store, number: int) -> Checkpoint | None:
    heading = files.read_state(store.path(FOLDER, f"{number}.json"))
    if not heading:
        return None
    checkpoint = Checkpoint(store, "", "")
    vars(checkpoint).update(heading, folder=store.path_of(heading["folder"]))
    return checkpoint


def load_all(store: Store) -> Iterator[Checkpoint]:
    """Newest first."""
    return filter(None, (load(store, number) for number in store.checkpoint_ids()))
