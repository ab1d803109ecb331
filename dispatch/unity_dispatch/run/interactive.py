"""An interactive run: an ordinary session in the runner's terminal, followed through hooks."""

import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace

from unity_core import files
from unity_dispatch import news, records, reports
from unity_dispatch.run import client, hook, processes, prompt, terminal
from unity_dispatch.run.supervisor import Supervisor
from unity_dispatch.settle import Outcome

# A report takes effect when its turn ends, or after this long: a turn stopped with Esc fires no hook.
REPORT_SECONDS = 60
# How long the waiting Stop hook has to take a failed check's output.
HAND_BACK_SECONDS = 10


class _Judge:
    """Settles the run once the session has reported, unless the check fails and can go back to the session."""

    def __init__(self, supervisor: Supervisor) -> None:
        self.supervisor = supervisor
        self.retries_left = supervisor.verify_retries
        self.reported_at: float | None = None
        self.told_of = ""  # What the session waits for, once the user knows.

    def look(self) -> None:
        record = self.supervisor.current()
        if not record.has_started and not record.waiting_for and (question := terminal.dialog(record)):
            with self.supervisor.editing() as current:  # `start` may have returned before it came up.
                current.waiting_for = "" if current.has_started else f'an answer to "{question}"'
        if record.waiting_for != self.told_of:
            self.told_of = record.waiting_for
            if record.waiting_for and not reports.read(record) and not terminal.is_attached(record):
                news.tell(record, f"waits for {record.waiting_for}")
        if record.active and reports.read(record):
            self.reported_at = self.reported_at or time.monotonic()
            if not record.busy or time.monotonic() - self.reported_at > REPORT_SECONDS:
                self.decide()

    def decide(self) -> None:
        record = self.supervisor.current()
        if not record.active or not (report := reports.read(record)):
            return
        if record.verify:
            if not (check := self.supervisor.check()):
                return
            may_retry = not check["passed"] and report["outcome"] == "succeeded" and self.retries_left
            if may_retry and self._hand_back(prompt.failed_check(check, self.retries_left)):
                return
        self.supervisor.settle(Outcome(report["outcome"], report["summary"]))

    def _hand_back(self, message: str) -> bool:
        record = self.supervisor.record
        reports.withdraw(record)
        self.retries_left, self.reported_at = self.retries_left - 1, None
        path = record.path(hook.FEEDBACK)
        records.write_private(path, message)
        was_taken = processes.until(lambda: not os.path.exists(path), HAND_BACK_SECONDS)
        files.remove(path)
        return was_taken


def _cost(record: records.DispatchRecord) -> float:
    return sum(client.transcript_cost(record, session) for session in record.sessions)


def _attend(supervisor: Supervisor, start: Callable[[], subprocess.Popen[bytes]], look: Callable[[], object]) -> int:
    """Run the client until it closes, and give its exit code."""
    cost_before = _cost(supervisor.current())
    exit_code = supervisor.watch(start(), look)
    if exit_code < 0:
        processes.end_all(supervisor.record)
    cost = _cost(supervisor.current()) - cost_before
    with supervisor.editing() as record:
        record.add_cost(max(0, cost))
        record.busy = False
    return exit_code


def run(supervisor: Supervisor) -> None:
    record, judge = supervisor.current(), _Judge(supervisor)
    task, may_read_spec = prompt.task(record, supervisor.request), f"--allowedTools=Read(/{record.path(records.SPEC)})"
    exit_code = _attend(supervisor, lambda: supervisor.start_client(task, may_read_spec), judge.look)
    if not supervisor.interruption():
        judge.retries_left = 0  # The session is closed.
        judge.decide()
        record = supervisor.current()
        if record.active and record.has_started and record.verify:
            print(f"Running the check: {record.verify}", flush=True)
            supervisor.check()
    record = supervisor.current()
    if interruption := supervisor.interruption():
        supervisor.settle(interruption)
    elif exit_code and not record.has_started:
        last_words = records.log_tail(record) or "\n".join(terminal.screen(record)[-10:])
        supervisor.settle(Outcome("failed", f"The client exited with code {exit_code}. {last_words}"))
    else:
        status = "failed" if record.check and not record.check["passed"] else "exited"
        supervisor.settle(Outcome(status, "The session was closed without a report."))


def reopen(supervisor: Supervisor) -> None:
    """Resume a settled run's conversation for the user. Its outcome stands."""
    if not supervisor.request.interactive:  # These were for working unattended, and some flags need --print.
        supervisor.request = replace(supervisor.request, bypass=False, claude_args=[])
    _attend(supervisor, lambda: supervisor.start_client(None), lambda: False)
