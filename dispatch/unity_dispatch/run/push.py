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
from unity_dispatch.run import client
from unity_workflow.laws import obey

if TYPE_CHECKING:
    from unity_dispatch.run.supervisor import Supervisor

SECONDS = 300


def _remote(folder: str) -> str:
    """Where git would push the current branch."""
    remotes = (git.run(folder, "remote") or "").split()
    branch = git.branch(folder)
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    chosen = [(git.run(folder, "config", key) or "").strip() for key in keys]
    for name in (*chosen, "origin"):
        if name in remotes:
            return name
    if len(remotes) == 1:
        return remotes[0]
    raise UnityError(f"--push needs a git remote, and {folder} has none to push to.", fix="Add one as origin.")


def check(folder: str) -> list[str]:
    """Raise UnityError if a push from here cannot be made. Gives the LAWs' reminders."""
    remote = _remote(folder)
    has_commits = git.run(folder, "rev-parse", "--verify", "HEAD")
    return obey.before_push(find_project(folder), folder, remote) if has_commits else []


def run(supervisor: Supervisor) -> str:
    """Gives what the summary should say of it, if anything."""
    record = supervisor.record
    try:
        reminders, remote = check(record.cwd), _remote(record.cwd)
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
