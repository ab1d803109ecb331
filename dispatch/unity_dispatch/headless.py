"""A headless run: one round, or with --ralph a loop of them."""

from __future__ import annotations

import os
import subprocess
import threading
import time
import uuid
from collections.abc import Iterable

from unity_dispatch import client, processes, prompt, records, settle, transcript, worktree
from unity_dispatch.records import LOG
from unity_dispatch.supervisor import Supervisor
from unity_dispatch.turn import Turn

# After its report and last reply, a client that stays is only waiting for a background command or a wake-up.
LINGER_SECONDS = 3
PUSH_SECONDS = 300


def run(supervisor: Supervisor) -> None:
    request = supervisor.request
    spent = 0.0
    while True:
        turn, cost = _play_round(supervisor, request.budget_usd and request.budget_usd - spent)
        spent += cost
        push_problem = _push(supervisor) if request.push and not supervisor.interruption() else ""
        if ending := _ending(supervisor, turn, spent):
            supervisor.settle(*ending, push_problem)
            return
        status, summary = turn.outcome()
        records.log(supervisor.record, f"Round {supervisor.record.round} {status}: {summary[:1000]}")
        with supervisor.editing() as record:
            record.round += 1
            record.switch_to(str(uuid.uuid4()))


def _ending(supervisor: Supervisor, turn: Turn, spent: float) -> tuple[str, str] | None:
    """The run's outcome, or None if another round follows."""
    request, record = supervisor.request, supervisor.current()
    status, summary = turn.outcome()
    if reason := supervisor.interruption():
        return "exited", reason
    if request.ralph and prompt.promises(turn.reply, request.spec):
        return "succeeded", f"{turn.reply}\n\n{turn.denials}"
    if turn.is_over_budget or (request.ralph and request.budget_usd and spent >= request.budget_usd):
        return "failed", f"The budget of ${request.budget_usd:g} ran out in round {record.round}: ${spent:.4f} spent."
    if not request.ralph or record.report or turn.is_hopeless or not record.has_started:
        return status, summary
    if record.round >= request.ralph:
        return "failed", f"The cap of {request.ralph} rounds was reached before the plan was done.\n\n{summary}"
    return None


def _play_round(supervisor: Supervisor, budget: float | None) -> tuple[Turn, float]:
    record = supervisor.current()
    cost_before, log_before = (
        transcript.total_cost(record.session, record.config_dir),
        os.path.getsize(record.path(LOG)),
    )
    flags = ["--print", "--output-format=stream-json", "--verbose", *([f"--max-budget-usd={budget}"] if budget else [])]
    process = supervisor.start_client(*flags, stdout=subprocess.PIPE)
    turn = Turn()
    reader = threading.Thread(target=_read, args=(supervisor, process.stdout, turn), daemon=True)
    reader.start()

    def lingers() -> object:
        idle_since = turn.idle_since
        return idle_since and time.monotonic() - idle_since > LINGER_SECONDS and supervisor.current().report

    turn.exit_code = supervisor.watch(process, lingers)
    reader.join(LINGER_SECONDS)  # A process that it left behind may hold the pipe open.
    if turn.was_killed and not supervisor.current().report:
        processes.end_all(record)
    turn.stderr = settle.log_tail(record, log_before)
    # Both totals include the session's earlier runs. A client that was stopped gives only the second.
    cost = (
        max(
            turn.result.get("total_cost_usd") or 0,
            transcript.total_cost(record.session, record.config_dir),
            cost_before,
        )
        - cost_before
    )
    with supervisor.editing() as record:
        record.add_cost(cost)
    return turn, cost


def _read(supervisor: Supervisor, lines: Iterable[bytes], turn: Turn) -> None:
    for line in lines:
        had_started = turn.has_started
        turn.take(line)
        if turn.has_started and not had_started:
            with supervisor.editing() as record:
                record.mark_running()


def _push(supervisor: Supervisor) -> str:
    """Push the current branch and nothing else. Gives what went wrong, if anything did."""
    record = supervisor.record
    log_before, deadline = os.path.getsize(record.path(LOG)), time.monotonic() + PUSH_SECONDS
    process = subprocess.Popen(
        ["git", "push", "--quiet", "--", worktree.push_remote(record.cwd) or "origin", "HEAD"],
        cwd=record.cwd,
        stdin=subprocess.DEVNULL,
        env=client.run_environment(record) | {"GIT_TERMINAL_PROMPT": "0"},
        start_new_session=True,  # With no terminal, ssh cannot wait for a passphrase.
    )
    if supervisor.watch(process, lambda: time.monotonic() > deadline):
        return f"The last push failed, so its commits are only local: {settle.log_tail(record, log_before)}"
    return ""
