"""Unity's marked block in an ignore file. Every byte outside it stays as it is."""

import codecs
import re
from collections.abc import Collection

BEGIN = "# >>> unity >>>"
END = "# <<< unity <<<"


def escape(path: str) -> str:
    """A pattern that matches this path and no other."""
    return re.sub(r"([\\*?\[ ])", r"\\\1", path)


def block_of(data: bytes) -> list[str] | None:
    """The lines between the markers; None if there is no block."""
    _, block, _ = _split(data, ())
    return None if block is None else [_rule(line) for line in block]


def with_block(data: bytes, rules: list[str], ours: Collection[str]) -> bytes:
    """Make the block hold `rules`, or remove it if there are none.

    A line in the block that is not among `ours` is the user's, and moves to just below it.
    """
    ours = {rule.lower() for rule in (*ours, *rules)}
    before, block, after = _split(data, ours)
    if rules and block is not None and [_rule(line) for line in block if _rule(line).lower() in ours] == rules:
        return data
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    theirs = b"".join(line for line in block or () if _rule(line) and _rule(line).lower() not in ours)
    if not rules:
        return before + theirs + after
    if before.removeprefix(codecs.BOM_UTF8) and not before.endswith(b"\n"):
        before += newline
    return before + b"".join(rule.encode() + newline for rule in (BEGIN, *rules, END)) + theirs + after


def _rule(line: bytes) -> str:
    return line.decode(errors="replace").strip()


def _split(data: bytes, ours: Collection[str]) -> tuple[bytes, list[bytes] | None, bytes]:
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    lines = data.removeprefix(bom).splitlines(keepends=True)
    rules = [_rule(line).lower() for line in lines]
    if BEGIN not in rules:
        return data, None, b""
    first = rules.index(BEGIN) + 1
    if END in rules[first:]:
        last = rules.index(END, first)
        rest = last + 1
    else:
        last = rest = next((index for index in range(first, len(lines)) if rules[index] not in ours), len(lines))
    return bom + b"".join(lines[: first - 1]), lines[first:last], b"".join(lines[rest:])
