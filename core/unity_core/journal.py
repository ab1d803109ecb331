"""Files of lines that only grow, that only their owner can read, and that a crash may have left torn."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Iterator
from functools import partial

from unity_core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

# Well above any line that holds a reply. Longer ones are images and files.
MAX_LINE_BYTES = 8 * 1024 * 1024
MAX_LOG_BYTES = 256 * 1024


def local_time(precise: bool = False) -> str:
    """Now, as a text that people can read and that sorts by time."""
    seconds, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds)) + (f".{milliseconds:03}" if precise else "")


def append_lines(path: str, lines: bytes) -> None:
    """Add whole lines. They start on a line of their own, whatever the file ended in."""
    with files.open_private(path) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        file.write(lines if file.read(1) in (b"", b"\n") else b"\n" + lines)


def append_objects(path: str, entries: Iterable[object]) -> None:
    append_lines(path, as_lines(entries))


def as_lines(entries: Iterable[object]) -> bytes:
    encode = json.JSONEncoder(separators=(",", ":")).encode
    return "".join(encode(entry) + "\n" for entry in entries).encode()


def read_tail(path: str, limit: int) -> str:
    """The whole lines among the last `limit` bytes; "" if the file cannot be read."""
    try:
        with open(path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            start = file.seek(max(0, size - limit))
            tail = file.read(size - start)
    except OSError:
        return ""
    return (tail.partition(b"\n")[2] if start else tail).decode("utf-8-sig", "replace").replace("\r\n", "\n")


def lines_of(file: BinaryIO) -> Iterator[bytes]:
    """Each line in bounded memory: one that is too long comes in pieces, none of which is valid JSON."""
    return iter(partial(file.readline, MAX_LINE_BYTES), b"")


def parse_line(line: str | bytes) -> dict[str, Any]:
    """The JSON object on a line; empty if it is torn or anything else."""
    try:
        value = json.loads(line if isinstance(line, str) else line.decode("utf-8", "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def log(path: str, entry: dict[str, Any]) -> None:
    """Add an entry to a bounded log, stamped with `time`. A full log becomes the one older generation that is kept."""
    append_objects(path, [{"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), **entry}])
    if os.path.getsize(path) > MAX_LOG_BYTES:
        os.replace(path, f"{path}.1")


def read_log(path: str) -> list[dict[str, Any]]:
    """The entries, oldest first."""
    return read_objects(f"{path}.1", MAX_LINE_BYTES) + read_objects(path, MAX_LINE_BYTES)


def read_objects(path: str, limit: int) -> list[dict[str, Any]]:
    """Those among the last `limit` bytes, without any that are torn."""
    return list(filter(None, map(parse_line, read_tail(path, limit).split("\n"))))
