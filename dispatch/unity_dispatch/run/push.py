"""`--push`: the current branch and nothing else, where the LAWs allow it."""

from __future__ import annotations

import os
import subprocess
import time
from typing import TYPE_CHECKING

from unity_core import git
from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_dispatch import records
from unity_dispatch.forge.remote import push_remote
from unity_dispatch.run import client
from unity_workflow.laws import obey

if TYPE_CHECKING:
    from unity_dispatch.run.supervisor import Supervisor

SECONDS = 300


def check(folder: str) -> list[str]:
    """Raise UnityError if a push from here cannot be made. Gives the LAWs' reminders."""
    remote = push_remote(folder, git.branch(folder))
    has_commits = git.run(folder, "rev-parse", "--verify", "HEAD")
    return obey.before_push(find_project(folder), folder, remote) if has_commits else []


def run(supervisor: Supervisor) -> str:
    """Gives what the summary should say of it, if anything."""
    record = supervisor.record
    try:
        reminders, remote = check(record.cwd), push_remote(record.cwd, git.branch(record.cwd))
    except UnityError as error:
        records.log(record, f"Not pushed: {error.problem}")
        return f"The last push was not made, so its commits are only local. {error.problem}"
    log_before, deadline = os.path.getsize(record.path(records.LOG)), time.monotonic() + SECONDS
    process = subprocess.Popen(
        git.command(record.cwd, "push", "--quiet", "--", remote, "HEAD"),
        stdin=subprocess.DEVNULL,
        env=client.run_environment(record) | {"GIT_TERMINAL_PROMPT": "0"},
        start_new_session=True,  # With no terminal, ssh cannot wait for a passphrase.
    )
    if supervisor.watch(process, lambda: time.monotonic() > deadline):
        return f"The last push failed, so its commits are only local: {records.log_tail(record, log_before)}"
    return "\n".join(reminders)
