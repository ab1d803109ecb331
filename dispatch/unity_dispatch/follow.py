"""Looking at dispatches, and waiting for them."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TypedDict

from unity_core.claude import transcripts
from unity_core.errors import UnityError
from unity_dispatch import liveness, records, sandbox, settle, views
from unity_dispatch.excerpts import Excerpts
from unity_dispatch.records import DispatchRecord
from unity_dispatch.request import read_spec
from unity_dispatch.views import Conversation, Message, Peeked, View, Waited

POLL_SECONDS = 0.1
# How often `wait` makes sure that the runners live.
REFRESH_SECONDS = 1
# A task can be megabytes long and a tool call can hold a whole file. Replies are shown whole.
MAX_SHOWN = {"user": 4000, "peer": 4000, "tool": 300}
MAX_MASKED = 40_000


class WaitAnswer(TypedDict):
    waited: Waited
    unheard: list[str]  # For `mark_heard`.


def list_all(look_only: bool = False) -> list[View]:
    found = (settle.foresee if look_only else settle.refresh)(records.load_all())
    found.sort(key=lambda record: (record.started, record.folder), reverse=True)
    found.sort(key=lambda record: record.group)
    names = {session: record.name for record in found for session in record.sessions}
    return [_listed(record, names.get(record.parent) if record.parent else None) for record in found]


def _listed(record: DispatchRecord, parent_name: str | None) -> View:
    view = views.view(record, parent_name)
    if record.interactive and record.tmux_socket and os.path.exists(record.tmux_socket):
        is_open = sandbox.is_on() or liveness.is_open(record)  # A run that was killed leaves its socket behind.
        view["terminal"] = record.job if is_open else None
    if record.waiting_for:  # It may quote an error.
        view["waiting_for"] = Excerpts(record.cwd).masked(record.waiting_for)
    return view


def conversation(name: str, limit: int) -> Conversation:
    record = records.load(name)
    excerpts, messages = Excerpts(record.cwd), _latest_messages(record, limit)

    def masked(text: str) -> str:
        return excerpts.masked(excerpts.start(text, MAX_MASKED))

    for message in messages:
        message["text"] = masked(message["text"])
    if check := record.check:
        check["command"], check["tail"] = masked(check["command"]), masked(check["tail"])
    return Conversation(spec=masked(read_spec(record)), summary=masked(record.summary), check=check, messages=messages)


def peek(name: str, limit: int) -> Peeked:
    [record] = settle.refresh([records.load(name)], liveness.QUEUE_REST_SECONDS)
    return {**views.view(record), "messages": _latest_messages(record, limit)}


def _messages_backwards(record: DispatchRecord) -> Iterator[Message]:
    excerpts = Excerpts(record.cwd)
    for session in reversed(record.sessions):
        for message in transcripts.messages_backwards(transcripts.find(session, record.account_folder)):
            text = excerpts.start(message.text, MAX_SHOWN.get(message.role, len(message.text)))
            yield Message(id=message.id, role=message.role, text=text, time=message.time)


def _latest_messages(record: DispatchRecord, limit: int) -> list[Message]:
    return list(islice(_messages_backwards(record), limit))[::-1]


def wait(names: list[str], seconds: float, caller: str, for_all: bool) -> WaitAnswer:
    """Until one has settled, or all. `caller` is the waiting session, or "" for a person.

    With no names, these are the caller's dispatches that it has not heard of yet, and for a person all that run.
    """
    watched = [records.load(name) for name in dict.fromkeys(names)] or [
        record for record in records.load_all() if record.unheard_by == caller or (record.active and not caller)
    ]
    deadline, refresh_at = time.monotonic() + seconds, time.monotonic() + REFRESH_SECONDS
    watched = settle.refresh(watched)
    while True:
        settled = [record for record in watched if not record.active]
        done = len(settled) == len(watched) or (bool(settled) and not for_all)
        if done or time.monotonic() >= deadline:
            break
        time.sleep(POLL_SECONDS)
        if time.monotonic() >= refresh_at:
            watched = settle.refresh(watched, liveness.QUEUE_REST_SECONDS)
            refresh_at = time.monotonic() + REFRESH_SECONDS
        else:
            watched = [_settled_or_as_it_was(record) for record in watched]
    waited = Waited(
        settled=[views.view(record) for record in settled],
        running=[views.view(record) for record in watched if record.active],
        timeout=not done,
    )
    return {"waited": waited, "unheard": [record.run_folder for record in settled if record.unheard_by == caller]}


def _settled_or_as_it_was(record: DispatchRecord) -> DispatchRecord:
    """What `refresh` learned of a running one, such as a queue's reason, is not in its stored record."""
    latest = records.load_run(record.run_folder) if record.active else record
    return record if latest.active else latest


def mark_heard(run_folders: list[str]) -> None:
    """A step of its own, since a `wait` on an ssh host goes on after its caller has left."""
    for run_folder in run_folders:
        with suppress(UnityError), records.editing(run_folder) as record:  # It may have been cleaned meanwhile.
            record.unheard_by = None
