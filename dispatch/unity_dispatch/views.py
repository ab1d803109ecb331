"""A record as commands and the board show it. These keys are a contract; a record's own fields are not."""

from __future__ import annotations

import shlex
from typing import Any

from unity_dispatch.records import LOG, DispatchRecord, now

# Well past the last retry: a notification that is still pending then has lost its runner.
NOTIFY_SECONDS = 15 * 60


def resume_command(record: DispatchRecord) -> str:
    account = f"CLAUDE_CONFIG_DIR={shlex.quote(record.config_dir)} " if record.config_dir else ""
    return f"cd {shlex.quote(record.cwd)} && {account}claude --resume {record.session}"


def _notification(record: DispatchRecord) -> dict[str, str] | None:
    is_pending = record.notification and record.notification["state"] == "pending"
    if is_pending and record.ended and record.ended < now(less_seconds=NOTIFY_SECONDS):
        return {"state": "failed", "answer": "The runner was ended before the gateway had answered."}
    return record.notification


def view(record: DispatchRecord, parent_name: str | None = None) -> dict[str, Any]:
    name = record.name
    return {
        "name": name,
        "status": record.status,
        "session": record.session,
        "summary": record.summary,
        "cwd": record.cwd,
        "project": record.project,
        "started_from": record.started_from,
        "branch": record.worktree["branch"] if record.worktree else None,
        "group": record.group,
        "parent": record.parent,
        "parent_name": parent_name,
        "interactive": record.interactive,
        "waiting_for": record.waiting_for,
        "round": record.round,
        "rounds": record.rounds,
        "cost": record.cost,
        "started": record.started,
        "ended": record.ended,
        "notification": _notification(record),
        "slurm_job": record.slurm_job,
        "log": record.path(LOG),
        "host": None,
        "attach": f"unity dispatch attach {name}",
        "resume": resume_command(record),
    }
