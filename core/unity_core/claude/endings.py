"""How sessions lately ended. The client removes its own file even when it is told to end, or loses its terminal."""

import os
import time
from contextlib import suppress

from unity_core import files
from unity_core.claude import transcripts
from unity_core.system import folders

KEPT_SECONDS = 24 * 3600


def _path(session_id: str, kind: str) -> str:
    return folders.state("endings", f"{session_id.encode('utf-8', 'replace')[:100].hex()}.{kind}")


def note_cut_off(session_id: str, cwd: str, transcript: str) -> None:
    """The user has not closed the session. By now only its transcript has its name."""
    row = {"sessionId": session_id, "cwd": cwd, "name": transcripts.title(transcript), "ended": time.time()}
    _write(_path(session_id, "json"), files.dump_json(row | {"began": transcripts.opening(transcript).time}))


def note_closed(session_id: str) -> None:
    """The user is done with the session, whatever became of its earlier processes."""
    _write(_path(session_id, "closed"), b"")
    files.remove(_path(session_id, "json"))


def closed_at(session_id: str) -> float:
    try:
        return os.path.getmtime(_path(session_id, "closed"))
    except OSError:
        return 0


def cut_off_files() -> list[str]:
    folder = folders.state("endings")
    return [os.path.join(folder, name) for name in files.names_in(folder) if name.endswith(".json")]


def _write(path: str, content: bytes) -> None:
    folder = os.path.dirname(path)
    files.make_folders(folder, 0o700)
    for name in files.names_in(folder):
        with suppress(FileNotFoundError):  # Another session is ending too.
            if time.time() - os.path.getmtime(old := os.path.join(folder, name)) > KEPT_SECONDS:
                os.remove(old)
    files.write_atomic(path, content, mode=0o600)
