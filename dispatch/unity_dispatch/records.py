"""What Unity knows of each dispatch: a folder per name, with its record and a subfolder for each run."""

import json
import os
import re
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

from unity_core import files
from unity_core.errors import UnityError
from unity_core.system import folders, locks
from unity_dispatch.excerpts import Excerpts
from unity_dispatch.parts import Merged, Notification, PullRequest, RecordedCheck, Report, Work, Worktree

FORMAT = 1
RECORD = "record.json"
ACTIVE = ("starting", "queued", "running")
WAITS_FOR_ANSWER = "an answer to its question"
MAX_NAME = 64
LOG_TAIL_CHARACTERS = 2000
# Set for every process of a run, to that run's folder.
RUN_VARIABLE = "UNITY_DISPATCH_RUN"
# Files in a run's folder. Each lock is held while its process lives, so a crash or a reboot frees it.
SPEC, LOG, STOP, STARTER_LOCK, RUNNER_LOCK = "spec", "log", "stop", "starter.lock", "runner.lock"
# Every change to any record takes this lock, and many runs may settle at once on a slow disk.
STORE_LOCK_SECONDS = 30
# Read once: a laptop's name can change with its network in the middle of a run.
THIS_MACHINE = socket.gethostname()


class Cleaned(UnityError):
    """The run's record is gone."""


@dataclass
class DispatchRecord:
    """One run of a dispatch. A field added later needs a default, so that stored records keep opening."""

    folder: str
    run: str
    session: str
    cwd: str
    project: str = ""
    # The project that the caller was in when the conversation began, on the caller's machine.
    started_from: str | None = None
    group: str = ""
    task: str | None = None  # Its id in the ledger, if it was started for one.
    parent: str | None = None
    model: str | None = None
    agent: str = "main"
    interactive: bool = False
    status: str = "starting"
    has_started: bool = False
    waiting_for: str = ""  # What a person must answer.
    stage: str = ""  # What is going on besides the session's own work.
    round: int = 1
    rounds: int | None = None
    cost: float | None = None
    summary: str = ""
    started: str = ""
    ended: str | None = None
    earlier_sessions: list[str] = field(default_factory=list)
    # Where format 1 first kept the session's report. `reports` reads it.
    report: Report | None = None
    # Whether an interactive session is in the middle of a turn.
    busy: bool = False
    # The session ("" for a person) that started this run, until `wait` has told it the outcome.
    unheard_by: str | None = None
    notification: Notification | None = None
    worktree: Worktree | None = None
    # The commit that the work began from, and when that was, in nanoseconds.
    base: str | None = None
    based_at: int = 0
    work: Work | None = None
    merged: Merged | None = None
    merged_before: Merged | None = None  # The last merge of the name's earlier runs.
    pull_request: PullRequest | None = None
    first_run: str | None = None  # The one that began the conversation, if this one is feedback.
    denied: list[str] = field(default_factory=list)  # The tool calls, masked.
    # What `--verify` gave the name, and the check of this run: that, or else the project's.
    own_verify: str | None = None
    verify: str = ""
    check: RecordedCheck | None = None
    claude: str = "claude"
    config_dir: str | None = None
    machine: str = ""
    tmux_socket: str | None = None
    launcher: str = "tmux"
    job: str | None = None  # What its launcher calls it.

    @property
    def name(self) -> str:
        return os.path.basename(self.folder)

    @property
    def active(self) -> bool:
        return self.status in ACTIVE

    @property
    def is_here(self) -> bool:
        """Other machines may share this home, and cannot see the run's processes, nor always its locks."""
        return self.machine in ("", THIS_MACHINE)

    @property
    def account_folder(self) -> str:
        """The client's folder for this run, whichever the caller's own is."""
        return self.config_dir or "~/.claude"

    @property
    def sessions(self) -> list[str]:
        return [*self.earlier_sessions, self.session]

    @property
    def run_folder(self) -> str:
        return os.path.join(self.folder, self.run)

    @property
    def task_file(self) -> str:
        """The task that began the conversation, and not the latest feedback."""
        return os.path.join(self.folder, self.first_run or self.run, SPEC)

    def path(self, name: str) -> str:
        return os.path.join(self.folder, self.run, name)

    def mark_running(self) -> None:
        self.has_started = True
        if self.active:
            self.status = "running"

    def switch_to(self, session: str) -> None:
        if session != self.session:
            self.earlier_sessions = [*(one for one in self.earlier_sessions if one != session), self.session]
            self.session = session

    def add_cost(self, dollars: float) -> None:
        self.cost = round((self.cost or 0) + dollars, 6)


def _classes(hint: Any) -> tuple[type, ...]:
    """The classes that JSON may give for a field of this type."""
    if isinstance(hint, UnionType):
        return tuple(one for option in get_args(hint) for one in _classes(option))
    if is_typeddict(hint):
        return (dict,)
    if hint is float:
        return (int, float)
    return (get_origin(hint) or hint,)


