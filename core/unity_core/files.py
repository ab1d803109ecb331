"""Reading and writing files that other processes share."""

from __future__ import annotations

import os

from unity_core import quick_json
from unity_core.errors import UnityError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import Any

MAX_JSON_BYTES = 16 * 1024 * 1024
TEMP_SUFFIX = ".unity-tmp"


def read_text(path: str, limit: int = -1) -> str:
    """Up to `limit` characters of a file, or "" if it cannot be read."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(limit)
    except OSError:
        return ""


def parse_object(data: bytes, name: str) -> dict[str, Any]:
    """A JSON object that a person may have edited. An empty file is an empty object."""
    if len(data) > MAX_JSON_BYTES:
        raise UnityError(f"{name} is larger than the limit of {MAX_JSON_BYTES >> 20} MB.")
    if not data.removeprefix(b"\xef\xbb\xbf").strip():
        return {}
    try:
        value = quick_json.loads(data)
    except ValueError as error:
        from json import JSONDecodeError

        if not isinstance(error, JSONDecodeError):
            raise UnityError(f"{name} cannot be read ({error}).", fix="Save it as UTF-8 JSON.") from None
        raise UnityError(
            f"{name} is not valid JSON (line {error.lineno}, column {error.colno}: {error.msg}).",
            fix="Fix that line (JSON has no comments and no trailing commas), then run the command again.",
        ) from None
    except RecursionError:
        raise UnityError(f"{name} is nested too deeply.") from None
    if not isinstance(value, dict):
        raise UnityError(f"{name} must hold a JSON object, as in {{}}.")
    return value


def read_object(path: str) -> dict[str, Any]:
    """The JSON object in a file; empty if there is no file. Raises UnityError if it is malformed."""
    try:
        with open(path, "rb") as file:
            return parse_object(file.read(MAX_JSON_BYTES + 1), path)
    except (FileNotFoundError, NotADirectoryError):
        return {}


def read_state(path: str) -> dict[str, Any]:
    """Like `read_object`, for state that can be rebuilt: a torn file counts as empty."""
    try:
        return read_object(path)
    except (UnityError, OSError):
        return {}


def dump_json(value: object) -> bytes:
    import json

    # A lone surrogate is valid in JSON but not in UTF-8; backslashreplace writes it as its JSON escape.
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")


def write_atomic(path: str, data: bytes | str, *, mode: int | None = None, durable: bool = False) -> None:
    """Replace a file in one step. A symlink stays a link, and the file keeps its owner and, by default, its mode."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    before = os.stat(path) if os.path.exists(path) else None
    if mode is None and before:
        mode = before.st_mode & 0o7777
    temp = f"{path}.{os.urandom(4).hex()}{TEMP_SUFFIX}"
    try:
        with open(
            temp, "xb", opener=lambda name, flags: os.open(name, flags, 0o666 if mode is None else 0o600)
        ) as file:
            file.write(data.encode("utf-8", "replace") if isinstance(data, str) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if before and hasattr(os, "chown"):
            try:  # Or root, in a container that mounts the project, would lock the user out of their own file.
                os.chown(temp, before.st_uid, before.st_gid)
            except OSError:
                pass  # Only root may give a file away.
        if mode is not None:
            os.chmod(temp, mode)
        os.replace(temp, path)
    except BaseException:
        remove(temp)
        raise


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def lock(path: str, timeout: float = 10) -> AbstractContextManager[object]:
    """An exclusive lock, freed when its process dies. Raises TimeoutError."""
    from filelock import FileLock  # Slower to import than a whole hook run.

    return FileLock(path, timeout=timeout)
