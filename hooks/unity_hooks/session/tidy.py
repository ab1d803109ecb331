"""Looking after earlier sessions as a new one starts."""

from __future__ import annotations

from unity_core import usage
from unity_core.client.folders import days_kept
from unity_core.session import prune_sessions
from unity_core.usage.recorder import Recorder
from unity_hooks.event import Event, Reply

RECENT = 10


def run(event: Event, reply: Reply) -> None:
    if event.data.get("source") == "compact":
        return
    recent = prune_sessions(event.project, days_kept(event.project))[:RECENT]
    # A killed session ran no last hook, and after /clear the client writes its cost later than that hook.
    for session in recent if usage.is_on(event.project) else ():
        if not session.is_live():
            with Recorder(session) as recorder:
                recorder.catch_up()
