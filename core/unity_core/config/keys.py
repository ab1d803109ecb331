"""Keys as people spell them: nested or dotted, in any letter case, with dashes, underscores or neither."""

from __future__ import annotations

from collections.abc import Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_DEPTH = 16


def fold(key: str) -> str:
    """What all the spellings of a key have in common."""
    return "".join(key.lower().split()).replace("_", "").replace("-", "")


def merged(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """People paste a second `guard` block below the first, and JSON alone would drop the first without a word."""
    data: dict[str, Any] = {}
    for name, value in pairs:
        earlier = data.get(name)
        if isinstance(earlier, dict) and isinstance(value, dict):
            data[name] = merged([*earlier.items(), *value.items()])
        elif isinstance(earlier, list) and isinstance(value, list):
            data[name] = earlier + value
        else:
            data[name] = value
    return data


def entries(data: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value in a settings file, under its dotted key as it is spelled there."""
    for name, value in data.items():
        key = prefix + name.strip()
        if isinstance(value, dict) and key.count(".") < MAX_DEPTH:
            yield from entries(value, f"{key}.")
        else:
            yield key, value


def forget(data: dict[str, Any], key: str, prefix: str = "") -> None:
    """Remove a key in every spelling, and any group that this leaves empty."""
    for name, value in list(data.items()):
        here = fold(prefix + name)
        if here == fold(key):
            del data[name]
        elif value and isinstance(value, dict) and fold(key).startswith(f"{here}."):
            forget(value, key, f"{here}.")
            if not value:
                del data[name]


def put(data: dict[str, Any], key: str, value: object) -> None:
    group, dot, rest = key.partition(".")
    group = next((name for name in data if fold(name) == fold(group)), group)
    if dot and isinstance(data.setdefault(group, {}), dict):
        put(data[group], rest, value)
    else:
        data[key] = value
