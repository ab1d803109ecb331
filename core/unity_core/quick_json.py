"""JSON without importing `json`, which loads `re` and `functools` and so takes longer than the rest of a hook.

These call the C half of that module. Whatever it does not take in one go, every error included, goes to `json` itself.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    """What the scanner reads from a `json.JSONDecoder`."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(data: str | bytes) -> Any:
    try:
        import _json

        text = (data if isinstance(data, str) else data.decode()).strip(" \t\r\n")
        value, end = _json.make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        pass
    import json

    return json.loads(data)


def _refuse(value: object) -> None:
    raise TypeError


def dumps(value: object) -> str:
    """On one line, in ASCII, with no spaces."""
    try:
        import _json

        quote = _json.encode_basestring_ascii
        encode = _json.make_encoder({}, _refuse, quote, None, ":", ",", False, False, True)
        return "".join(encode(value, 0))
    except Exception:
        import json

        return json.dumps(value, separators=(",", ":"))
