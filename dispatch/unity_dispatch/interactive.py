"""An interactive run: an ordinary session in the runner's terminal, followed through hooks."""

from __future__ import annotations

import time

from unity_dispatch import processes, records, settle, tmux, transcript
from unity_dispatch.supervisor import Supervisor

# A report takes effect when its turn ends, or after this long: a turn stopped with Esc fires no hook.
REPORT_SECONDS = 60


def run(supervisor: Supervisor) -> None:
    record = supervisor.record
    cost_before = transcript.total_cost(record.session, record.config_dir)
    reported_at: float | None = None

    def settle_if_reported() -> None:
        nonlocal reported_at
        if report := supervisor.current().report:
            reported_at = reported_at or time.monotonic()
            if not supervisor.record.busy or time.monotonic() - reported_at > REPORT_SECONDS:
                supervisor.settle(report["outcome"], report["summary"])

    process = supervisor.start_client(f"--allowedTools=Read(/{record.path(records.SPEC)})")
    exit_code = supervisor.watch(process, settle_if_reported)
    if exit_code < 0:
        processes.end_all(record)
    with supervisor.editing() as record:
        sessions = {*record.earlier_sessions, record.session}
        record.add_cost(max(0, sum(transcript.total_cost(one, record.config_dir) for one in sessions) - cost_before))
    if reason := supervisor.interruption():
        supervisor.settle("exited", reason)
    elif exit_code and not record.has_started:
        last_words = settle.log_tail(record) or "\n".join(tmux.screen(record)[-10:])
        supervisor.settle("failed", f"The client exited with code {exit_code}. {last_words}")
    else:
        supervisor.settle("exited", "The session was closed without a report.")
