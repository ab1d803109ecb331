"""A process that stays where a run was started, to settle it and notify if its runner is killed."""

import json
import subprocess
import sys
import threading
import time
from contextlib import suppress

from unity_core.system.locks import LockBusy
from unity_dispatch import launchers, liveness, records, settle, webhook
from unity_dispatch.records import DispatchRecord
from unity_dispatch.run import processes
from unity_dispatch.webhook import Webhook

POLL_SECONDS = 1


def start(command: list[str], environment: dict[str, str], target: Webhook | None) -> None:
    """The webhook's token goes through a pipe, and stays in the watchdog's memory."""
    environment[processes.WATCHDOG_VARIABLE] = environment.pop(records.RUN_VARIABLE)
    process = subprocess.Popen(
        command,
        cwd="/",
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert process.stdin
    with process.stdin:
        process.stdin.write(json.dumps(target and vars(target)).encode())
    threading.Thread(target=process.wait, daemon=True).start()  # The board lives long enough to gather zombies.


def _has_runner(record: DispatchRecord) -> bool:
    """A runner lets go of its lock before it has finished notifying."""
    return bool(record.job and launchers.named(record.launcher).alive([record.job]))


def _watch(run_folder: str, target: Webhook | None) -> None:
    while True:
        time.sleep(POLL_SECONDS)
        with suppress(LockBusy, OSError):
            [record] = settle.refresh([records.load_run(run_folder)], liveness.QUEUE_REST_SECONDS)
            if record.active:
                continue
            if not webhook.is_pending(record):
                return
            if not _has_runner(record):
                record = records.load_run(run_folder)
                if webhook.is_pending(record):
                    webhook.deliver(record, target)
                return
            if launchers.named(record.launcher).queues:
                time.sleep(liveness.QUEUE_REST_SECONDS)


if __name__ == "__main__":
    settings = json.load(sys.stdin)
    with suppress(records.Cleaned):
        _watch(sys.argv[1], Webhook(**settings) if settings else None)
