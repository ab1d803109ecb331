"""Notes that survive compaction. A note is its session's; one with no session is everyone's."""

from __future__ import annotations

import os
import re

from unity_core import files
from unity_core.errors import UnityError
from unity_core.journal import append_lines, local_time, read_tail
from unity_core.system import locks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.project import Project
    from unity_core.session import Session

FILE = ".session-tidbits.md"
MAX_CHARACTERS = 20_000
TAIL_BYTES = 4 * 1024 * 1024
_STAMP = re.compile(r"- \[(?P<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(?:, session (?P<owner>[\w-]+))?\] ")


def add(project: Project, session: Session | None, text: str) -> None:
    if not 0 < len(text := text.strip()) <= MAX_CHARACTERS:
        raise UnityError(
            f"A note takes 1 to {MAX_CHARACTERS:,} characters, not {len(text):,}.",
            state="Nothing was saved.",
            fix='Try:  unity note "the retry limit is 5"   (put a long text in a file, and note its path)',
        )
    stamp = local_time() + (f", session {session.id}" if session else "")
    indented = "\n  ".join(re.split(r"\r\n?|\n", text))
    with locks.exclusive(project.state_path("notes.lock")):
        append_lines(project.path(FILE), f"- [{stamp}] {indented}\n".encode("utf-8", "replace"))


def read(project: Project, session: Session | None) -> list[str]:
    """What a session gets back, oldest first, as Markdown. Without a session, all notes."""
    lineage = session.lineage() if session else {}
    found = []
    for entry in _entries(read_tail(project.path(FILE), TAIL_BYTES)):
        if not (stamp := _STAMP.match(entry)):
            found.append(entry.rstrip())
        elif not session or not stamp["owner"] or stamp["time"] <= lineage.get(stamp["owner"], ""):
            found.append(f"- {entry[stamp.end() :].rstrip()}")
    return [note for note in found if note]


def clear(project: Project, session: Session | None) -> int:
    """Remove the notes that `unity note` saved for this session, or for everyone. Lines typed by hand stay."""
    path = project.path(FILE)
    if not os.path.exists(path):
        return 0
    with locks.exclusive(project.state_path("notes.lock")):
        with open(path, encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            entries = _entries(file.read())
        owner = session.id if session else None
        kept = [entry for entry in entries if not (stamp := _STAMP.match(entry)) or stamp["owner"] != owner]
        files.write_atomic(path, "".join(kept).encode("utf-8", "surrogateescape"))
    return len(entries) - len(kept)


def _entries(text: str) -> list[str]:
    """An entry is a line and the indented or empty lines after it."""
    return re.split(r"(?<=\n)(?=\S)", text)
