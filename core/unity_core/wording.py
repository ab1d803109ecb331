"""Turns of phrase that several packages print."""

import re
from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def first_few(items: Sequence[str], limit: int, total: int | None = None) -> list[str]:
    """Up to `limit` items, and then "and 7 more". Give `total` if `items` is itself only the start."""
    shown = list(items[:limit])
    left_out = (len(items) if total is None else total) - len(shown)
    return [*shown, f"and {left_out:,} more"] if left_out > 0 else shown


def listed(names: Sequence[str], limit: int, total: int | None = None) -> str:
    """`first_few` on one line, as in "a, b and 7 more"."""
    shown = names[:limit]
    more = first_few(names, limit, total)[len(shown) :]
    return " ".join([", ".join(shown), *more])


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3].rstrip() + "..."


def with_cut_note(text: str, characters_cut: int) -> str:
    return f"{text} [cut: {characters_cut:,} more characters]" if characters_cut else text


def printable(text: str) -> str:
    """With escapes for what must not reach a terminal: a line break, its own codes, or bytes that are not text."""
    if text.isprintable():
        return text
    escaped = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return escaped.replace("\\udc", "\\x")  # As Python keeps a byte that is not UTF-8.


def on_one_line(text: str) -> str:
    """With a space for each of those."""
    return "".join(char if char.isprintable() else " " for char in text)


def words_in(name: str) -> list[str]:
    """`drop` and `table` for drop-table, drop_table or dropTable."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", name)]
