"""One change of one file, as the LAWs see it."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property

from unity_core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_shell.call import Call
    from unity_shell.effects import Switch

LEAVING = ("delete", "move")
EMPTY_NEW = ("touch", "mkdir")
MAX_CHARACTERS = 4_000_000


class Difference:
    """Lines as they were, and as they would be. Some may stand on both sides."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self.old = old
        self.new = new

    @classmethod
    def between(cls, before: str, after: str) -> Difference:
        """From the first line that changes to the last."""
        old, new = (text.split("\n") if text else [] for text in (before, after))
        shorter = min(len(old), len(new))
        head = tail = 0
        while head < shorter and old[head] == new[head]:
            head += 1
        while head + tail < shorter and old[-1 - tail] == new[-1 - tail]:
            tail += 1
        return cls(old[head : len(old) - tail], new[head : len(new) - tail])

    @cached_property
    def added(self) -> str:
        """Without the lines that only move."""
        present = set(self.old)
        return "\n".join(line for line in self.new if line not in present)

    @cached_property
    def lowered(self) -> str:
        return "\n".join(self.new).lower()


class Write:
    """One change of one path in the project.

    `kind` is overwrite, append, edit, empty, delete, move, touch or mkdir. `name` is the path from the project's root,
    with forward slashes. `text_after` gives what the file would hold from what it holds, or None if that is unknown.
    """

    def __init__(self, kind: str, path: str, name: str, text_after: Callable[[str], str | None]) -> None:
        self.kind = kind
        self.path = os.path.normpath(path)
        self.name = name
        self.text_after = text_after
        self.exists = os.path.lexists(path)
        # Where the whole new text is not known: what is known of the text that goes, and of the text that comes.
        self.fragments: Callable[[], list[str]] = lambda: ["", ""]
        self.call: Call | None = None  # None for a file tool.
        self.destination = ""  # Where a move takes it.
        self.moved_from = ""  # Its name until now, if it is moved here from elsewhere in the project.
        self.switches: list[Switch] = []  # Those that come before it in the command.

    @property
    def creates(self) -> bool:
        return not self.exists and self.kind not in LEAVING

    @cached_property
    def before(self) -> str:
        return text_of(self.path)

    @cached_property
    def after(self) -> str | None:
        return self.text_after(self.before)

    @cached_property
    def difference(self) -> Difference:
        if self.kind in (*LEAVING, *EMPTY_NEW):
            return Difference([], [])
        if self.after is not None and len(self.before) < MAX_CHARACTERS:
            return Difference.between(self.before, plain(self.after))
        replaced, added = self.fragments()
        return Difference.between(self.before if self.kind == "overwrite" else replaced, plain(added))

    @cached_property
    def reversed_difference(self) -> Difference:
        """In it, what goes is new. Nothing is said to go unless all that stays is known."""
        if self.kind in LEAVING:
            return Difference.between("", self.before)
        if self.after is None or self.kind in EMPTY_NEW:
            return Difference([], [])
        return Difference(self.difference.new, self.difference.old)


def text_of(path: str) -> str:
    return files.read_text(path, MAX_CHARACTERS) if os.path.isfile(path) else ""


def plain(text: str) -> str:
    """As the file tools show it."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
