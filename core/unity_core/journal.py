"""Files of lines that only grow, that only their owner can read, and that a crash may have left torn."""

from __future__ import annotations

import os
import sys
import time

from unity_core import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextlib import AbstractContextManager
    from typing import Any, BinaryIO

# Well above any line that holds a reply. Longer ones are images and files.
MAX_LINE_BYTES = 8 * 1024 * 1024
LOCK_SECONDS = 5


def local_time(precise: bool = False) -> str:
    """Now, as a text that people can read and that sorts by time."""
    seconds, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds)) + (f".{milliseconds:03}" if precise else "")


def quick_lock(path: str) -> AbstractContextManager[object]:
    """Like `files.lock`, for hooks that run on every turn: importing filelock would triple their time.

    It goes ahead unlocked rather than hold up the user, so readers must cope with a repeated or torn line.
    """
    if sys.platform == "win32":
        from unity_core.files import lock

        return lock(path)
    import fcntl

    file = _open_private(path)
    deadline = time.monotonic() + LOCK_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            time.sleep(0.005)
        except OSError:  # Some cluster file systems have no locks.
            break
    return file


def _open_private(path: str) -> BinaryIO:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600))


def append_lines(path: str, lines: bytes) -> None:
    """Add whole lines. They start on a line of their own, whatever the file ended in."""
    with _open_private(path) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        file.write(lines if file.read(1) in (b"", b"\n") else b"\n" + lines)


def append_objects(path: str, entries: list[dict[str, Any]]) -> None:
    append_lines(path, "".join(quick_json.dumps(entry) + "\n" for entry in entries).encode())


def read_tail(path: str, limit: int) -> str:
    """The whole lines among the last `limit` bytes; "" if the file cannot be read."""
    try:
        with open(path, "rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - limit))
            tail = file.read(limit)
    except OSError:
        return ""
    return (tail.partition(b"\n")[2] if start else tail).decode("utf-8-sig", "replace").replace("\r\n", "\n")


def lines_of(file: BinaryIO) -> Iterator[bytes]:
    """Each line in bounded memory: one that is too long comes in pieces, none of which is valid JSON."""
    return iter(lambda: file.readline(MAX_LINE_BYTES), b"")


def parse_line(line: str | bytes) -> dict[str, Any]:
    """The JSON object on a line; empty if it is torn or anything else."""
    if not line.strip():  # Spares a hook the import that an error costs.
        return {}
    try:
        value = quick_json.loads(line if isinstance(line, str) else line.decode("utf-8", "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
