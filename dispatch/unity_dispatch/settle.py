"""Giving a run its outcome, once: by its runner, or by whoever finds that the runner is gone."""

from __future__ import annotations

import os
from contextlib import suppress

from unity_core import files
from unity_core.errors import UnityError
from unity_dispatch import records
from unity_dispatch.records import LOG, STOP, Record

MAX_SUMMARY_CHARACTERS = 32_000
STOPPED = "Stopped with `unity dispatch stop`."


def settle(record: Record, status: str, summary: str, footnote: str = "") -> Record | None:
    """The settled record, or None if someone else settled it. The session's own report beats the outcome given."""
    with records.editing(record.run_folder) as current:
        if not current.active:
            return None
        if current.report:
            status, summary = current.report["outcome"], current.report["summary"]
        if len(summary) > MAX_SUMMARY_CHARACTERS:
            summary = f"{summary[:MAX_SUMMARY_CHARACTERS]}\n[The rest:  unity dispatch peek {record.name}]"
        current.status, current.summary = status, f"{summary}\n\n{footnote}".strip()
        current.ended, current.waiting_for, current.report = records.now(), "", None
    return current


def report(outcome: str, summary: str) -> Record:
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


def log_tail(record: Record, start: int = 0) -> str:
    with open(record.path(LOG), "rb") as file:
        file.seek(max(start, os.fstat(file.fileno()).st_size - 2000))
        return file.read().decode("utf-8", "replace").strip()


def refresh(found: list[Record]) -> list[Record]:
    """The same records, with those whose runner is gone settled as exited."""
    ended_jobs: set[str] = set()
    if jobs := [record.slurm_job for record in found if record.active and record.slurm_job]:
        from unity_dispatch import slurm

        ended_jobs = slurm.ended(jobs)
    return [_refreshed(record, ended_jobs) if record.active else record for record in found]


def _refreshed(record: Record, ended_jobs: set[str]) -> Record:
    with suppress(UnityError):  # It settled and was cleaned meanwhile.
        with records.store_lock(record.folder):
            record = records.load_run(record.run_folder)
            alive = record.slurm_job not in ended_jobs if record.slurm_job else records.is_attended(record)
        if record.active and not alive:
            _settle_abandoned(record)
            return records.load_run(record.run_folder)
    return record


def _settle_abandoned(record: Record) -> None:
    from unity_dispatch import processes, webhook

    processes.end_all(record)
    if record.tmux_socket:
        files.remove(record.tmux_socket)
    if os.path.exists(record.path(STOP)):
        summary = STOPPED
    elif record.slurm_job:
        summary = (
            f"Slurm job {record.slurm_job} ended without a result: it was cancelled or killed, or its node failed."
        )
    else:
        summary = "It ended without a result: it was killed, or the machine restarted."
    if (settled := settle(record, "exited", summary, log_tail(record))) and settled.notification:
        try:
            target = webhook.take_over(record) or webhook.configured()
        except UnityError as error:
            webhook.record_answer(settled, False, error.problem)
        else:
            webhook.deliver(settled, target, webhook.QUICK_RETRIES)
