"""Recording usage when a turn ends, and catching up on whatever reached the disk later."""

from __future__ import annotations

import os
import time

from unity_core import usage
from unity_core.usage.recorder import Recorder
from unity_core.usage.timeline import observe
from unity_hooks.event import Event, Reply

# The client writes the last reply about a tenth of a second after it starts the Stop hook.
REPLY_WAIT_SECONDS = 0.5
POLL_SECONDS = 0.01


def run(event: Event, reply: Reply) -> None:
    if not usage.is_on(event.project) or not event.transcript:
        return
    if event.name == "Stop":
        observe(event.session, closes_turn=True)
    with Recorder(event.session) as recorder:
        state = recorder.state
        if not state and event.data.get("source") in ("startup", "clear"):
            state["in_step"] = True
        if event.data.get("stop_hook_active"):  # The reply seen so far ended an earlier part of the turn.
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
