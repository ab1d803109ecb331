"""Giving a run its outcome, once: by its runner, or by whoever finds that the runner is gone."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from unity_core import files
from unity_core.errors import UnityError
from unity_dispatch import launchers, liveness, records, reports, sandbox
from unity_dispatch.excerpts import Excerpts
from unity_dispatch.records import STOP, DispatchRecord
from unity_dispatch.reports import MAX_SUMMARY_CHARACTERS

STOPPED = "Stopped with `unity dispatch stop`."


class Outcome(NamedTuple):
    status: str
    summary: str


def settle(record: DispatchRecord, outcome: Outcome, footnote: str = "") -> DispatchRecord | None:
    """The settled record, or None if someone else settled it."""
    from unity_dispatch.review import work

    done = work.summarise(records.load_run(record.run_folder))
    with records.editing(record.run_folder) as current:
        if not current.active:
            return None
        current.ended, current.work = records.now(), done
        if done:
            current.base = done["base"]
        return _ended(current, outcome, footnote)


def _true_outcome(record: DispatchRecord, given: Outcome) -> Outcome:
    """The session's own report beats the outcome given, and the check beats both."""
    report = reports.read(record)
    claim = Outcome(report["outcome"], report["summary"]) if report else given
    check = record.check
    if not record.verify or claim.status == "exited" or (check and check["passed"]):
        return claim
    if check:
        return Outcome("failed", f"The check {check['outcome']}.\n\n{claim.summary}")
    if claim.status == "succeeded":
        status = "failed" if given.status == "failed" else "exited"
        return Outcome(status, f"The check did not get to finish. {given.summary}\n\n{claim.summary}")
    return claim


def _ended(record: DispatchRecord, given: Outcome, footnote: str = "") -> DispatchRecord:
    record.status, summary = _true_outcome(record, given)
    the_rest = f"\n[The rest:  unity dispatch peek {record.name}]"
    summary = Excerpts(record.cwd).start(summary, MAX_SUMMARY_CHARACTERS, the_rest)
    record.summary = f"{summary}\n\n{footnote}".strip()
    record.waiting_for, record.stage, record.report = "", "", None
    return record


def refresh(found: list[DispatchRecord], queue_rest: float = 0) -> list[DispatchRecord]:
    """The same records, with those whose runner is gone settled as exited."""
    return _checked(found, give_up, queue_rest)


def foresee(found: list[DispatchRecord]) -> list[DispatchRecord]:
    """What `refresh` would give, with no record changed, no process ended and nothing sent."""
    return _checked(found, lambda record: _ended(record, _abandoned(record)), liveness.QUEUE_REST_SECONDS)


def _checked(
    found: list[DispatchRecord], if_abandoned: Callable[[DispatchRecord], DispatchRecord], queue_rest: float
) -> list[DispatchRecord]:
    if sandbox.is_on():  # Nothing can be told from in there. Each run's watchdog settles it.
        return found
    survey = liveness.Survey(queue_rest)

    def check(record: DispatchRecord) -> DispatchRecord:
        with suppress(records.Cleaned):
            record = records.load_run(record.run_folder)
            if record.active and survey.is_abandoned(record):
                latest = records.load_run(record.run_folder)  # It may have settled, or been launched, meanwhile.
                return if_abandoned(latest) if latest.active and latest.job == record.job else latest
            liveness.update_waiting(record)
        return record

    return [check(record) if record.active else record for record in found]


def _abandoned(record: DispatchRecord) -> Outcome:
    if os.path.exists(record.path(STOP)):
        return Outcome("exited", STOPPED)
    if record.job and launchers.named(record.launcher).queues:
        job = f"{record.launcher.title()} job {record.job}"
        return Outcome("exited", f"{job} ended without a result: it was cancelled or killed, or its node failed.")
    return Outcome("exited", "It ended without a result: it was killed, or the machine restarted.")


def give_up(record: DispatchRecord) -> DispatchRecord:
    """Settle a run that has no runner."""
    from unity_dispatch import news, webhook
    from unity_dispatch.run import processes

    processes.end_all(record)
    if record.tmux_socket and record.is_here:
        files.remove(record.tmux_socket)
    files.remove(record.path(liveness.PULSE))
    handed_over = webhook.take_over(record)
    settled = settle(record, _abandoned(record), records.log_tail(record))
    if settled:
        news.tell(settled, settled.status)
    # A watchdog has the settings that the run was started with, so it is the one to notify.
    if settled and settled.notification and not processes.has_watchdog(record):
        try:
            target = handed_over or webhook.configured()
        except UnityError as error:
            webhook.record_answer(settled, False, error.problem)
        else:
            webhook.deliver(settled, target, webhook.QUICK_RETRIES)
    return records.load_run(record.run_folder)
