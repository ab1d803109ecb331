"""Looking at dispatches, and waiting for them."""

from __future__ import annotations

import itertools
import time
from contextlib import suppress
from typing import Any

from unity_core.errors import UnityError
from unity_dispatch import records, settle, views
from unity_dispatch.records import DispatchRecord

POLL_SECONDS = 0.1
# How often `wait` makes sure that the runners live.
REFRESH_SECONDS = 1


def list_all(look_only: bool = False) -> list[dict[str, Any]]:
    found = (settle.foresee if look_only else settle.refresh)(records.load_all())
    found.sort(key=lambda record: (record.started, record.folder), reverse=True)
    found.sort(key=lambda record: record.group)
    names = {session: record.name for record in found for session in (*record.earlier_sessions, record.session)}
    return [views.view(record, names.get(record.parent) if record.parent else None) for record in found]


def conversation(name: str, limit: int) -> dict[str, Any]:
    from unity_dispatch.request import read_spec

    record = records.load(name)
    return {"spec": read_spec(record), "messages": _latest_messages(record, limit)}


def peek(name: str, limit: int) -> dict[str, Any]:
    [record] = settle.refresh([records.load(name)])
    return views.view(record) | {"messages": _latest_messages(record, limit)}


def _latest_messages(record: DispatchRecord, limit: int) -> list[dict[str, str]]:
    from unity_dispatch import transcript

    return list(itertools.islice(transcript.messages_backwards(record), limit))[::-1]


def wait(names: list[str], seconds: float, caller: str, for_all: bool) -> dict[str, Any]:
    """Until one has settled, or all. `caller` is the waiting session, or "" for a person.

    With no names, these are the caller's dispatches that it has not heard of yet, and for a person all that run.
    """
    watched = [records.load(name) for name in dict.fromkeys(names)] or [
        record for record in records.load_all() if record.unheard_by == caller or (record.active and not caller)
    ]
    deadline, refresh_at = time.monotonic() + seconds, 0.0
    while True:
        if time.monotonic() >= min(refresh_at, deadline):
            watched = settle.refresh(watched)
            on_slurm = any(record.slurm_job for record in watched)
            refresh_at = time.monotonic() + (settle.SLURM_REST_SECONDS if on_slurm else REFRESH_SECONDS)
        settled = [record for record in watched if not record.active]
        done = len(settled) == len(watched) or (bool(settled) and not for_all)
        if done or time.monotonic() >= deadline:
            break
        time.sleep(POLL_SECONDS)
        watched = [records.load_run(record.run_folder) if record.active else record for record in watched]
    return {
        "settled": [views.view(record) for record in settled],
        "running": [views.view(record) for record in watched if record.active],
        "timeout": not done,
        "unheard": [record.run_folder for record in settled if record.unheard_by == caller],
    }


def mark_heard(run_folders: list[str]) -> None:
    """A step of its own, since a `wait` on an ssh host goes on after its caller has left."""
    for run_folder in run_folders:
        with suppress(UnityError), records.editing(run_folder) as record:  # It may have been cleaned meanwhile.
            record.unheard_by = None
