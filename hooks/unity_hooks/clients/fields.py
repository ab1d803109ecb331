"""Values in a client's JSON, by a dotted path."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Data = dict[str, Any]


def field(data: object, path: str) -> Any:
    for name in path.split("."):
        data = data.get(name) if isinstance(data, dict) else None
    return data


def text(data: object, path: str) -> str:
    return str(field(data, path) or "")
