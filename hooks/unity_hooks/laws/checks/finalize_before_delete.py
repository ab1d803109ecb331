"""A task that would leave the ledger while FINALIZED.md lacks it."""

from __future__ import annotations

from unity_core.ledger import FINALIZED
from unity_core.ledger.model import clip
from unity_hooks.laws.call import ToolCall
from unity_hooks.laws.ledger_books import ARCHIVE, books_of
from unity_hooks.laws.rulings import Ruling


def check(call: ToolCall, law: Ruling) -> None:
    books = books_of(call)
    if books.lost:
        others = f" (and {len(books.lost) - 1} more)" if len(books.lost) > 1 else ""
        law.broken(
            f"{clip(books.lost[0].text, 200)!r}{others} would leave the ledger, but is not in FINALIZED.md. {ARCHIVE} "
            "To move a task to another tier, add it there first."
        )
    elif books.unforeseen - {FINALIZED}:
        law.remind(f"Check that this rewrite of the ledger loses no task. {ARCHIVE}")
