"""Queueing the runner as a Slurm job. The nodes must share the home folder with the machine that submits."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import time

from unity_core import files
from unity_core.errors import UnityError
from unity_dispatch import client
from unity_dispatch.records import LOG, DispatchRecord, store, write_private

# With these, sbatch would block, run something else, run nothing, or run the task more than once.
_REFUSED = ("--wait", "-W", "--wrap", "--test-only", "--array", "-a", "--requeue", "--quiet", "-Q")
_REFUSED_VARIABLES = ("SBATCH_WAIT", "SBATCH_ARRAY_INX")


def locate(program: str = "sbatch") -> str:
    if found := shutil.which(program):
        return found
    raise UnityError(f"{program} is not on PATH.", fix="Use --slurm on a machine of the cluster, or add --host.")


def check_options(options: list[str]) -> None:
    for option in options:
        if (flag := option.partition("=")[0] if option.startswith("--") else option[:2]) in _REFUSED:
            raise UnityError(f"{flag} cannot be passed to sbatch: a dispatch is one job, which runs once.")


def _run(program: str, *args: str, env: dict[str, str], script: str = "") -> str:
    # A user's defaults for squeue and scancel are filters, which would hide a job.
    env = {name: value for name, value in env.items() if not name.startswith(("SQUEUE_", "SCANCEL_"))}
    done = subprocess.run(
        [locate(program), *args], input=script, capture_output=True, env=env, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise UnityError(f"{program} failed: {done.stderr.strip()}")
    return done.stdout


def submit(record: DispatchRecord, options: list[str]) -> str:
    """The job, as sbatch names it: its id, and after a semicolon its cluster if that is another."""
    runner = shlex.join(client.python_command("runner", record))
    output = _run(
        "sbatch",
        *("--parsable", "--no-requeue", f"--job-name=unity-{record.name}", f"--chdir={record.cwd}"),
        *(f"--output={os.devnull}", *options),
        env={name: value for name, value in client.run_environment(record).items() if name not in _REFUSED_VARIABLES},
        script=f"#!/bin/sh\nexec {runner} 2>>{shlex.quote(record.path(LOG))}\n",
    )
    return output.split()[-1]


def _cluster_option(job: str) -> tuple[str, ...]:
    cluster = job.partition(";")[2]
    return (f"--clusters={cluster}",) if cluster else ()


def ended(jobs: list[str]) -> set[str]:
    """The jobs that have left the queue. While Slurm does not answer, none counts as ended."""
    gone = set()
    for cluster in set(map(_cluster_option, jobs)):
        try:
            listed = set(_run("squeue", "--me", "--all", "-h", "--format=%i", *cluster, env=dict(os.environ)).split())
        except UnityError:
            continue
        gone |= {job for job in jobs if _cluster_option(job) == cluster and job.partition(";")[0] not in listed}
    return gone


def ended_lately(jobs: list[str], rest_seconds: float) -> set[str]:
    """The same, or the last answer if it is that recent. A file keeps it: over ssh, each poll is a new process."""
    last = files.read_state(path := os.path.join(store(), "slurm.json"))
    if not 0 <= time.time() - last.get("time", 0) < rest_seconds:
        last = {"ended": sorted(ended(jobs)), "time": time.time()}
        write_private(path, files.dump_json(last))
    return set(last["ended"])


def cancel(job: str) -> None:
    _run("scancel", *_cluster_option(job), job.partition(";")[0], env=dict(os.environ))
