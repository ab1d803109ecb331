"""How saved files are named to the user."""

import os

from unity_core.wording import listed, printable
from unity_safety.undo.checkpoints.entries import FOLDER, REF, Entry


class Casualties:
    """The first few names of the unsaved work that a command took, and how many there are."""

    SHOWN = 3

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.names: list[str] = []
        self.total = 0
        self.any_vanished = False

    def add(self, entry: Entry) -> None:
        entry.told = True
        self.total += 1
        if len(self.names) < self.SHOWN:
            self.names.append(shown_name(entry, self.folder))

    def __str__(self) -> str:
        return listed(self.names, self.SHOWN, self.total)


def shown_name(entry: Entry, folder: str) -> str:
    if entry.kind == REF:
        from unity_safety.undo.checkpoints import refs

        return printable(refs.title(entry))
    return shown_path(entry.path, folder) + (os.sep if entry.kind == FOLDER else "")


def shown_path(path: str, folder: str) -> str:
    return "." if path == folder else printable(path.removeprefix(os.path.join(folder, "")))
