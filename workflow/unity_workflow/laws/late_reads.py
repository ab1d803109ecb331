"""Readings that have no record yet. The client does not wait for the hook after a Read, and runs none for an @."""

import os
import time
from collections.abc import Iterator

from unity_core import worktree
from unity_core.claude import transcripts
from unity_safety.action import Actor
from unity_workflow.laws import reads
from unity_workflow.laws.reads import LinesRead
from unity_workflow.session import user_requests

# That hook takes about 0.02 s, and the client writes its transcript about 0.1 s late.
READ_SECONDS = 0.4
ATTACHMENT_SECONDS = 3
POLL_SECONDS = 0.03


def as_they_come(actor: Actor, path: str, *, patient: bool) -> Iterator[list[LinesRead]]:
    """All the readings known so far, again and again while one may be on its way. Only `patient` awaits a Read's."""
    began, is_mentioned = time.monotonic(), _is_mentioned(actor, path)
    awaits_read = patient and "CLAUDE_PID" in os.environ
    last_stamp = None
    while True:
        if (stamp := worktree.stamp(actor.transcript)) != last_stamp:
            last_stamp, logged = stamp, _in_transcript(actor, path)
        yield logged + reads.recorded(actor, path)
        waited = time.monotonic() - began
        attachment_is_due = is_mentioned and not logged and waited < ATTACHMENT_SECONDS
        if not (attachment_is_due or (awaits_read and waited < READ_SECONDS)):
            return
        time.sleep(POLL_SECONDS)


def _is_mentioned(actor: Actor, path: str) -> bool:
    words = [] if actor.subagent else " ".join(user_requests.latest(actor.session, 1)).split()
    return any("@" in word and os.path.basename(path) in word for word in words)


def _in_transcript(actor: Actor, path: str) -> list[LinesRead]:
    """Those of the main agent."""
    if actor.subagent:
        return []
    spans = []
    for row in transcripts.rows(actor.transcript, holding=b'"totalLines"'):
        shown = transcripts.file_shown(row)
        if shown and os.path.realpath(shown["filePath"]) == path:
            spans.append(reads.LinesRead(*transcripts.lines_in(shown)))
    return spans
