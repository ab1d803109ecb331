"""What the user asked of a session, word for word but for secrets."""

from unity_core import journal, secrets
from unity_core.session import Session

FILE = "requests.jsonl"
TAIL_BYTES = 4 * 1024 * 1024
# Even with every character escaped, one request fits in the tail. The transcript has the rest of a longer one.
MAX_CHARACTERS = 300_000


def record(session: Session, prompt: str) -> None:
    prompt = secrets.mask(prompt, session.project)
    if len(prompt) > MAX_CHARACTERS:
        half = MAX_CHARACTERS // 2
        prompt = f"{prompt[:half]}\n[The middle is only in the session's transcript.]\n{prompt[-half:]}"
    journal.append_objects(session.path(FILE), [{"time": journal.local_time(precise=True), "prompt": prompt}])


def latest(session: Session, count: int) -> list[str]:
    """Up to `count` requests, oldest first. A fork has those that its parent had."""
    found: list[str] = []
    for session_id, until in reversed(session.lineage().items()):
        log = Session(session.project, session_id).path(FILE)
        for entry in map(journal.parse_line, reversed(journal.read_tail(log, TAIL_BYTES).split("\n"))):
            if isinstance(entry.get("prompt"), str) and str(entry.get("time")) <= until:
                found.append(entry["prompt"])
            if len(found) == count:
                return found[::-1]
    return found[::-1]
