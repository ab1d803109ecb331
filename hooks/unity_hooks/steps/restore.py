"""Re-anchoring the model after a compaction: what never changes, then where this session stands."""

from unity_core import files
from unity_hooks.event import CONTEXT_CAP, Event, Reply, length
from unity_hooks.steps import facts
from unity_hooks.steps.context import Section, fit, shorten
from unity_hooks.steps.write_up import WRITE_UP
from unity_workflow.session import notes, user_requests

EDIT_PROTOCOL = (
    "File-edit protocol: read the whole file, edit it, then verify the result. "
    "A summary is not the file: read again what you read before the compaction."
)
MAX_LAWS = 4000
REQUESTS = 10


def after_compaction(event: Event, reply: Reply) -> None:
    if event.source != "compact":
        return
    if event.subagent:  # It has a task of its own: the user's requests, YOLO and the persona are not for it.
        return reply.context.append(_stable_prefix(event, anchor=""))
    known = facts.gather(event)
    prefix = _stable_prefix(event, known["persona"]) + "\n\n# DYNAMIC SUFFIX\n"
    reply.context.append(prefix + fit(event, _dynamic_sections(event, known), CONTEXT_CAP - length(prefix)))
    facts.mark_told(event, known)


def _stable_prefix(event: Event, anchor: str) -> str:
    """Holds no time, path or session, and is cut the same way whatever follows it."""
    laws = facts.laws_in_force(event)
    if length(laws) > MAX_LAWS:
        laws = f"{shorten(laws, MAX_LAWS)}\n(`unity law list` shows every LAW.)"
    return "\n".join(filter(None, ["# STABLE PREFIX", anchor, laws and f"LAWs:\n{laws}", EDIT_PROTOCOL]))


def _dynamic_sections(event: Event, known: facts.Facts) -> list[Section]:
    session = event.session
    snapshot = session.read("snapshot")
    tasks_then = snapshot.get("active") if snapshot.get("active") != known["active"] else None
    write_up = files.read_text(session.own_copy(WRITE_UP), 1 << 20).strip()
    requests = user_requests.latest(session, REQUESTS)
    return [
        Section("", facts.lines(known, "branch", "user", "settings", "yolo"), floor=2000),
        Section("Tasks", facts.lines(known, "ledger", "active", "next", "finalized"), rank=3, floor=1200),
        Section(
            "Snapshot from just before the compaction",
            "\n".join(str(part) for part in (tasks_then, snapshot.get("git")) if part),
            rank=REQUESTS + 4,
            floor=400,
        ),
        Section("Notes", "\n".join(notes.read(event.project, session)), rank=2),
        Section("Last write-up", write_up, rank=REQUESTS + 5, floor=400),
        *(_request(text, age=len(requests) - position) for position, text in enumerate(requests, 1)),
    ]


def _request(text: str, age: int) -> Section:
    """`age` is how many requests came after it."""
    if age == 0:
        return Section("The user's latest request, word for word", text, rank=1, floor=1500)
    return Section("Earlier request, word for word", text, rank=age + 3, floor=150)
