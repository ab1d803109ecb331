"""Parsing JSON without importing `json`, which loads `re` and `functools` and so takes longer than a whole hook."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    """What the C scanner reads from a `json.JSONDecoder`."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(data: str | bytes) -> Any:
    """The same result as `json.loads`, which gets whatever its scanner does not take in one go, and so every error."""
    try:
        from _json import make_scanner

        text = (data if isinstance(data, str) else data.decode()).strip(" \t\r\n")
        value, end = make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        pass
    import json

    return json.loads(data)
