"""Reading and writing files that other processes share."""

from __future__ import annotations

import json
import os

from unity_core.errors import UnityError
from unity_core.system import platforms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

MAX_JSON_BYTES = 16 * 1024 * 1024
TEMP_SUFFIX = ".unity-tmp"


def read_text(path: str, limit: int = MAX_JSON_BYTES) -> str:
    """Up to `limit` characters of a file, or "" if it cannot be read."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            # Asking for the limit would allocate all of it. A pipe has no size.
            return file.read(min(os.fstat(file.fileno()).st_size, limit) or limit)
    except OSError:
        return ""


def parse_object(data: bytes, name: str, **decoding: Any) -> dict[str, Any]:
    """A JSON object that a person may have edited. An empty file is an empty object."""
    if len(data) > MAX_JSON_BYTES:
        raise UnityError(f"{name} is larger than the limit of {MAX_JSON_BYTES >> 20} MB.")
    if not data.removeprefix(b"\xef\xbb\xbf").strip():
        return {}
    try:
        value = json.loads(data, **decoding)
    except json.JSONDecodeError as error:
        raise UnityError(
            f"{name} is not valid JSON (line {error.lineno}, column {error.colno}: {error.msg}).",
            fix="Fix that line (JSON has no comments and no trailing commas), then run the command again.",
        ) from None
    except ValueError as error:
        raise UnityError(f"{name} cannot be read ({error}).", fix="Save it as UTF-8 JSON.") from None
    except RecursionError:
        raise UnityError(f"{name} is nested too deeply.") from None
    if not isinstance(value, dict):
        raise UnityError(f"{name} must hold a JSON object, as in {{}}.")
    return value


def read_object(path: str, **decoding: Any) -> dict[str, Any]:
    """The JSON object in a file; empty if there is no file. Raises UnityError if it is malformed."""
    try:
        with open(path, "rb") as file:
            size = min(os.fstat(file.fileno()).st_size, MAX_JSON_BYTES) or MAX_JSON_BYTES
            return parse_object(file.read(size + 1), path, **decoding)
    except (FileNotFoundError, NotADirectoryError):
        return {}


def read_state(path: str) -> dict[str, Any]:
    """Like `read_object`, for state that can be rebuilt: a torn file counts as empty."""
    try:
        return read_object(path)
    except (UnityError, OSError):
        return {}


def dump_json(value: object) -> bytes:
    # A lone surrogate is valid in JSON but not in UTF-8; backslashreplace writes it as its JSON escape.
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")


def write_atomic(path: str, data: bytes | str, *, mode: int | None = None, durable: bool = False) -> None:
    """Replace a file in one step. A symlink stays a link, and the file keeps its owner and, by default, its mode."""
    path = os.path.realpath(path)
    make_folders(os.path.dirname(path))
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
        platforms.give_to_owner_of(temp, path if before else os.path.dirname(path))
        if mode is not None:
            os.chmod(temp, mode)
        platforms.replace(temp, path)
    except BaseException:
        remove(temp)
        raise


def names_in(folder: str) -> list[str]:
    """Empty if it cannot be listed."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def make_folders(path: str, mode: int = 0o777) -> None:
    """Create a folder and any that are missing above it, each for the owner of the one that holds it."""
    if not path or os.path.isdir(path):
        return
    parent = os.path.dirname(path)
    if parent != path:
        make_folders(parent)
    os.makedirs(path, mode, exist_ok=True)
    platforms.give_to_owner_of(path, parent or ".")


def open_private(path: str) -> BinaryIO:
    """Open a file for reading and appending. A new one can be read by its owner alone."""
    make_folders(os.path.dirname(path))
    is_new = not os.path.exists(path)
    file = open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    if is_new:
        platforms.give_to_owner_of(path, os.path.dirname(path))
    return file


def create_private(path: str) -> BinaryIO:
    """A new file for its owner alone, in place of any that is there. Its folder must exist."""
    remove(path)
    file = open(path, "x+b", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    platforms.give_to_owner_of(path, os.path.dirname(path))
    return file
