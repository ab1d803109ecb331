"""Recording usage when a turn ends, and catching up on whatever reached the disk later."""

import os
import time

from unity_core.claude.folders import days_kept
from unity_core.session import prune_sessions
from unity_hooks.event import Event, Reply
from unity_workflow import usage
from unity_workflow.usage.recorder import Recorder
from unity_workflow.usage.timeline import observe

# The client writes the last reply about a tenth of a second after it starts the Stop hook.
REPLY_WAIT_SECONDS = 0.5
POLL_SECONDS = 0.01
RECENT_SESSIONS = 10


def record(event: Event, reply: Reply) -> None:
    if not usage.is_on(event.project) or not event.transcript:
        return
    if event.name == "Stop":
        observe(event.session, closes_turn=True)
    with Recorder(event.session) as recorder:
        state = recorder.state
        if not state and event.source in ("startup", "clear"):
            state["in_step"] = True
        if event.was_continued:  # The reply seen so far ended an earlier part of the turn.
            state["answered"] = False
        recorder.catch_up(event.transcript)
        if event.name == "Stop":
            _await_reply(event, recorder)
        elif event.name == "UserPromptSubmit":
            state["answered"] = False
            if "turn" in state:
                state["last_turn"] = state.pop("turn")
    if event.name == "UserPromptSubmit":
        observe(event.session, opens_turn=True)


def _await_reply(event: Event, recorder: Recorder) -> None:
    # A headless session has written its reply by now, unless it keeps no transcript at all.
    if not os.path.exists(event.transcript) and not event.interactive:
        return
    deadline = time.monotonic() + REPLY_WAIT_SECONDS
    while not recorder.state.get("answered") and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        recorder.catch_up()


def tidy(event: Event, reply: Reply) -> None:
    """Look after earlier sessions as a new one starts."""
    if event.source == "compact":
        return
    recent = prune_sessions(event.project, days_kept(event.project))[:RECENT_SESSIONS]
    # A killed session ran no last hook, and after /clear the client writes its cost later than that hook.
    for session in recent if usage.is_on(event.project) else ():
        if not session.is_live():
            with Recorder(session) as recorder:
                recorder.catch_up()
