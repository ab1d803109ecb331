"""The text that a client is given to run: by option, as an operand, in a file or on its input."""

import os
from collections.abc import Iterator
from functools import lru_cache

from unity_safety.guard.packs.loading import PackEntry
from unity_safety.guard.packs.use import Use
from unity_shell.call import Call
from unity_shell.effects import FileRead
from unity_shell.limits import OutOfTime, Unreadable
from unity_shell.marks import UNKNOWN
from unity_shell.stream import Stream
from unity_shell.trace import Trace

MAX_FILE_BYTES = 32 * 1024 * 1024
_SCRIPT_ENDINGS = (".sql", ".psql", ".cql", ".js")
# Python's own modules, by a file's ending. It has none for the others.
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "", ".lz4": ""}


def texts(use: Use, entry: PackEntry) -> Iterator[str]:
    """In `text`, `...` takes every operand. In `files`, `.sql` takes those that end so."""
    operands = [arg for arg in use.args if not arg.startswith("-")]
    yield from values(use.args, entry.text_options)
    if "..." in entry.text_options:
        yield from operands
    endings = tuple(name for name in entry.file_options if name.startswith("."))
    named = [arg.lstrip("@") for arg in operands if arg.lower().endswith(endings)]
    for path in dict.fromkeys([*values(use.args, entry.file_options), *named]):
        yield read(use.call, path)
    yield from _input(use)


def _input(use: Use) -> Iterator[str]:
    """The trace leaves out the text of a large or compressed file, but knows which file it is."""
    text = use.call.read_input()
    yield text
    for file in piped_files(use) if UNKNOWN in text else []:
        if file.path.lower().endswith((*_SCRIPT_ENDINGS, *_COMPRESSIONS)):
            yield read(file.call, file.path)


def piped_files(use: Use) -> list[FileRead]:
    """The files whose text reaches the call's input."""
    return _files_by_stream(use.scene.trace).get(use.call.input, [])


@lru_cache(maxsize=1)
def _files_by_stream(trace: Trace) -> dict[Stream | None, list[FileRead]]:
    found: dict[Stream | None, list[FileRead]] = {}
    for file in trace.reads:
        for stream in file.output.onward(complete=True):
            found.setdefault(stream, []).append(file)
    return found


def values(args: list[str], options: list[str]) -> Iterator[str]:
    for arg, following in zip(args, [*args[1:], ""], strict=False):
        name, equals, value = arg.partition("=")
        if not arg.startswith("-"):
            continue
        if name in options or (len(name) > 2 and name.lower() in options):
            yield value if equals else following
        elif arg[:2] in options:
            yield arg[2:]
        elif arg[1:].isalnum() and f"-{arg[-1]}" in options:  # As in `psql -tAc`.
            yield following


def read(call: Call, name: str) -> str:
    """A dump is far larger than anything else that a command reads."""
    path = call.resolve(name)
    is_here = not call.remote and os.path.isfile(path)
    if is_here and os.path.getsize(path) > MAX_FILE_BYTES:
        raise Unreadable(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB")
    ending = os.path.splitext(path)[1].lower()
    text = _unpacked(path, ending) if is_here and ending in _COMPRESSIONS else call.read(name, limit=MAX_FILE_BYTES)
    # SQL Server's tools save UTF-16, in which a keyword is its letters with NULs between them.
    return text.replace("\0", "").lstrip("\ufffd")


def _unpacked(path: str, ending: str) -> str:
    if not _COMPRESSIONS[ending]:
        raise Unreadable(f"{path} is compressed in a way that the guard cannot read")
    try:
        with __import__(_COMPRESSIONS[ending]).open(path) as file:
            content: bytes = file.read(MAX_FILE_BYTES + 1)
    except OutOfTime:
        raise
    except Exception as error:  # Each module has errors of its own.
        raise Unreadable(f"{path} cannot be unpacked ({error})") from None
    if len(content) > MAX_FILE_BYTES:
        raise Unreadable(f"{path} unpacks to more than {MAX_FILE_BYTES >> 20} MB")
    return content.decode(errors="replace")
