"""Adding to and taking from JSON that may have comments, with every other character left as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from unity_core import files

Path = Sequence[str | int]

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()
INDENT = "  "


class _Item(NamedTuple):
    """A member of an object, or an element of an array."""

    key: str | int
    start: int
    value_start: int
    end: int


def parse(text: str, name: str) -> dict[str, Any]:
    return files.parse_object(_bare(text).encode(), name)


def is_same_but_for_spacing(first: str, second: str) -> bool:
    return re.findall(rf"{_STRING}|\S", first) == re.findall(rf"{_STRING}|\S", second)


def append(text: str, path: Sequence[str], element: object) -> str:
    """Add to the end of the array at `path`, which is made if it is missing."""
    bare = _bare(text)
    if not bare.strip():
        return append(text + ("" if text.endswith("\n") or not text.strip("\ufeff") else "\n") + "{}\n", path, element)
    opening = bare.index("{")
    for depth, key in enumerate(path):
        if not (found := _find(bare, opening, key)):
            value: object = [element]
            for inner in reversed(path[depth + 1 :]):
                value = {inner: value}
            return _insert(text, bare, opening, f"{json.dumps(key)}: {json.dumps(value, indent=INDENT)}")
        opening = found.value_start
    return _insert(text, bare, opening, json.dumps(element, indent=INDENT))


def remove(text: str, path: Path) -> str:
    bare = _bare(text)
    item = _Item("", 0, bare.index("{"), 0)
    for key in path:
        item = _find(bare, item.value_start, key) or item
    following, preceding = len(bare) - len(bare[item.end :].lstrip()), len(bare[: item.start].rstrip()) - 1
    head, tail = text[: item.start], text[item.end :]
    if bare[following] == ",":
        tail = text[item.end : following] + text[following + 1 :]
    elif bare[preceding] == ",":
        head = text[:preceding] + text[preceding + 1 : item.start]
    had_its_own_lines = tail.startswith(("\n", "\r\n"))
    return (head.rstrip() if had_its_own_lines else head) + tail


def _bare(text: str) -> str:
    """With spaces in place of the comments and a byte-order mark, so that each position stays."""

    def blanked(token: re.Match[str]) -> str:
        return token[0] if token[0].startswith('"') else re.sub(r"[^\n]", " ", token[0])

    return re.sub(rf"{_STRING}|//[^\n]*|/\*.*?\*/|^\ufeff", blanked, text, flags=re.DOTALL)


def _items(bare: str, opening: int) -> list[_Item]:
    items: list[_Item] = []
    start = _skip(bare, opening + 1)
    while bare[start] not in "]}":
        key, after_key = _DECODER.raw_decode(bare, start) if bare[opening] == "{" else (len(items), start)
        value_start = _skip(bare, after_key)
        items.append(_Item(key, start, value_start, _DECODER.raw_decode(bare, value_start)[1]))
        start = _skip(bare, items[-1].end)
    return items


def _skip(bare: str, position: int) -> int:
    separators = _SEPARATORS.match(bare, position)
    return separators.end() if separators else position


def _find(bare: str, opening: int, key: str | int) -> _Item | None:
    """Of two members with one name, the last counts."""
    return {item.key: item for item in _items(bare, opening)}.get(key)


def _insert(text: str, bare: str, opening: int, new: str) -> str:
    items = _items(bare, opening)
    last_end = items[-1].end if items else opening + 1
    closing = _skip(bare, last_end)
    after_comments = len(text[:closing].rstrip())
    line = bare[bare.rfind("\n", 0, opening) + 1 : opening + 1]
    newline = ("\r\n" if "\r\n" in text else "\n") + re.split(r"\S", line)[0]
    added = "".join(newline + INDENT + each for each in new.split("\n"))
    added += "" if "\n" in text[after_comments:closing] else newline
    return text[:last_end] + ("," if items else "") + text[last_end:after_comments] + added + text[after_comments:]
