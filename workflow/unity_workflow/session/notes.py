"""Notes that survive compaction. A note is its session's; one with no session is everyone's."""

import os
import re

from unity_core import files, secrets
from unity_core.errors import UnityError
from unity_core.journal import append_lines, local_time, read_tail
from unity_core.project import Project
from unity_core.session import Session
from unity_core.system import locks
from unity_workflow.session import outbox

FILE = ".session-tidbits.md"
ADD, CLEAR = "note", "clear-notes"  # In the outbox.
MAX_CHARACTERS = 20_000
TAIL_BYTES = 4 * 1024 * 1024
_STAMP = r"- \[(?P<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(?:, session (?P<owner>[\w-]+))?\] "


def add(project: Project, session: Session | None, text: str) -> str:
    """Gives the text as it was saved, with its secrets masked."""
    text = text.strip()
    if not 0 < len(text) <= MAX_CHARACTERS:
        raise UnityError(
            f"A note takes 1 to {MAX_CHARACTERS:,} characters, not {len(text):,}.",
            state="Nothing was saved.",
            fix='Try:  unity note "the retry limit is 5"   (put a long text in a file, and note its path)',
        )
    text = secrets.mask(text, project)
    if session and outbox.is_needed(session):
        with outbox.locked(session):
            outbox.post(session, ADD, {"text": text})
        return text
    with locks.exclusive(project.state_path("notes.lock")):
        append_lines(project.path(FILE), _entry(session, text).encode("utf-8", "replace"))
    return text


def read(project: Project, session: Session | None) -> list[str]:
    """What a session gets back, oldest first, as Markdown. Without a session, all notes."""
    lineage = session.lineage() if session else {}
    found = []
    for entry in _entries_so_far(project, session):
        if not (stamp := re.match(_STAMP, entry)):
            found.append(entry.rstrip())
        elif not session or not stamp["owner"] or stamp["time"] <= lineage.get(stamp["owner"], ""):
            found.append(f"- {entry[stamp.end() :].rstrip()}")
    return [note for note in found if note]


def clear(project: Project, session: Session | None) -> int:
    """Remove the notes that `unity note` saved for this session, or for everyone. Lines typed by hand stay."""
    if session and outbox.is_needed(session):
        with outbox.locked(session):
            count = sum(_is_of(session, entry) for entry in _entries_so_far(project, session))
            outbox.post(session, CLEAR, {})
        return count
    path = project.path(FILE)
    if not os.path.exists(path):
        return 0
    with locks.exclusive(project.state_path("notes.lock")):
        with open(path, encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            entries = _entries(file.read())
        kept = [entry for entry in entries if not _is_of(session, entry)]
        files.write_atomic(path, "".join(kept).encode("utf-8", "surrogateescape"))
    return len(entries) - len(kept)


def _entry(session: Session | None, text: str) -> str:
    stamp = local_time() + (f", session {session.id}" if session else "")
    indented = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", "\n  ")
    return f"- [{stamp}] {indented}\n"


def _is_of(session: Session | None, entry: str) -> bool:
    stamp = re.match(_STAMP, entry)
    return stamp is not None and stamp["owner"] == (session.id if session else None)


def _entries_so_far(project: Project, session: Session | None) -> list[str]:
    """Those in the file, as they will be once the session's outbox is delivered."""
    entries = _entries(read_tail(project.path(FILE), TAIL_BYTES))
    for letter in outbox.waiting(project, session):
        if letter.action == ADD:
            entries.append(_entry(session, str(letter.arguments.get("text"))))
        elif letter.action == CLEAR:
            entries = [entry for entry in entries if not _is_of(session, entry)]
    return entries


def _entries(text: str) -> list[str]:
    """An entry is a line and the indented or empty lines after it."""
    return re.split(r"(?<=\n)(?=\S)", text)
