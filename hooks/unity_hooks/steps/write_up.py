"""Writing down the turn that just ended, for the next session and for after a compaction."""

import os
import time

from unity_core import files, git, journal, secrets
from unity_core.session import HOUR, Session
from unity_hooks.event import Event, Reply
from unity_workflow.session import privacy, user_requests
from unity_workflow.session.progress import Progress

WRITE_UP = ".last-session.md"
RECENT_DAYS = 7
CUT_SHORT = {
    "StopFailure": "The turn failed. ",
    "Interrupt": "The user interrupted the turn. ",
    "SessionEnd": "None: the session ended first.",
}


def save(event: Event, reply: Reply) -> None:
    if event.name == "Stop":
        _note_scheduled_prompts(event)
    if privacy.saves_nothing():
        return
    session = event.session
    requests = [f"\n### Last request\n{request}" for request in user_requests.latest(session, 1)]
    # A headless client exits without waiting for its StopFailure hook, and a closed terminal fires no Stop.
    if event.name == "SessionEnd" and _written_up(session, requests):
        return
    branch = git.branch(event.project.work_root)
    masker = secrets.Masker(event.project)
    answer = CUT_SHORT.get(event.name, "") + event.last_reply
    lines = [
        f"Session {session.id}, {journal.local_time()}" + (f", on branch {branch}" if branch else ""),
        *(f"In progress: {masker.mask(task)}" for task in Progress(session).active),
        *requests,
        f"\n### Last reply\n{masker.mask(answer)}",
    ]
    text = "\n".join(lines) + "\n"
    if privacy.is_dispatch():
        files.write_atomic(session.own_copy(WRITE_UP), text, mode=0o600)
    else:
        session.publish(WRITE_UP, text)


def of_last_session(event: Event) -> str:
    """What a new session may be told of the one before it. An old write-up is deleted."""
    path = event.project.path(WRITE_UP)
    if privacy.is_dispatch() or not (text := files.read_text(path, 1 << 20).strip()):
        return ""
    oldest = time.time() - RECENT_DAYS * 24 * HOUR
    # Copying a project renews its files' times, but not the date in the first line.
    written = text.partition("\n")[0].partition(", ")[2][:10]
    is_old = written[:4].isdecimal() and written < time.strftime("%Y-%m-%d", time.localtime(oldest))
    if is_old or os.path.getmtime(path) < oldest:
        if text.startswith("Session "):
            files.remove(path)
        return ""
    return secrets.mask(text, event.project)


def _note_scheduled_prompts(event: Event) -> None:
    """`Event.user_prompt` tells these from the user's own when they fire."""
    scheduled = [secrets.mask(prompt, event.project) for prompt in event.scheduled_prompts]
    if scheduled != event.session.read("scheduled").get("prompts", []):
        event.session.write("scheduled", {"prompts": scheduled})


def _written_up(session: Session, requests: list[str]) -> bool:
    words = " ".join(files.read_text(session.own_copy(WRITE_UP)).split())  # Reading changes line endings.
    return all(" ".join(request.split()) in words for request in requests)
