"""Looking at dispatches, and waiting for them."""

from __future__ import annotations

import itertools
import time
from typing import Any

from unity_dispatch import records, settle, views
from unity_dispatch.records import Record

POLL_SECONDS = 0.1
# How often `wait` makes sure that the runners live. A cluster's controller is shared, so it is asked less often.
REFRESH_SECONDS = 1
SLURM_REFRESH_SECONDS = 10


def list_all() -> list[dict[str, Any]]:
    found = settle.refresh(records.load_all())
    found.sort(key=lambda record: (record.started, record.folder), reverse=True)
    found.sort(key=lambda record: record.group)
    names = {session: record.name for record in found for session in (*record.earlier_sessions, record.session)}
    return [views.view(record, names.get(record.parent) if record.parent else None) for record in found]


def spec(name: str) -> str:
    from unity_dispatch.request import read_spec

    return read_spec(records.load(name))


def peek(name: str, limit: int) -> dict[str, Any]:
    from unity_dispatch import transcript

    [record] = settle.refresh([records.load(name)])
    return views.view(record) | {"messages": list(itertools.islice(transcript.messages_backwards(record), limit))[::-1]}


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
            refresh_at = time.monotonic() + (SLURM_REFRESH_SECONDS if on_slurm else REFRESH_SECONDS)
        settled = [record for record in watched if not record.active]
        done = len(settled) == len(watched) or (bool(settled) and not for_all)
        if done or time.monotonic() >= deadline:
            break
        time.sleep(POLL_SECONDS)
        watched = [records.load_run(record.run_folder) if record.active else record for record in watched]
    _mark_heard([record for record in settled if record.unheard_by == caller])
    return {
        "settled": [views.view(record) for record in settled],
        "running": [views.view(record) for record in watched if record.active],
        "timeout": not done,
    }


def _mark_heard(settled: list[Record]) -> None:
    for record in settled:
        with records.editing(record.run_folder) as current:
            current.unheard_by = None
