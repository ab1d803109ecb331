"""Talking to a headless client: each message is one call of it, and all of a run's calls share one budget."""

import os
import subprocess
import threading
import time
from collections.abc import Iterable

from unity_dispatch import records, reports
from unity_dispatch.excerpts import Excerpts
from unity_dispatch.run import client, processes
from unity_dispatch.run.supervisor import Supervisor
from unity_dispatch.run.turn import Turn

# After its report and last reply, a client that stays is only waiting for a background command or a wake-up.
LINGER_SECONDS = 3
MAX_DENIED = 50


class Conversation:
    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._budget = supervisor.request.budget_usd
        self.spent = 0.0

    @property
    def is_over_budget(self) -> bool:
        return self._budget is not None and self.spent >= self._budget

    def send(self, message: str) -> Turn:
        """Give the record's current session a message, and wait for the client to end."""
        supervisor = self._supervisor
        record = supervisor.current()
        cost_before = client.transcript_cost(record, record.session)
        log_before = os.path.getsize(record.path(records.LOG))
        flags = ["--print", "--output-format=stream-json", "--verbose"]
        if self._budget:
            flags.append(f"--max-budget-usd={self._budget - self.spent}")
        process = supervisor.start_client(message, *flags, stdout=subprocess.PIPE)
        turn = Turn(Excerpts(record.cwd))
        reader = threading.Thread(target=self._read, args=(process.stdout, turn), daemon=True)
        reader.start()

        def lingers() -> object:
            idle_since = turn.idle_since
            return idle_since and time.monotonic() - idle_since > LINGER_SECONDS and reports.read(record)

        turn.exit_code = supervisor.watch(process, lingers)
        reader.join(LINGER_SECONDS)  # A process that it left behind may hold the pipe open.
        if turn.was_killed and not reports.read(record):
            processes.end_all(record)
        turn.stderr = records.log_tail(record, log_before)
        # Both totals include the session's earlier calls. A client that was stopped gives only the second.
        total = max(turn.result.get("total_cost_usd") or 0, client.transcript_cost(record, record.session))
        cost = max(0, total - cost_before)
        self.spent += cost
        with supervisor.editing() as current:
            current.add_cost(cost)
            current.denied = list(dict.fromkeys([*current.denied, *turn.every_denial]))[:MAX_DENIED]
        return turn

    def _read(self, lines: Iterable[bytes], turn: Turn) -> None:
        for line in lines:
            had_started = turn.has_started
            turn.take(line)
            if turn.has_started and not had_started:
                with self._supervisor.editing() as record:
                    record.mark_running()
