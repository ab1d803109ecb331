"""Telling whether a round of a loop changed anything."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress

from unity_core.errors import UnityError
from unity_dispatch.records import DispatchRecord
from unity_dispatch.review.work import changes

# A larger file is known by its size and time.
MAX_READ_BYTES = 256 * 1024


def fingerprint(record: DispatchRecord) -> str:
    """The same for as long as nothing changes in the dispatch's folder, but for what git ignores."""
    digest = hashlib.sha256()
    try:
        with changes(record) as found:
            digest.update(str(found.head).encode())
            paths = [os.path.join(found.checkout, name) for name in found.uncommitted()]
    except UnityError:
        paths = sorted(os.path.join(folder, name) for folder, _, names in os.walk(record.cwd) for name in names)
    for path in (*paths, os.path.join(record.cwd, "IMPLEMENTATION_PLAN.md")):  # A project may ignore the plan.
        digest.update(os.fsencode(path))
        with suppress(OSError):
            digest.update(_content_mark(path))
    return digest.hexdigest()


def _content_mark(path: str) -> bytes:
    status = os.lstat(path)
    if not os.path.isfile(path) or status.st_size > MAX_READ_BYTES:
        return f"{status.st_size} {status.st_mtime_ns}".encode()
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
