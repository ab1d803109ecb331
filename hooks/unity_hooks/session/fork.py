"""Letting a fork keep the requests and notes that its parent had when they parted."""

from __future__ import annotations

from unity_core import journal
from unity_core.session import Session
from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    session = event.session
    if event.data.get("source") == "fork":
        session.write("fork", {"time": journal.local_time(precise=True)})
    # Only the transcript names the parent, and it may not be written yet when the fork starts.
    elif event.name == "PreCompact" and (fork := session.read("fork")) and "ancestors" not in fork:
        from unity_core.client import transcripts

        ancestors: dict[str, str] = {}
        parted = fork
        for parent in reversed(transcripts.fork_parents(event.transcript)):
            ancestors = {parent: parted.get("time", fork["time"])} | ancestors
            parted = Session(event.project, parent).read("fork")
        ancestors = parted.get("ancestors", {}) | ancestors
        session.write("fork", fork | {"ancestors": ancestors})
