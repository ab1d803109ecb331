"""Giving a run its outcome, once: by its runner, or by whoever finds that the runner is gone."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from unity_core import files
from unity_core.errors import UnityError
from unity_dispatch import records
from unity_dispatch.records import LOG, STOP, DispatchRecord

MAX_SUMMARY_CHARACTERS = 32_000
STOPPED = "Stopped with `unity dispatch stop`."
# A cluster's controller is shared, so whatever polls asks it only this often.
SLURM_REST_SECONDS = 10


def settle(record: DispatchRecord, status: str, summary: str, footnote: str = "") -> DispatchRecord | None:
    """The settled record, or None if someone else settled it."""
    with records.editing(record.run_folder) as current:
        if not current.active:
            return None
        current.ended = records.now()
        return _ended(current, status, summary, footnote)


def _ended(record: DispatchRecord, status: str, summary: str, footnote: str = "") -> DispatchRecord:
    """The session's own report beats the outcome given."""
    if record.report:
        status, summary = record.report["outcome"], record.report["summary"]
    if len(summary) > MAX_SUMMARY_CHARACTERS:
        summary = f"{summary[:MAX_SUMMARY_CHARACTERS]}\n[The rest:  unity dispatch peek {record.name}]"
    record.status, record.summary = status, f"{summary}\n\n{footnote}".strip()
    record.waiting_for, record.report = "", None
    return record


def report(outcome: str, summary: str) -> DispatchRecord:
    """A session's own word. The runner settles with it when the turn ends, so that a follow-up can start at once."""
    if not (run_folder := os.environ.get(records.RUN_VARIABLE)):
        raise UnityError("Only a session that `unity dispatch` started can report.", state="Nothing was recorded.")
    if len(summary) > MAX_SUMMARY_CHARACTERS:
        raise UnityError(
            f"The summary is longer than the limit of {MAX_SUMMARY_CHARACTERS:,} characters.",
            fix="Put the details in a file, and report again with a summary that names it.",
        )
    with records.editing(run_folder) as record:
        if record.report or not record.active:
            earlier = record.report["outcome"] if record.report else record.status
            raise UnityError(f"This run of {record.name} already has its outcome: {earlier}.", state="That stands.")
        record.report = {"outcome": outcome, "summary": summary}
    return record


def log_tail(record: DispatchRecord, start: int = 0) -> str:
    with suppress(FileNotFoundError), open(record.path(LOG), "rb") as file:
        file.seek(max(start, os.fstat(file.fileno()).st_size - 2000))
        return file.read().decode("utf-8", "replace").strip()
    return ""


def refresh(found: list[DispatchRecord]) -> list[DispatchRecord]:
    """The same records, with those whose runner is gone settled as exited."""
    return _checked(found, _settle_abandoned, slurm_rest=0)


def foresee(found: list[DispatchRecord]) -> list[DispatchRecord]:
    """What `refresh` would give, with no record changed, no process ended and nothing sent."""
    return _checked(found, lambda record: _ended(record, "exited", _why_abandoned(record)), SLURM_REST_SECONDS)


def _checked(
    found: list[DispatchRecord], if_abandoned: Callable[[DispatchRecord], DispatchRecord], slurm_rest: float
) -> list[DispatchRecord]:
    ended_jobs: set[str] = set()
    if jobs := [record.slurm_job for record in found if record.active and record.slurm_job]:
        from unity_dispatch import slurm

        ended_jobs = slurm.ended_lately(jobs, slurm_rest)

    def check(record: DispatchRecord) -> DispatchRecord:
        with suppress(UnityError):  # It settled and was cleaned meanwhile.
            with records.store_lock(record.folder):
                record = records.load_run(record.run_folder)
                alive = record.slurm_job not in ended_jobs if record.slurm_job else records.is_attended(record)
            if record.active and not alive:
                return if_abandoned(record)
        return record

    return [check(record) if record.active else record for record in found]


def _why_abandoned(record: DispatchRecord) -> str:
    if os.path.exists(record.path(STOP)):
        return STOPPED
    if record.slurm_job:
        return f"Slurm job {record.slurm_job} ended without a result: it was cancelled or killed, or its node failed."
    return "It ended without a result: it was killed, or the machine restarted."


def _settle_abandoned(record: DispatchRecord) -> DispatchRecord:
    from unity_dispatch import processes, webhook

    processes.end_all(record)
    if record.tmux_socket:
        files.remove(record.tmux_socket)
    if (settled := settle(record, "exited", _why_abandoned(record), log_tail(record))) and settled.notification:
        try:
            target = webhook.take_over(record) or webhook.configured()
        except UnityError as error:
            webhook.record_answer(settled, False, error.problem)
        else:
            webhook.deliver(settled, target, webhook.QUICK_RETRIES)
    return records.load_run(record.run_folder)
