"""Bounded logs of JSON lines that only their owner can read."""

from __future__ import annotations

import json
import os
import time

from unity_core.files import open_private, read_text
from unity_core.journal import parse_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HOOK_FAILURES = "hook-failures.jsonl"
MAX_BYTES = 256 * 1024


def append(path: str, entry: dict[str, Any]) -> None:
    """Add an entry, stamped with `time`. A full log becomes the one older generation that is kept."""
    stamped = {"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), **entry}
    with open_private(path) as file:
        file.write(json.dumps(stamped).encode() + b"\n")
        full = file.tell() > MAX_BYTES
    if full:
        os.replace(path, f"{path}.1")


def read(path: str) -> list[dict[str, Any]]:
    """The entries, oldest first, without any that are torn."""
    lines = f"{read_text(f'{path}.1')}\n{read_text(path)}".split("\n")
    return [entry for line in lines if (entry := parse_line(line))]
