"""Readings that have no record yet. The client does not wait for the hook after a Read, and runs none for an @."""

from __future__ import annotations

import os
import time

from unity_core.client import transcripts
from unity_core.session import user_requests
from unity_hooks.laws import reads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_hooks.event import Event
    from unity_hooks.laws.reads import Span

# That hook takes about 0.02 s, and the client writes its transcript about 0.1 s late.
READ_SECONDS = 0.4
ATTACHMENT_SECONDS = 3
POLL_SECONDS = 0.03


def as_they_come(event: Event, path: str, *, patient: bool) -> Iterator[list[Span]]:
    """All the readings known so far: once, or again and again for as long as one may be on its way."""
    deadline = time.monotonic() + (_seconds_to_wait(event, path) if patient else 0)
    while True:
        yield _in_transcript(event, path) + reads.recorded(event, path)
        if time.monotonic() >= deadline:
            return
        time.sleep(POLL_SECONDS)


def _seconds_to_wait(event: Event, path: str) -> float:
    words = [] if event.in_subagent else " ".join(user_requests.latest(event.session, 1)).split()
    if any("@" in word and os.path.basename(path) in word for word in words):
        return ATTACHMENT_SECONDS
    is_from_client = "CLAUDE_PID" in os.environ and not event.rehearsal
    return READ_SECONDS if is_from_client else 0


def _in_transcript(event: Event, path: str) -> list[Span]:
    """Those of the main agent."""
    if event.in_subagent:
        return []
    spans = []
    for row in transcripts.rows(event.transcript, holding=b'"totalLines"'):
        shown = transcripts.file_shown(row)
        if shown and os.path.realpath(shown["filePath"]) == path:
            spans.append(reads.span_of(shown))
    return spans
