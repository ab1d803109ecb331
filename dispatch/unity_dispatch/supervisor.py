"""What both kinds of run need from the runner: a client to watch over, and one settlement."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from unity_dispatch import client, processes, prompt, records, settle, webhook
from unity_dispatch.records import STOP, DispatchRecord
from unity_dispatch.request import Request

POLL_SECONDS = 0.2


class Supervisor:
    def __init__(self, run_folder: str) -> None:
        self.record = records.load_run(run_folder)
        self.request = Request.load(self.record)
        self._webhook = webhook.take_over(self.record)
        self._signal: str | None = None
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, self._signalled)

    def _signalled(self, number: int, _frame: object) -> None:
        self._signal = signal.Signals(number).name

    def current(self) -> DispatchRecord:
        self.record = records.load_run(self.record.run_folder)
        return self.record

    def editing(self) -> AbstractContextManager[DispatchRecord]:
        return records.editing(self.record.run_folder)

    def interruption(self) -> str | None:
        """Why the run must end now, if it must."""
        if os.path.exists(self.record.path(STOP)):
            return settle.STOPPED
        return self._signal and f"Ended by {self._signal}: a shutdown, a kill, or Slurm's time limit."

    def start_client(self, *flags: str, stdout: int | None = None) -> subprocess.Popen[bytes]:
        record = self.current()
        with open(prompt.write(record, self.request), "rb") as stdin:
            return subprocess.Popen(
                client.command(record, self.request, *flags),
                stdin=stdin,
                stdout=stdout,
                cwd=record.cwd,
                env=client.session_environment(record),
            )

    def watch(self, process: subprocess.Popen[bytes], is_finished: Callable[[], object] = bool) -> int:
        """Wait for the process, and end it on an interruption or when it lingers. Gives its exit code."""
        while process.poll() is None and not self.interruption() and not is_finished():
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
        if process.poll() is None:
            # Asked first, the client saves its transcript and ends its own commands.
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(processes.GRACE_SECONDS)
            process.kill()
        exit_code = process.wait()
        if self.interruption():
            processes.end_all(self.record)
        return exit_code

    def settle(self, status: str, summary: str, footnote: str = "") -> None:
        if (settled := settle.settle(self.record, status, summary, footnote)) and self._webhook:
            retries = webhook.QUICK_RETRIES if self.interruption() else webhook.RETRIES
            # The name is free for a follow-up while this is still retrying.
            threading.Thread(target=webhook.deliver, args=(settled, self._webhook, retries)).start()
