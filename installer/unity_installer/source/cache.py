"""What was fetched or rendered before, by content. An entry that is missing or damaged is simply made again."""

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import Any

from unity_core import cache
from unity_core.system import folders

KEEP = 60


def recall(key: list[str]) -> Any:
    return cache.recall(str(_path(key)), json.dumps(key).encode())


def keep(key: list[str], value: object) -> None:
    path = _path(key)
    cache.keep(str(path), json.dumps(key).encode(), value)
    with contextlib.suppress(OSError):
        for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-KEEP]:
            old.unlink()


def _path(key: list[str]) -> Path:
    return Path(folders.cache("templates", hashlib.sha256(json.dumps(key).encode()).hexdigest()))
