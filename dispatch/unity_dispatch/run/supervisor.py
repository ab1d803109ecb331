"""What both kinds of run need from the runner: a client to watch over, the check, and one settlement."""

import os
import shlex
import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from unity_core.check import CheckResult
from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_dispatch import byproducts, checks, cleaning, news, records, settle, webhook, workplace
from unity_dispatch.parts import RecordedCheck, Worktree
from unity_dispatch.records import SPEC, STOP, DispatchRecord
from unity_dispatch.request import DEFAULT_VERIFY_RETRIES, Request
from unity_dispatch.run import client, ledger_task, processes
from unity_dispatch.settle import Outcome

POLL_SECONDS = 0.2


class Supervisor:
    def __init__(self, run_folder: str) -> None:
        self.record = records.load_run(run_folder)
        self.request = Request.load(self.record)
        self._webhook = webhook.take_over(self.record)
        self._signal: str | None = None
        self._checks_run = 0
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, self._signalled)

    def _signalled(self, number: int, _frame: object) -> None:
        self._signal = signal.Signals(number).name

    @property
    def verify_retries(self) -> int:
        return DEFAULT_VERIFY_RETRIES if self.request.verify_retries is None else self.request.verify_retries

    def current(self) -> DispatchRecord:
        self.record = records.load_run(self.record.run_folder)
        return self.record

    def editing(self) -> AbstractContextManager[DispatchRecord]:
        return records.editing(self.record.run_folder)

    def interruption(self) -> Outcome | None:
        """Why the run must end now, if it must."""
        if os.path.exists(self.record.path(STOP)):
            return Outcome("exited", settle.STOPPED)
        if self._signal:
            return Outcome("exited", f"Ended by {self._signal}: a shutdown, a kill, or a queue's time limit.")
        return None

    def start_client(self, prompt: str | None, *flags: str, stdout: int | None = None) -> subprocess.Popen[bytes]:
        """With no prompt, the client reads the runner's terminal."""
        record = self.current()
        command, environment = client.command(record, self.request, *flags), client.session_environment(record)
        environment |= ledger_task.environment(record)
        if prompt is None:
            return subprocess.Popen(command, cwd=record.cwd, env=environment)
        records.write_private(path := record.path("prompt"), prompt)
        with open(path, "rb") as stdin:
            return subprocess.Popen(command, stdin=stdin, stdout=stdout, cwd=record.cwd, env=environment)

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

    def make_ready(self) -> Outcome | None:
        """Give a new worktree its files, and set it up. Gives the run's outcome if it cannot go on."""
        made = self.current().worktree
        if made and made.get("needs_files"):
            self._enter("checking out")
            try:
                workplace.fill(made["origin"] if os.path.isdir(made["origin"]) else made["main"], made["path"])
            except UnityError as error:
                return self._give_up_worktree(made, error)
            made["needs_files"], made["from_setup"] = False, ledger_task.bring_along(self.record, made)
            with self.editing() as record:
                record.stage, record.worktree = "", made
        if made and made.get("needs_setup") and not self.interruption():
            return self._set_up(made)
        return self.interruption()

    def _give_up_worktree(self, made: Worktree, error: UnityError) -> Outcome:
        try:
            cleaning.remove_worktree(made)
        except UnityError as kept:
            return Outcome("failed", f"The checkout failed. {error}\n{kept}")
        with self.editing() as record:
            record.cwd = os.path.normpath(os.path.join(made["origin"], os.path.relpath(record.cwd, made["path"])))
            record.worktree, record.base = None, None
        advice = "If a filter needs a key, as git-crypt does, start it without a worktree."
        return Outcome("failed", f"The checkout failed, and its worktree was removed. {error}\n{advice}")

    def _set_up(self, made: Worktree) -> Outcome | None:
        command = checks.settings_of(self.record).setup
        watch = byproducts.Byproducts(made, is_setup=True)
        result = self._run(command, find_project(self.record.cwd).work_root, "setting up")
        made["from_setup"] = made.get("from_setup", {}) | watch.left()
        made["needs_setup"] = not result.passed
        with self.editing() as record:
            record.worktree = made
        if result.passed:
            return self.interruption()
        problem = f"The set-up command {result.outcome}, so no session was started: {command}"
        again = f"unity dispatch start -n {record.name} --keep-options --spec-file {shlex.quote(record.path(SPEC))}"
        return self.interruption() or Outcome("failed", f"{problem}\n{result.tail}\n\nFix it, then:  {again}")

    def check(self) -> RecordedCheck | None:
        """Run the check and record its result. None if the run was interrupted."""
        with self.editing() as record:
            record.check = None
        made = record.worktree
        watch = byproducts.Byproducts(made, is_setup=False) if made else None
        result = self._run(record.verify, checks.folder_of(record), "running the check")
        if self.interruption():
            return None
        if made and watch:
            made["from_check"] = watch.left()
        self._checks_run += 1
        with self.editing() as record:
            record.check, record.worktree = checks.as_stored(result, self._checks_run), made
        records.log(record, f"The check {result.outcome}.")
        return record.check

    def _enter(self, stage: str) -> None:
        with self.editing() as record:
            record.stage, record.waiting_for = stage, ""
            if record.active:
                record.status = "running"

    def _run(self, command: str, folder: str, stage: str) -> CheckResult:
        self._enter(stage)
        record = self.current()
        result = checks.run(command, folder, client.session_environment(record), self.interruption)
        if self.interruption():
            processes.end_all(record)
        with self.editing() as record:
            record.stage = ""
        return result

    def settle(self, outcome: Outcome, footnote: str = "") -> None:
        if not (settled := settle.settle(self.record, outcome, footnote)):
            return
        news.tell(settled, settled.status, linger=True)  # A queue ends all of a job's processes with its first.
        if self._webhook:
            retries = webhook.QUICK_RETRIES if self.interruption() else webhook.RETRIES
            # The name is free for a follow-up while this is still retrying.
            threading.Thread(target=webhook.deliver, args=(settled, self._webhook, retries)).start()
