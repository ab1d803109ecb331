"""A cache of the usage file as it was read, so that a report parses only the lines that are new.

It is used only if it is whole and the file still starts with the very bytes that it was made from.
"""

from __future__ import annotations

import marshal
import os
import sys
from typing import NamedTuple, cast
from zlib import crc32

from unity_core import files
from unity_core.usage.requests import Origin, Requests
from unity_core.usage.summary import Cost, Span, Summary

NAME = "usage.cache"
# The packed requests lie beside it, so that they are read and written with no copy in memory.
PACKED_SUFFIX = ".requests"
# Raise the number whenever lines are read or merged in another way. Python's own format changes with its version.
LAYOUT = f"3 {sys.version}".encode()
_CHECK_BYTES = 4
_BLOCK_BYTES = 1 << 18


class Snapshot(NamedTuple):
    size: int
    checksum: int
    requests: Requests
    summary: Summary


def save(path: str, snapshot: Snapshot) -> None:
    if not os.path.isdir(os.path.dirname(path)):
        return  # Unity is not installed, so git would not ignore it.
    requests = snapshot.requests
    origins = list(map(tuple, requests.origins))
    spans = [(tuple(origin), *rest) for origin, *rest in snapshot.summary.spans]
    costs = list(map(tuple, snapshot.summary.costs))
    fields = (snapshot.size, snapshot.checksum, crc32(requests.packed), origins, requests.index, spans, costs)
    data = marshal.dumps(fields)
    try:
        files.write_atomic(path + PACKED_SUFFIX, cast("bytes", requests.packed), mode=0o600)
        files.write_atomic(path, _check(data) + data, mode=0o600)
    except OSError:
        pass  # A project that cannot be written is only slower.


def load(path: str, usage_file: str) -> Snapshot | None:
    try:
        with open(path, "rb") as file:
            check, data = file.read(_CHECK_BYTES), file.read()
        if check != _check(data):
            return None
        size, checksum, packed_checksum, origins, index, spans, costs = marshal.loads(data)
        with open(path + PACKED_SUFFIX, "rb") as file:
            packed = bytearray(os.fstat(file.fileno()).st_size)
            file.readinto(packed)
        if crc32(packed) != packed_checksum or _checksum_of_start(usage_file, size) != checksum:
            return None
    except (OSError, ValueError, EOFError, TypeError):
        return None
    summary = Summary([Span(Origin(*origin), *rest) for origin, *rest in spans], list(map(Cost._make, costs)))
    return Snapshot(size, checksum, Requests(map(Origin._make, origins), packed, index), summary)


def _check(data: bytes) -> bytes:
    return crc32(data, crc32(LAYOUT)).to_bytes(_CHECK_BYTES)


def _checksum_of_start(path: str, size: int) -> int | None:
    checksum = 0
    with open(path, "rb") as file:
        while size:
            if not (block := file.read(min(size, _BLOCK_BYTES))):
                return None
            checksum = crc32(block, checksum)
            size -= len(block)
    return checksum
