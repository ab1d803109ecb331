"""Moving what a session's transcripts have gained into the usage file."""

from __future__ import annotations

import os

from unity_core.system import locks
from unity_core.usage import COUNTS, STATE, history
from unity_core.usage.timeline import Timeline
from unity_core.usage.transcript import Reader, side_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_core.session import Session

BATCH = 2000


class Recorder:
    """Holds the session's lock while in use as a context manager. Its state can always be rebuilt:

    - `transcript` and `places`: the main file, and how far each file has been read.
    - `in_step`: nothing past those places is in the usage file, so a turn need not read that file.
    - `requests`: how many of the session's own were recorded, to notice a usage file that has lost lines.
    - `answered`: the reply that ends this turn has been read.
    - `turn`, `last_turn` and `total`: counts for the banner.
    """

    def __init__(self, session: Session, known: history.UsageHistory | None = None) -> None:
        self.session = session
        self.known = known
        self.state: dict[str, Any] = {}
        self._saved = ""

    def __enter__(self) -> Recorder:
        self._lock = locks.if_possible(self.session.path("usage.lock"))
        self._lock.__enter__()
        self.state = self.session.read(STATE)
        self._saved = repr(self.state)
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is None:  # After a failed write, the places are past what was recorded.
                self._save()
        finally:
            self._lock.__exit__(None, None, None)

    def _save(self) -> None:
        if repr(self.state) != self._saved:
            self.session.write(STATE, self.state)
            self._saved = repr(self.state)

    def catch_up(self, transcript: str | None = None) -> None:
        """Record what is new. Progress is saved as it goes, so a hook that is cut short loses nothing."""
        if not (transcript := transcript or self.state.get("transcript")):
            return
        self.state["transcript"] = transcript
        if self.known and self._has_lost_requests(self.known):
            self.state["places"] = {}
        timeline = Timeline(self.session)
        for path in (transcript, *side_files(transcript)):
            # The client moves the files when the session enters a worktree.
            place = self.state.setdefault("places", {}).setdefault(path[len(os.path.dirname(transcript)) :], {})
            reader = Reader(path, place, "main" if path == transcript else "subagent")
            for batch in reader.batches(BATCH):
                if reader.restarted:
                    self.state["in_step"] = False
                self._record(batch, timeline)
                if len(batch) >= BATCH:
                    self._save()
            if path == transcript and reader.answered is not None:
                self.state["answered"] = reader.answered
        if self.known:
            self.state["requests"] = self.known.requests_of.get(self.session.id, 0)
        # A fork's file may come late, and then starts with copies.
        if self.state.get("requests"):
            self.state["in_step"] = True

    def _has_lost_requests(self, known: history.UsageHistory) -> bool:
        recorded: int = self.state.get("requests", 0)
        if known.requests_of.get(self.session.id, 0) < recorded:
            known.read_on()  # A hook may have recorded them since the file was read.
        return known.requests_of.get(self.session.id, 0) < recorded

    def _record(self, entries: list[dict[str, Any]], timeline: Timeline) -> None:
        for entry in entries:
            entry["session"] = entry.get("session") or self.session.id
            if entry["type"] == "request":
                entry["tasks"] = []
                if entry["session"] == self.session.id:
                    entry["tasks"] = timeline.tasks_at(entry["time"])
                    entry["branch"] = timeline.branch_at(entry["time"], entry["branch"])
        if entries and not self.known and not self.state.get("in_step"):
            self.known = history.UsageHistory(self.session.project)
        if self.known:
            entries = [entry for entry in entries if self.known.add(entry)]
        if entries:
            history.append(self.session.project, entries)
        own_requests = {e["id"]: e for e in entries if e["type"] == "request" and e["session"] == self.session.id}
        if own_requests:
            self.state["requests"] = self.state.get("requests", 0) + len(own_requests)
            gained = [sum(entry[name] for entry in own_requests.values()) for name in COUNTS]
            for key in ("turn", "total"):
                self.state[key] = [sum(pair) for pair in zip(self.state.get(key) or [0] * 4, gained, strict=True)]
