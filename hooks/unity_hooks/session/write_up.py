"""Writing down the turn that just ended, for the next session and for after a compaction."""

from __future__ import annotations

from unity_core import files, git, journal
from unity_core.session import Session, user_requests
from unity_core.session.progress import Progress
from unity_hooks.event import Event, Reply

WRITE_UP = ".last-session.md"
CUT_SHORT = {
    "StopFailure": "The turn failed. ",
    "Interrupt": "The user interrupted the turn. ",
    "SessionEnd": "None: the session ended first.",
}


def run(event: Event, reply: Reply) -> None:
    session = event.session
    requests = [f"\n### Last request\n{request}" for request in user_requests.latest(session, 1)]
    # A headless client exits without waiting for its StopFailure hook, and a closed terminal fires no Stop.
    if event.name == "SessionEnd" and _written_up(session, requests):
        return
    branch = git.branch(event.project.work_root)
    answer = CUT_SHORT.get(event.name, "") + str(event.data.get("last_assistant_message") or "")
    lines = [
        f"Session {session.id}, {journal.local_time()}" + (f", on branch {branch}" if branch else ""),
        *(f"In progress: {task}" for task in Progress(session).active),
        *requests,
        f"\n### Last reply\n{answer}",
    ]
    session.publish(WRITE_UP, "\n".join(lines) + "\n")

    # `Event.user_prompt` tells these from the user's own when they fire.
    if event.name == "Stop":
        scheduled = [str(cron.get("prompt")).strip() for cron in event.data.get("session_crons") or ()]
        if scheduled != session.read("scheduled").get("prompts", []):
            session.write("scheduled", {"prompts": scheduled})


def _written_up(session: Session, requests: list[str]) -> bool:
    words = " ".join(files.read_text(session.own_copy(WRITE_UP)).split())  # Reading changes line endings.
    return all(" ".join(request.split()) in words for request in requests)
