"""Text on its way through a pipe or into a file, worked out only if something needs to read it."""

from __future__ import annotations

from collections.abc import Callable

from unity_shell.limits import Budget
from unity_shell.marks import UNKNOWN


class Stream:
    def __init__(self, budget: Budget, *pieces: str | Callable[[], str]) -> None:
        self.budget = budget
        self.pieces = list(pieces)
        self.is_shown = False  # It is the command's own output.
        self.passed_to: Stream | None = None  # The output of a filter that reads it.
        self.passed_whole = False

    def onward(self, *, complete: bool) -> list[Stream]:
        """This stream, and those that its text goes on to. With `complete`, only as far as all of it does."""
        streams, stream = {self: None}, self
        while stream.passed_to and stream.passed_to not in streams and (stream.passed_whole or not complete):
            stream = stream.passed_to
            streams[stream] = None
        return list(streams)

    def reaches_model(self, *, complete: bool) -> bool:
        return self.onward(complete=complete)[-1].is_shown

    def add(self, piece: str | Callable[[], str]) -> None:
        self.pieces.append(piece)

    def text(self) -> str:
        pieces, self.pieces = self.pieces, [UNKNOWN]  # What a stream finds if it reads itself, as in `cat f > f`.
        texts = [piece if isinstance(piece, str) else piece() for piece in pieces]
        self.budget.spend_text(sum(map(len, texts)))
        self.pieces = [text := "".join(texts)]
        return text
