"""Keeping a session's own records: that it is in use, where it forked, and what the user asked."""

from unity_core import journal
from unity_core.claude import transcripts
from unity_core.session import Session
from unity_hooks.event import Event, Reply
from unity_workflow import yolo
from unity_workflow.session import privacy, user_requests


def mark_presence(event: Event, reply: Reply) -> None:
    """Say that the session is in use, so that others respect its claims on tasks."""
    if event.name == "SessionEnd":
        event.session.mark_ended()
    else:
        event.session.mark_begun()
        event.session.mark_live()


def note_fork(event: Event, reply: Reply) -> None:
    """Let a fork keep the requests and notes that its parent had when they parted."""
    session = event.session
    if event.source == "fork":
        session.write("fork", {"time": journal.local_time(precise=True)})
    # Only the transcript names the parent, and it may not be written yet when the fork starts.
    elif event.name == "PreCompact" and (fork := session.read("fork")) and "ancestors" not in fork:
        ancestors: dict[str, str] = {}
        parted = fork
        for parent in reversed(transcripts.fork_parents(event.transcript)):
            ancestors = {parent: parted.get("time", fork["time"])} | ancestors
            parted = Session(event.project, parent).read("fork")
        ancestors = parted.get("ancestors", {}) | ancestors
        session.write("fork", fork | {"ancestors": ancestors})


def log_request(event: Event, reply: Reply) -> None:
    """Keep the user's own words, which a summary would paraphrase."""
    if event.user_prompt and not privacy.saves_nothing():
        user_requests.record(event.session, event.user_prompt)


def end_finished_request(event: Event, reply: Reply) -> None:
    """Once the request of a `/workflow REQUEST` is done, the user's next words may well be "now take the next task"."""
    if not (event.session.in_request() and event.user_prompt) or yolo.is_on(event.session):
        return
    from unity_workflow.ledger.agenda import Agenda
    from unity_workflow.ledger.model import Ledger

    ledger = Ledger.of(event.project)
    agenda = Agenda(ledger.store, event.session)
    if not agenda.request_goes_on(ledger):
        agenda.end_request()
