"""Moving what a session's transcripts have gained into the usage file."""

from __future__ import annotations

import os

from unity_core.claude import transcripts
from unity_core.session import Session
from unity_core.system import locks
from unity_workflow.usage import STATE, lines
from unity_workflow.usage.timeline import Timeline
from unity_workflow.usage.transcript import BATCH, TranscriptReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from unity_workflow.usage.history import UsageHistory
    from unity_workflow.usage.lines import Line
    from unity_workflow.usage.transcript import Place, SessionFile

    class State(TypedDict, total=False):
        """A session's progress. It can always be rebuilt."""

        transcript: str
        others: list[str]  # Its files that lie elsewhere, as an old client's subagents' do.
        places: dict[str, Place]
        named: bool  # Its replies were told apart from the first one on, which release 0.1.0 did not do.
        in_step: bool  # Nothing past those places is in the usage file, so a turn need not read that file.
        requests: int  # How many of its own were recorded, to notice a usage file that has lost lines.
        answered: bool  # The reply that ends this turn has been read.
        turn: list[int]  # Counts for the banner, as are the next two.
        last_turn: list[int]
        total: list[int]


def read_state(session: Session) -> State:
    state: State = session.read(STATE)  # type: ignore[assignment]
    return state


def files_of(session_id: str, state: State) -> dict[str, SessionFile]:
    """A session's files, each under the name of its place."""
    transcript = state["transcript"]
    paths = {_place_name(path, transcript): path for path in (transcript, *transcripts.side_files(transcript))}
    paths |= {path: path for path in state.get("others", ())}
    return {name: (path, session_id, "main" if path == transcript else "subagent") for name, path in paths.items()}


def _place_name(path: str, transcript: str) -> str:
    """Not the whole path, since the client moves a session's files when it enters a worktree."""
    return path.removeprefix(os.path.dirname(transcript))


def logged_cost(session: Session) -> float:
    """The client's last total. An open session may have none, so only what is not recorded yet is searched."""
    state = read_state(session)
    transcript = state.get("transcript", "")
    place = state.get("places", {}).get(_place_name(transcript, transcript), {}) if state.get("named") else {}
    _, recorded = place.get("cost", (0, 0))
    return transcripts.total_cost(transcripts.find(session.id), after=place.get("offset", 0)) or recorded


def preview(session: Session, state: State, history: UsageHistory) -> None:
    """Count what a session has gained, and record nothing: the rest of its turn may yet decide who is charged."""
    timeline = Timeline(session)
    for name, file in files_of(session.id, state).items():
        for batch in TranscriptReader(file, state.get("places", {}).get(name, {})).batches(BATCH):
            _attribute(batch, session, timeline)
            history.preview(batch)


class Recorder:
    """Holds the session's lock while in use as a context manager."""

    def __init__(self, session: Session, known: UsageHistory | None = None) -> None:
        self.session = session
        self.known = known
        self.state: State = {}
        self._saved = ""

    def __enter__(self) -> Recorder:
        self._lock = locks.if_possible(self.session.path("usage.lock"))
        self._lock.__enter__()
        self.state = read_state(self.session)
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
            self.session.write(STATE, dict(self.state))
            self._saved = repr(self.state)

    def catch_up(self, transcript: str | None = None) -> None:
        """Record what is new. Progress is saved as it goes, so a hook that is cut short loses nothing."""
        transcript = transcript or self.state.get("transcript")
        if not transcript or transcripts.is_loose_agent(transcript):
            return
        self.state["transcript"] = transcript
        if not self.state.get("places"):
            self.state["places"], self.state["named"] = {}, True
        timeline = Timeline(self.session)
        for name, file in files_of(self.session.id, self.state).items():
            reader = TranscriptReader(file, self.state["places"].get(name, {}))
            for batch in reader.batches(BATCH):
                self.state["places"][name] = reader.place
                if reader.restarted:
                    self.state["in_step"] = False
                self._record(batch, timeline)
                if len(batch) >= BATCH:
                    self._save()
            if reader.path == transcript and reader.answered is not None:
                self.state["answered"] = reader.answered
        # A fork's file may come late, and then starts with copies.
        if self.state.get("requests"):
            self.state["in_step"] = True

    def _record(self, found: list[Line], timeline: Timeline) -> None:
        if not found:
            return
        _attribute(found, self.session, timeline)
        if not self.known and not self.state.get("in_step"):
            from unity_workflow.usage.history import UsageHistory  # An ordinary turn does without it.

            self.known = UsageHistory(self.session.project)
        if self.known:
            found = self.known.record(found)
        else:
            lines.append(self.session.project, found)
        latest = {(line["id"], line["reply"]): lines.counts_of(line) for line in _own_requests(found, self.session)}
        if latest:
            self.state["requests"] = self.state.get("requests", 0) + len(latest)
            gained = list(map(sum, zip(*latest.values(), strict=True)))
            self.state["turn"] = _plus(self.state.get("turn"), gained)
            self.state["total"] = _plus(self.state.get("total"), gained)


def _own_requests(found: list[Line], session: Session) -> list[lines.RequestLine]:
    return [line for line in found if line["type"] == "request" and line["session"] == session.id]


def _attribute(found: list[Line], session: Session, timeline: Timeline) -> None:
    if not timeline.changes:  # It ran before the install.
        return
    for request in _own_requests(found, session):
        request["tasks"] = timeline.tasks_at(request["time"])
        request["branch"] = timeline.branch_at(request["time"], request["branch"])


def _plus(before: list[int] | None, gained: list[int]) -> list[int]:
    return [sum(pair) for pair in zip(before, gained, strict=True)] if before else gained
