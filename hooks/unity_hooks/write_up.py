"""Writing down the turn that just ended, for the next session and for after a compaction."""

from __future__ import annotations

from unity_core import git, journal, user_requests
from unity_core.progress import Progress
from unity_hooks.event import Event, Reply

WRITE_UP = ".last-session.md"
CUT_SHORT = {"StopFailure": "The turn failed. ", "Interrupt": "The user interrupted the turn. "}


def run(event: Event, reply: Reply) -> None:
    session = event.session
    branch = git.branch(event.project.work_root)
    answer = CUT_SHORT.get(event.name, "") + str(event.data.get("last_assistant_message") or "")
    lines = [
        f"Session {session.id}, {journal.local_time()}" + (f", on branch {branch}" if branch else ""),
        *(f"In progress: {task}" for task in Progress(session).active),
        *(f"\n### Last request\n{request}" for request in user_requests.latest(session, 1)),
        f"\n### Last reply\n{answer}",
    ]
    session.publish(WRITE_UP, "\n".join(lines) + "\n")

    # `Event.user_prompt` tells these from the user's own when they fire.
    if event.name == "Stop":
        scheduled = [str(cron.get("prompt")).strip() for cron in event.data.get("session_crons") or ()]
        if scheduled != session.read("scheduled").get("prompts", []):
            session.write("scheduled", {"prompts": scheduled})
