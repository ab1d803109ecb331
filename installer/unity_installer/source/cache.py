"""What was fetched or rendered before, by content. An entry that is missing or damaged is simply made again."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import Any

from unity_core import files
from unity_core.system import folders
from unity_installer.blobs import OWNER_ONLY

KEEP = 60


def recall(key: list[str]) -> Any:
    """The JSON value that was kept under this key, or None."""
    try:
        checksum, _, content = _path(key).read_bytes().partition(b"\n")
    except OSError:
        return None
    return json.loads(content) if checksum == _checksum(key, content) else None


def keep(key: list[str], value: object) -> None:
    content, path = json.dumps(value).encode(), _path(key)
    with contextlib.suppress(OSError):
        files.write_atomic(str(path), _checksum(key, content) + b"\n" + content, mode=OWNER_ONLY)
        for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-KEEP]:
            old.unlink()


def _path(key: list[str]) -> Path:
    return Path(folders.cache("templates", _checksum(key, b"").decode()))


def _checksum(key: list[str], content: bytes) -> bytes:
    return hashlib.sha256(json.dumps(key).encode() + content).hexdigest().encode()
