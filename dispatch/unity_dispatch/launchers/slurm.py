"""Queueing the runner as a Slurm job. The nodes must share the home folder with the machine that submits."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping

from unity_core.errors import UnityError
from unity_dispatch.launchers.launcher import Launch

# With these, sbatch would block, run something else, run nothing, or run the task more than once.
_REFUSED = ("--wait", "-W", "--wrap", "--test-only", "--array", "-a", "--requeue", "--quiet", "-Q")
# The same as variables; and a user's defaults for squeue and scancel are filters, which would hide a job.
_DROPPED_VARIABLES = ("SBATCH_WAIT", "SBATCH_ARRAY_INX", "SQUEUE_", "SCANCEL_")


def _locate(program: str) -> str:
    if found := shutil.which(program):
        return found
    raise UnityError(f"{program} is not on PATH.", fix="Use --slurm on a machine of the cluster, or add --host.")


def _call(program: str, *args: str, env: Mapping[str, str] = os.environ, script: str = "") -> str:
    kept = {name: value for name, value in env.items() if not name.startswith(_DROPPED_VARIABLES)}
    done = subprocess.run(
        [_locate(program), *args], input=script, capture_output=True, env=kept, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise UnityError(f"{program} failed: {done.stderr.strip()}")
    return done.stdout


def _cluster_option(cluster: str) -> list[str]:
    return [f"--clusters={cluster}"] if cluster else []


def _queue(cluster: str) -> dict[str, str]:
    """The user's jobs, each with the reason that it is pending."""
    reasons = {}
    for line in _call("squeue", "--me", "--all", "-h", "--format=%i|%T|%r", *_cluster_option(cluster)).splitlines():
        if line.count("|") >= 2:
            number, state, reason = line.strip().split("|", 2)
            job = f"{number};{cluster}" if cluster else number
            reasons[job] = reason if state == "PENDING" and reason != "None" else ""
    return reasons


class Slurm:
    """A job is named as sbatch names it: its id, and after a semicolon its cluster if that is another."""

    queues = True

    def check(self, options: list[str]) -> None:
        _locate("sbatch")
        for option in options:
            flag = option.partition("=")[0] if option.startswith("--") else option[:2]
            if flag in _REFUSED:
                raise UnityError(f"{flag} cannot be passed to sbatch: a dispatch is one job, which runs once.")

    def launch(self, launch: Launch) -> str:
        output = _call(
            "sbatch",
            *("--parsable", "--no-requeue", f"--job-name=unity-{launch.name}", f"--chdir={launch.folder}"),
            *(f"--output={os.devnull}", *launch.options),
            env=launch.environment,
            script=f"#!/bin/sh\nexec {shlex.join(launch.command)}\n",
        )
        return output.split()[-1]

    def alive(self, jobs: list[str]) -> dict[str, str]:
        listed: dict[str, str] = {}
        for cluster in {job.partition(";")[2] for job in jobs}:
            try:
                listed |= _queue(cluster)
            except UnityError:  # While Slurm does not answer, no job counts as ended.
                listed |= {job: "" for job in jobs if job.partition(";")[2] == cluster}
        return {job: listed[job] for job in jobs if job in listed}

    def cancel(self, job: str) -> None:
        number, _, cluster = job.partition(";")
        _call("scancel", *_cluster_option(cluster), number)
