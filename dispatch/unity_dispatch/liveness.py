"""Whether a run's processes live, as far as this machine can tell."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from unity_core import files
from unity_core.system import locks
from unity_dispatch import launchers, records
from unity_dispatch.records import LOG, RUNNER_LOCK, STARTER_LOCK, DispatchRecord

# Some clusters keep each node's locks to that node, so a runner also touches this file.
PULSE = "pulse"
PULSE_SECONDS = 5
SILENT_SECONDS = 30
# A cluster's controller is shared, so whatever polls asks it only this often.
QUEUE_REST_SECONDS = 10


@contextmanager
def attending(record: DispatchRecord) -> Iterator[None]:
    """Show, for as long as this lasts, that the runner lives."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(PULSE_SECONDS):
            with suppress(OSError):
                os.utime(record.path(PULSE))

    with locks.exclusive(record.path(RUNNER_LOCK)):
        records.write_private(record.path(PULSE), "")
        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            files.remove(record.path(PULSE))


def _is_locked(path: str) -> bool:
    if not os.path.exists(path):
        return False
    try:
        with locks.exclusive(path, timeout=0):
            return False
    except locks.LockBusy:
        return True


def _last_sign(record: DispatchRecord, name: str) -> float:
    try:
        with open(record.path(name), "rb") as file:  # Opening it gets past what NFS has cached.
            return os.fstat(file.fileno()).st_mtime
    except FileNotFoundError:
        return 0


def _beats_elsewhere(record: DispatchRecord) -> bool:
    return not record.is_here and time.time() - _last_sign(record, PULSE) < SILENT_SECONDS


def _is_from_before_boot(record: DispatchRecord) -> bool:
    """A laptop or a container can come back under another name. A run on another node would have pulsed since."""
    import psutil

    try:
        booted = psutil.Process(1).create_time()  # In a container, that is when the container started.
    except psutil.Error:
        booted = psutil.boot_time()
    last_sign = max(_last_sign(record, PULSE), _last_sign(record, LOG))
    return 0 < last_sign < min(booted, time.time() - SILENT_SECONDS)


def is_attended(record: DispatchRecord) -> bool:
    """Whether the run's starter or runner lives. Hold `store_lock`, or two who ask would see each other."""
    return _is_locked(record.path(RUNNER_LOCK)) or _is_locked(record.path(STARTER_LOCK)) or _beats_elsewhere(record)


def is_open(record: DispatchRecord) -> bool:
    """An interactive session stays open after its run has settled."""
    with records.store_lock(record.folder):
        return is_attended(record)


def update_waiting(record: DispatchRecord) -> None:
    """No hook fires when the user answers a permission prompt, but the client's own file shows it."""
    if record.is_here and record.waiting_for.startswith(("permission", records.WAITS_FOR_ANSWER)):
        from unity_core.claude import live

        session = live.sessions(record.account_folder).get(record.session)
        if session and session.state in ("working", "idle"):
            record.waiting_for = "a reply" if session.state == "idle" else ""


class Survey:
    """Tells which runs are abandoned. Each queue is asked once, or not at all if its last answer is recent."""

    def __init__(self, rest_seconds: float = 0) -> None:
        self._rest_seconds = rest_seconds
        self._queues: dict[str, dict[str, str | None]] = {}

    def is_abandoned(self, record: DispatchRecord) -> bool:
        """Also sets the record's `stage`, if there is something to say."""
        launcher = launchers.named(record.launcher)
        if launcher.queues and record.job:
            reason = self._queue(record.launcher).get(record.job, "")
            if reason:
                record.stage = f"reason: {reason}"
            return reason is None and not _beats_elsewhere(record)
        if is_open(record):
            return False
        if not record.is_here and not _is_from_before_boot(record):
            # Silence may only mean that the other machine has lost the shared disk for now.
            record.stage = f"no sign of life from {record.machine}; `stop` marks it as exited"
            return False
        return not (record.job and launcher.alive([record.job]))

    def _queue(self, name: str) -> dict[str, str | None]:
        """Why each job waits, or None if it has ended. A file keeps it for the other processes that poll."""
        if name not in self._queues:
            path = os.path.join(records.store(), f"{name}.queue.json")
            last = files.read_state(path)
            if not 0 <= time.time() - last.get("time", 0) < self._rest_seconds:
                jobs = [one.job for one in records.load_all() if one.active and one.job and one.launcher == name]
                alive = launchers.named(name).alive(jobs)
                last = {"time": time.time(), "jobs": {job: alive.get(job) for job in jobs}}
                files.write_atomic(path, files.dump_json(last), mode=0o600)
            self._queues[name] = last["jobs"]
        return self._queues[name]
