"""A task that is reworded as it is closed, and a line of FINALIZED.md that would change or go."""

from __future__ import annotations

from unity_core.ledger import FINALIZED
from unity_core.ledger.model import clip
from unity_hooks.laws.call import ToolCall
from unity_hooks.laws.ledger_books import ARCHIVE, Books, books_of
from unity_hooks.laws.rulings import Ruling

CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


def check(call: ToolCall, law: Ruling) -> None:
    books = books_of(call)
    if books.reworded:
        law.broken(
            f"Keep the words and notes of {clip(books.reworded[0].text, 200)!r}, and change only its box to [x]. "
            "Put the outcome in a note below it, as `unity tasks done ID --note TEXT` does."
        )
    if FINALIZED in books.unforeseen:
        # An edit of docs/*.md is not aimed at the ledger, and will most likely leave it as it is.
        sweeping = len({write.path for write in call.all_writes if write.kind == "edit"}) > 1
        if sweeping or books.in_conflict(FINALIZED):
            law.remind("FINALIZED.md only grows. Check that this leaves each entry as it was.")
        else:
            law.broken(f"FINALIZED.md only grows, and this would rewrite it. Append with `>>` or Edit. {ARCHIVE}")
    elif line := _first_dropped(books):
        law.broken(
            f"FINALIZED.md only grows, and this would change or remove {clip(line, 200)!r}. "
            "Leave every line as it is, and append a correction at the end."
        )


def _first_dropped(books: Books) -> str:
    if books.before.get(FINALIZED) == books.after.get(FINALIZED):
        return ""
    before, after = (map(str.strip, texts[FINALIZED].split("\n")) for texts in (books.before, books.after))
    # Searching an iterator uses it up, so the order counts. Whoever resolves a merge may choose the order.
    remaining = set(after) if books.in_conflict(FINALIZED) else after
    return next(
        (line for line in filter(None, before) if not line.startswith(CONFLICT_MARKS) and line not in remaining), ""
    )
