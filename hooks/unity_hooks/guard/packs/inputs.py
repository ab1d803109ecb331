"""The text that a client is given to run: by option, as an operand, in a file or on its input."""

from __future__ import annotations

import os

from unity_hooks.shell.limits import Unreadable
from unity_hooks.shell.marks import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_hooks.guard.packs.loading import Entry
    from unity_hooks.guard.packs.use import Use
    from unity_hooks.shell.call import Call

MAX_FILE_BYTES = 32 * 1024 * 1024
_SCRIPT_ENDINGS = (".sql", ".psql", ".cql", ".js")


def texts(use: Use, entry: Entry) -> Iterator[str]:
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
    """The trace leaves out the text of a large file, but knows which file it is."""
    text = use.call.read_input()
    yield text
    for file in use.scene.trace.reads if UNKNOWN in text and use.call.input else []:
        if file.output is use.call.input and file.path.lower().endswith(_SCRIPT_ENDINGS):
            yield read(file.call, file.path)


def values(args: list[str], options: list[str]) -> Iterator[str]:
    for arg, following in zip(args, [*args[1:], ""], strict=False):
        name, equals, value = arg.partition("=")
        if not arg.startswith("-"):
            continue
        if name in options or (len(name) > 2 and name.lower() in options):
            yield value if equals else following
        elif arg[:2] in options:
            yield arg[2:]
        elif arg[1:].isalpha() and f"-{arg[-1]}" in options:  # As in `psql -tAc`.
            yield following


def read(call: Call, name: str) -> str:
    """A dump is far larger than anything else that a command reads."""
    path = call.resolve(name)
    if not call.remote and os.path.isfile(path) and os.path.getsize(path) > MAX_FILE_BYTES:
        raise Unreadable(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB")
    # SQL Server's tools save UTF-16, in which a keyword is its letters with NULs between them.
    return call.read(name, limit=MAX_FILE_BYTES).replace("\0", "").lstrip("\ufffd")
