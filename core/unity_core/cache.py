"""A result that is kept because it is slow to make. It counts only if it is whole, and came from the same input."""

from __future__ import annotations

import json
from binascii import crc32  # hashlib would cost a hook 3 ms.

from unity_core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def recall(path: str, made_from: bytes) -> Any:
    """The JSON value that was kept for this input, or None."""
    try:
        with open(path, "rb") as file:
            seal, body = file.readline(), file.read()
    except OSError:
        return None
    return json.loads(body) if seal == _seal(made_from, body) else None


def keep(path: str, made_from: bytes, value: object, *, mode: int | None = 0o600) -> None:
    body = json.dumps(value).encode()
    try:
        files.write_atomic(path, _seal(made_from, body) + body, mode=mode)
    except OSError:
        pass  # The next run is slower, and no less right.


def _seal(made_from: bytes, body: bytes) -> bytes:
    return b"%x %08x %08x\n" % (len(made_from), crc32(made_from), crc32(body))
