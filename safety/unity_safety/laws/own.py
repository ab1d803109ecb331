"""A team's own LAWs, one to a file in `.claude/laws/`.

Loading YAML costs more than a whole hook, so what the files say is cached. The cache's seal covers every byte of the
files and of the cache itself: if any differs, the files are parsed again.
"""

from __future__ import annotations

import json
import os

from unity_core import files
from unity_core.project import LAST_GOOD, Project
from unity_safety.laws import Law, LawBook
from unity_safety.laws.terms import MAX_BYTES, Command, Pattern, Terms, is_law_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# Among the files that bind the model.
CACHE = f"{LAST_GOOD}/own-laws.cache"
# Raise it when parsing a file gives something else than it did.
CACHE_VERSION = 5
LISTS_OF_PATTERNS = ("edits", "adds", "removes", "commits", "message")


def load(project: Project) -> LawBook:
    if not (folders := project.own_law_folders()) or not project.installed:
        return LawBook([])
    sources = _sources(folders)
    # A branch may have LAWs that the main checkout lacks.
    cache = project.path(CACHE if project.work_root == project.root else f"{CACHE}-worktree")
    seal, body = _read_cache(cache)
    if sources is not None and seal == _seal(project, sources, body):
        rows, problems = json.loads(body)
        return LawBook([_from_row(*row) for row in rows], problems)

    from unity_safety.laws import own_files

    book = own_files.read_all(project, sources)
    if sources is not None:
        _write_cache(cache, project, sources, book)
    return book


def _sources(folders: list[str]) -> dict[str, bytes | None] | None:
    """The bytes of each file, by name, from the first folder that has it. None stands for what cannot be read."""
    try:
        paths = {name: f"{folder}/{name}" for folder in reversed(folders) for name in os.listdir(folder)}
    except OSError:
        return None
    return {name: _read(paths[name]) for name in sorted(paths) if is_law_file(name)}


def _read(path: str) -> bytes | None:
    # Fifty of these run on every tool call, and `open` takes three times as long.
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0))
        try:
            return os.read(descriptor, MAX_BYTES + 1)
        finally:
            os.close(descriptor)
    except OSError:
        return None


def _seal(project: Project, sources: dict[str, bytes | None], body: bytes) -> bytes:
    from binascii import crc32

    sizes = [(name, source and len(source)) for name, source in sources.items()]
    layout = ascii((CACHE_VERSION, project.root, sizes)).encode()
    return b"%08x" % crc32(b"".join([layout, *filter(None, sources.values()), body]))


def _read_cache(path: str) -> tuple[bytes, bytes]:
    try:
        with open(path, "rb") as file:
            return file.readline().strip(), file.read()
    except OSError:
        return b"", b""


def _write_cache(path: str, project: Project, sources: dict[str, bytes | None], book: LawBook) -> None:
    rows = [
        [law.name, law.rule, law.default, {field: value for field, value in vars(law.terms).items() if value}]
        for law in book.laws
    ]
    body = json.dumps([rows, book.problems], default=lambda plain: list(vars(plain).values())).encode()
    try:
        files.write_atomic(path, _seal(project, sources, body) + b"\n" + body, mode=0o600)
    except OSError:
        pass  # The next hook is slower, and no less right.


def _from_row(name: str, rule: str, default: str, fields: dict[str, Any]) -> Law:
    terms = Terms(fields["file"])
    for field, value in fields.items():
        if field in LISTS_OF_PATTERNS:
            value = [Pattern(*pattern) for pattern in value]
        elif field == "runs":
            value = [Command(*command) for command in value]
        setattr(terms, field, value)
    return Law(name, rule, default, terms)
