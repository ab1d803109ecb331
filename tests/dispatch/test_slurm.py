import pytest

from tests.support.api import call
from tests.support.dispatcher import find_process, processes_under, report
from tests.support.sandbox import wait_for
from tests.support.servers import slurm_cluster

pytestmark = pytest.mark.xdist_group("slurm")


@pytest.fixture(scope="module")
def cluster():
    with slurm_cluster() as env:
        yield env


@pytest.fixture
def sandbox(cluster, sandbox):
    sandbox.env |= cluster
    return sandbox


def test_a_job_is_queued_with_the_users_options_and_reports(dispatch, sandbox, api, gateway):
    started = dispatch.start("job", "--slurm", "--sbatch=--hold", "--sbatch", "--comment 'two words' --time=5")
    job = started["slurm_job"]
    assert sandbox.run("squeue", "-h", "-j", job, "-o", "%j|%k|%l").stdout == "unity-job|two words|5:00\n"
    assert dispatch.json("list", env={"SQUEUE_STATES": "running"})[0]["status"] == "queued"
    assert "already running" in dispatch.error("start", "-n", "job", "-p", "x")
    api.script(report(summary="From the node."))
    sandbox.run("scontrol", "release", job)
    assert dispatch.wait("job")["summary"] == "From the node."
    wait_for(lambda: gateway.runs)

    refusal = dispatch.error("start", "-n", "job", "-p", "x", "--new", "--slurm", "--sbatch=--partition=none")
    assert "invalid partition" in refusal.lower()
    assert "runs once" in dispatch.error("start", "-p", "x", "--slurm", "--sbatch=--array=1-3")
    assert [(entry["session"], entry["status"]) for entry in dispatch.json("list")] == [
        (started["session"], "succeeded")
    ]


def test_a_queued_job_shows_its_reason_and_its_cancelling_is_notified_with_no_command_run(dispatch, sandbox, gateway):
    job = dispatch.start("job", "--launcher", "slurm", "--launcher-options=--hold")["slurm_job"]
    assert "reason: JobHeldUser" in dispatch("list").stdout
    assert "job: queued (reason: JobHeldUser)" in dispatch("wait", "job", "--timeout", "0.3s").stdout
    sandbox.run("scancel", job)
    last_answer = dispatch.store / "slurm.queue.json"  # While that is recent, the watchdog does not ask Slurm again.
    wait_for(lambda: last_answer.unlink(missing_ok=True) or gateway.runs)
    assert f"Slurm job {job} ended" in gateway.runs[0]["message"]
    assert dispatch.entry("job")["status"] == "exited"


def test_host_and_slurm_combine_and_stop_ends_the_job(remote, sandbox, api):
    api.script(call("Bash", command="tail -f /dev/null"))
    assert "Queued job as Slurm job" in remote("start", "-n", "job", "-p", "x", "--slurm", "--allow", "Bash").stdout
    assert find_process(sandbox.root, "tail").environ()["SLURM_JOB_NAME"] == "unity-job"
    assert remote.json("stop", "job")["status"] == "exited"
    assert sandbox.run("squeue", "-h").stdout == ""
    assert processes_under(sandbox.root) == []