_FIELD_CLASSES = [_classes(hint) for hint in get_type_hints(DispatchRecord).values()]


def now(less_seconds: float = 0) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - less_seconds))


def store() -> str:
    return folders.state("dispatch")


def check_name(name: str, kind: str = "name") -> str:
    if len(name) > MAX_NAME or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        example = "-".join(re.findall(r"[a-z0-9]+", name[:MAX_NAME].lower())) or "fix-login"
        raise UnityError(
            f"The {kind} {name[:100]!r} is not kebab-case.",
            fix=f"Use up to {MAX_NAME} lower-case letters, digits and single hyphens, as in:  {example}",
        )
    return name


def folder_of(name: str) -> str:
    return os.path.join(store(), check_name(name))


def _read(folder: str, path: str) -> DispatchRecord | None:
    try:
        with open(path, "rb", buffering=0) as file:
            data = json.loads(file.read())
        if data["format"] > FORMAT:
            raise UnityError(f"{path} was written by a newer Unity.", fix="Get that version with:  unity upgrade")
        if data.get("slurm_job"):  # As stored before a record named its launcher.
            data |= {"launcher": "slurm", "job": data["slurm_job"]}
        record = DispatchRecord(
            folder, **{key: data[key] for key in data.keys() & DispatchRecord.__dataclass_fields__.keys()}
        )
        if not all(map(isinstance, vars(record).values(), _FIELD_CLASSES)):
            raise TypeError
        return record
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError):
        raise UnityError(f"{path} is damaged.", fix=f"To free the name, move {folder} away.") from None


def find(name: str) -> DispatchRecord | None:
    folder = folder_of(name)
    return _read(folder, os.path.join(folder, RECORD))


def load(name: str) -> DispatchRecord:
    if record := find(name):
        return record
    raise UnityError(f"There is no dispatch named {name}.", fix="See the names with:  unity dispatch list")


def load_run(run_folder: str) -> DispatchRecord:
    """The record of one run, even if a later run has taken the name."""
    folder, run = os.path.split(run_folder)
    record = _read(folder, os.path.join(folder, RECORD))
    if not record or record.run != run:
        record = _read(folder, os.path.join(run_folder, RECORD))
    if not record:
        raise Cleaned(f"The dispatch {os.path.basename(folder)} was removed by `unity dispatch clean`.")
    return record


def load_all() -> list[DispatchRecord]:
    """The latest run of every name. One that cannot be read stands there as exited, with the reason."""
    root = store()
    found = []
    for name in os.listdir(root) if os.path.isdir(root) else ():
        folder = f"{root}{os.sep}{name}"
        try:
            record = _read(folder, f"{folder}{os.sep}{RECORD}")
        except (UnityError, OSError) as error:
            record = DispatchRecord(folder, "", "", "", status="exited", summary=str(error))
        if record:
            found.append(record)
    return found


def make_folder(path: str) -> None:
    files.make_folders(path, 0o700)


def write_private(path: str, data: bytes | str) -> None:
    files.write_atomic(path, data, mode=0o600, durable=True)


def save(record: DispatchRecord, path: str | None = None) -> None:
    """Write the name's latest record, or with `path` an earlier run's."""
    for folder in (os.path.dirname(record.folder), record.folder, record.run_folder):
        make_folder(folder)
    data = {"format": FORMAT, **vars(record)}
    del data["folder"]
    write_private(path or os.path.join(record.folder, RECORD), json.dumps(data))


def store_lock(folder: str) -> locks.Lock:
    """Held, briefly, for any change to any record."""
    root = os.path.dirname(folder)
    make_folder(root)
    return locks.exclusive(os.path.join(root, "records.lock"), STORE_LOCK_SECONDS)


@contextmanager
def editing(run_folder: str) -> Iterator[DispatchRecord]:
    """The run's record as it is now, saved afterwards."""
    with store_lock(os.path.dirname(run_folder)):
        record = load_run(run_folder)
        yield record
        archive = record.path(RECORD)
        latest = _read(record.folder, os.path.join(record.folder, RECORD))
        save(record, None if latest and latest.run == record.run else archive)


def delete(record: DispatchRecord) -> None:
    files.remove(os.path.join(record.folder, RECORD))
    shutil.rmtree(record.folder)


def log(record: DispatchRecord, line: str) -> None:
    with open(record.path(LOG), "a", encoding="utf-8", errors="backslashreplace") as file:
        file.write(f"{now()} {line}\n")


def log_tail(record: DispatchRecord, start: int = 0) -> str:
    return Excerpts(record.cwd).end_of_file(record.path(LOG), LOG_TAIL_CHARACTERS, start)


def is_inside(path: str, folder: str) -> bool:
    return f"{path}{os.sep}".startswith(f"{folder}{os.sep}")
