"""What commands and the board are given. These keys are a contract; a record's own fields are not."""

import shlex
from typing import TypedDict

from unity_core.wording import counted, first_few
from unity_dispatch.parts import Commit, Diffstat, Merged, Notification, PullRequest, RecordedCheck
from unity_dispatch.records import LOG, DispatchRecord, now

# Well past the last retry: a notification that is still pending then has lost its runner.
NOTIFY_SECONDS = 15 * 60
NAMES_SHOWN = 10


class View(TypedDict):
    """A dispatch's latest run. docs/dispatch.md explains each key."""

    name: str
    status: str
    session: str
    config_dir: str | None
    summary: str
    cwd: str
    project: str
    started_from: str | None
    task: str | None
    worktree: str | None
    branch: str | None
    base: str | None
    commits: list[Commit]
    commit_count: int
    diffstat: Diffstat | None
    uncommitted: bool
    verify: str
    check: RecordedCheck | None
    merged: Merged | None
    pull_request: PullRequest | None
    denied: list[str]
    group: str
    parent: str | None
    parent_name: str | None
    interactive: bool
    terminal: str | None
    waiting_for: str
    stage: str
    round: int
    rounds: int | None
    cost: float | None
    started: str
    ended: str | None
    notification: Notification | None
    launcher: str
    job: str | None
    slurm_job: str | None
    log: str
    host: str | None
    attach: str
    resume: str


class Started(View):
    notes: list[str]


class Message(TypedDict):
    id: str
    role: str  # user, assistant, tool or peer
    text: str
    time: str


class Peeked(View):
    messages: list[Message]


class Conversation(TypedDict):
    """Masked where the dispatch runs, since only there are its project's secrets known."""

    spec: str
    summary: str
    check: RecordedCheck | None
    messages: list[Message]


class Waited(TypedDict):
    settled: list[View]
    running: list[View]
    timeout: bool


class Forgotten(TypedDict):
    name: str
    branch: str | None  # If that stays.


class Kept(TypedDict):
    name: str
    reason: str


class Cleaning(TypedDict):
    cleaned: list[Forgotten]
    kept: list[Kept]


class Diff(TypedDict):
    base: str
    folder: str
    stat: str
    patch: str  # `os.fsencode` gives its exact bytes.
    truncated: bool


class Landing(TypedDict):
    """What became of one dispatch in a merge."""

    name: str
    outcome: str  # merged, already-merged, conflict, check-failed or refused
    into: str
    commit: str | None
    checked: list[str]  # The checks that the result passed.
    detail: str
    notes: list[str]
    task: str  # Feedback that hands it back to its session, if that can help.
    follow_up: str  # The command that sends this.


class Proposed(PullRequest):
    """What `pr` did."""

    name: str
    outcome: str  # opened, updated or unchanged
    branch: str
    notes: list[str]


def resume_command(record: DispatchRecord) -> str:
    account = f"CLAUDE_CONFIG_DIR={shlex.quote(record.config_dir)} " if record.config_dir else ""
    return f"cd {shlex.quote(record.cwd)} && {account}claude --resume {record.session}"


def _notification(record: DispatchRecord) -> Notification | None:
    is_pending = record.notification and record.notification["state"] == "pending"
    if is_pending and record.ended and record.ended < now(less_seconds=NOTIFY_SECONDS):
        return {"state": "failed", "answer": "The dispatch was ended before the webhook had answered."}
    return record.notification


def view(record: DispatchRecord, parent_name: str | None = None) -> View:
    name = record.name
    shown: View = {
        "name": name,
        "status": record.status,
        "session": record.session,
        "config_dir": record.config_dir,
        "summary": record.summary,
        "cwd": record.cwd,
        "project": record.project,
        "started_from": record.started_from,
        "task": record.task,
        "worktree": None,
        "branch": None,
        "base": record.base,
        "commits": [],
        "commit_count": 0,
        "diffstat": None,
        "uncommitted": False,
        "verify": record.verify,
        "check": record.check,
        "merged": record.merged,
        "pull_request": record.pull_request,
        "denied": record.denied,
        "group": record.group,
        "parent": record.parent,
        "parent_name": parent_name,
        "interactive": record.interactive,
        "terminal": None,
        "waiting_for": record.waiting_for,
        "stage": record.stage,
        "round": record.round,
        "rounds": record.rounds,
        "cost": record.cost,
        "started": record.started,
        "ended": record.ended,
        "notification": _notification(record),
        "launcher": record.launcher,
        "job": record.job,
        "slurm_job": record.job if record.launcher == "slurm" else None,
        "log": record.path(LOG),
        "host": None,
        "attach": f"unity dispatch attach {name}",
        "resume": resume_command(record),
    }
    if made := record.worktree:
        shown["worktree"], shown["branch"] = made["path"], made["branch"]
    if work := record.work:
        shown["branch"] = work["branch"] or shown["branch"]
        shown["commits"], shown["commit_count"] = work["commits"], work["commit_count"]
        shown["diffstat"], shown["uncommitted"] = work["diffstat"], work["uncommitted"]
    return shown


def listed(names: list[str]) -> str:
    more = " and more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(names[:NAMES_SHOWN]) + more


def work_lines(shown: View, most_commits: int) -> list[str]:
    """The branch, commits, diffstat and check, as the terminal and the webhook give them."""
    lines = []
    if shown["branch"]:
        lines.append(f"Branch: {shown['branch']}")
    if stat := shown["diffstat"]:
        size = f"{counted(stat['files'], 'file')}, +{stat['insertions']} -{stat['deletions']}"
        loose = ", some of it uncommitted" if shown["uncommitted"] else ""
        lines.append(f"Changes: {counted(shown['commit_count'], 'commit')}, {size}{loose}")
        commits = [f"{commit['id'][:7]} {commit['subject']}" for commit in shown["commits"]]
        lines += [f"  {line}" for line in first_few(commits, most_commits, shown["commit_count"])]
    if check := shown["check"]:
        attempt = f" (try {check['attempt']})" if check["attempt"] > 1 else ""
        lines.append(f"Check: `{check['command']}` {check['outcome']}{attempt}")
        if not check["passed"]:
            lines += [f"  {line}" for line in check["tail"].splitlines()[-20:]]
    return lines
