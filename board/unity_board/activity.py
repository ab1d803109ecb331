"""What a live session is doing, from its transcript and from Unity's state for it."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from unity_core import worktree
from unity_core.claude import transcripts
from unity_core.claude.live import LiveSession
from unity_core.project import find_project
from unity_core.session import METER, Session
from unity_workflow import yolo
from unity_workflow.session.progress import Progress
from unity_workflow.usage import COUNTS, prompt_size
from unity_workflow.usage.recorder import read_state

ROWS_SEARCHED = 200


@dataclass(frozen=True)
class Activity:
    """Its texts are not masked yet."""

    task: str = ""
    latest: str = ""
    context_tokens: int = 0
    context_percent: float | None = None
    yolo: str = yolo.OFF
    yolo_reason: str = ""
    asks: bool = False  # The model's last words are a question.


def of(live: LiveSession) -> Activity:
    session = Session(find_project(live.cwd), live.id)
    transcript = transcript_of(live)
    latest, asks, tokens = _end_of(transcript, worktree.stamp(transcript)) if transcript else ("", False, 0)
    if not session.project.installed:
        return Activity(latest=latest, context_tokens=tokens, asks=asks)
    status = yolo.status(session)
    size = session.read(METER).get("context_size")  # The status line keeps it. A headless session has none.
    percent = min(100, 100 * tokens / size) if isinstance(size, int) and size else None
    return Activity(", ".join(Progress(session).current), latest, tokens, percent, status.state, status.reason, asks)


def transcript_of(live: LiveSession) -> str | None:
    recorded = read_state(Session(find_project(live.cwd), live.id)).get("transcript", "")
    return recorded if worktree.stamp(recorded) else transcripts.find(live.id)


@lru_cache(maxsize=256)
def _end_of(transcript: str, stamp: int) -> tuple[str, bool, int]:
    """The last thing said or called, whether it asks, and the size of the last prompt. `stamp` is for the cache."""
    try:
        message = next(transcripts.messages_backwards(transcript), None)
        if not message:
            return "", False, 0
        asks = message.role == "assistant" and message.text.rstrip(" \n*_)").endswith(
            ("?", "\N{FULLWIDTH QUESTION MARK}")
        )
        return message.text, asks, _context_tokens(transcript)
    except OSError:
        return "", False, 0


def _context_tokens(transcript: str) -> int:
    for row in islice(transcripts.rows_backwards(transcript), ROWS_SEARCHED):
        try:
            if row.get("subtype") == "compact_boundary":
                return int(row["compactMetadata"].get("postTokens") or 0)
            used = row["message"]["usage"]
            if (size := prompt_size([int(used.get(name) or 0) for name in COUNTS])) and not row.get("isSidechain"):
                return size
        except (KeyError, TypeError, ValueError, AttributeError):
            continue
    return 0
