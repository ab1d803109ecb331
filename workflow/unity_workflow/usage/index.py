"""An SQLite index of the usage file, so that a report parses only the lines that are new.

The usage file is the truth. Each run works on its own copy of the index, and saves it by one rename, so no lock is
needed. A saved index counts only if it is whole, and the usage file still starts with the bytes that it was made from.
"""

import json
import os
import sqlite3
from binascii import crc32
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from unity_core import cache, files
from unity_core.project import Project
from unity_core.system import platforms
from unity_workflow.usage import FILE
from unity_workflow.usage.summary import Cost, Origin, Span

NAME = "usage.sqlite3"
# SQLite does not notice a changed byte inside a row, so the index's checksum lies beside it.
SEAL = "usage.cache"
# Raise it whenever lines are read, merged or summed in another way.
VERSION = b"4"
MEMORY_KILOBYTES = 64 * 1024  # About 400,000 requests.
BLOCK_BYTES = 1 << 18
SCHEMA = """
CREATE TABLE requests (key BLOB UNIQUE, reply BLOB, origin, time, uncached, written, read, output);
CREATE TABLE sums (json);
"""


@dataclass
class Index:
    database: sqlite3.Connection
    size: int = 0  # Of the start of the usage file that it holds.
    checksum: int = 0
    origins: list[Origin] = field(default_factory=list)  # A request names its own by position.
    costs: list[Cost] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    summed: int = 0  # The rowid of the last request that the spans hold.


def load(project: Project) -> Index:
    """An empty one, if the saved one cannot be trusted."""
    with suppress(OSError, sqlite3.Error):
        path = project.state_path(NAME)
        if cache.recall(project.state_path(SEAL), VERSION) == _checksum(path, os.path.getsize(path)):
            index = _copy_of(path)
            if _checksum(project.path(FILE), index.size) == index.checksum:
                return index
    database = _working_copy()
    database.executescript(SCHEMA)
    return Index(database)


def save(project: Project, index: Index) -> None:
    """A project that cannot be written is only slower."""
    if not os.path.isdir(project.state_path()):
        return  # Unity is not installed, so git would not ignore it.
    path = project.state_path(NAME)
    incoming = f"{path}.{os.urandom(4).hex()}{files.TEMP_SUFFIX}"
    sums = [index.size, index.checksum, index.origins, index.costs, index.spans, index.summed]
    index.database.execute("REPLACE INTO sums (rowid, json) VALUES (1, ?)", [json.dumps(sums)])
    index.database.commit()
    try:
        files.open_private(incoming).close()
        with closing(_without_locks(incoming, "nolock=1")) as file:
            file.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            index.database.backup(file)
        checksum = _checksum(incoming, os.path.getsize(incoming))
        platforms.replace(incoming, path)
        cache.keep(project.state_path(SEAL), VERSION, checksum)
    except (OSError, sqlite3.Error):
        with suppress(OSError):
            os.unlink(incoming)


def _copy_of(path: str) -> Index:
    database = _working_copy()
    with closing(_without_locks(path, "immutable=1")) as file:
        file.backup(database)
    size, checksum, origins, costs, spans, summed = json.loads(database.execute("SELECT json FROM sums").fetchone()[0])
    return Index(
        database,
        size,
        checksum,
        [Origin.of(*origin) for origin in origins],
        [Cost(*cost) for cost in costs],
        [Span(Origin.of(*origin), *rest) for origin, *rest in spans],
        summed,
    )


def _working_copy() -> sqlite3.Connection:
    """SQLite keeps it in memory, and moves what exceeds the limit into a temporary file."""
    database = sqlite3.connect("")
    database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -{MEMORY_KILOBYTES}")
    return database


def _without_locks(path: str, option: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{Path(path).absolute().as_uri()}?{option}", uri=True)


def _checksum(path: str, size: int) -> int:
    """Of a file's first `size` bytes; -1 if it has fewer."""
    checksum = 0
    with open(path, "rb") as file:
        while size:
            if not (block := file.read(min(size, BLOCK_BYTES))):
                return -1
            checksum = crc32(block, checksum)
            size -= len(block)
    return checksum
