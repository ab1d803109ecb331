"""Re-anchoring the model after a compaction: what never changes, then where this session stands."""

from unity_core.parts import WORKFLOW
from unity_hooks.event import CONTEXT_CAP, Event, Reply, length
from unity_hooks.steps import facts
from unity_hooks.steps.context import Section, fit, shorten
from unity_workflow.session import notes, user_requests

READ_AGAIN = "A summary is not the file: before you edit one, read again what you read before the compaction."
MAX_LAWS = 4000
REQUESTS = 10


def after_compaction(event: Event, reply: Reply) -> None:
    """The client itself sends the index again, and git's state and the last reply."""
    if event.source != "compact":
        return
    if event.subagent:  # It has a task of its own: the user's requests, YOLO and the persona are not for it.
        return reply.context.append(_stable_prefix(event, "", facts.laws_not_in_index(event)))
    known = facts.gather(event)
    if WORKFLOW in event.project.parts:
        prefix = _stable_prefix(event, known["persona"], known["laws"]) + "\n\n# DYNAMIC SUFFIX\n"
        reply.context.append(prefix + fit(event, _dynamic_sections(event, known), CONTEXT_CAP - length(prefix)))
    elif lines := facts.lines(known):
        reply.context.append(lines)
    facts.mark_told(event, known | {facts.RESTORED: "yes"})


def _stable_prefix(event: Event, anchor: str, laws: str) -> str:
    """Holds no time or session, and is cut the same way whatever follows it."""
    if length(laws) > MAX_LAWS:
        laws = f"{shorten(laws, MAX_LAWS)}\n(`unity law list` shows every LAW.)"
    read_again = "" if event.config.mode_of("read-before-edit") == "off" else READ_AGAIN
    return "\n".join(filter(None, ["# STABLE PREFIX", anchor, laws, read_again]))


def _dynamic_sections(event: Event, known: facts.Facts) -> list[Section]:
    session = event.session
    tasks_then = str(session.read("snapshot").get("active") or "")
    requests = user_requests.latest(session, REQUESTS)
    return [
        Section("", facts.lines(known, "git_flow", "user", "settings", "yolo"), floor=2000),
        Section("Tasks", facts.lines(known, "ledger", "active", "next", "finalized"), rank=3, floor=1200),
        Section(
            "Just before the compaction",
            "" if tasks_then == known["active"] else tasks_then,
            rank=REQUESTS + 4,
            floor=400,
        ),
        Section("Notes", "\n".join(notes.read(event.project, session)), rank=2),
        *(_request(text, age=len(requests) - position) for position, text in enumerate(requests, 1)),
    ]


def _request(text: str, age: int) -> Section:
    """`age` is how many requests came after it."""
    if age == 0:
        return Section("The user's latest request, word for word", text, rank=1, floor=1500)
    return Section("Earlier request, word for word", text, rank=age + 3, floor=150)
