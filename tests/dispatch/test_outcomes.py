import itertools
import json
import os
import random
import shlex
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import call, fail, say
from tests.support.dispatcher import Hold, find_process, processes_under, report
from tests.support.sandbox import wait_for
from unity_dispatch.run.hook import is_report

# One command in the foreground, and one that has left the process tree.
SLEEPS = call("Bash", command="(setsid sleep 7771 >/dev/null 2>&1 &); tail -f /dev/null")


def start_sleeping(dispatch, sandbox, api, *flags):
    api.script(SLEEPS)
    dispatch.start("job", "--allow", "Bash", *flags)
    find_process(sandbox.root, "7771")
    find_process(sandbox.root, "tail")


def test_by_default_a_run_may_edit_commit_and_report(dispatch, repository, api):
    # Each line after the first makes the client override a permission rule.
    summary = """Added `new.txt`; it's $(fine)!\n{"ok": true}\n=x ~[a] <1-5>\u00a0a\\ b \\\n""" + "long " * 5000 + "end"
    api.script(
        call("Write", file_path=str(repository / "new.txt"), content="new"),
        call("Bash", command="git add new.txt && git commit -q -m 'Add a file'"),
        call(
            "Bash", command=f"unity dispatch done --outcome succeeded --summary-file - <<'SUMMARY'\n{summary}\nSUMMARY"
        ),
    )
    entry = dispatch.run("edit")
    assert (entry["status"], entry["summary"]) == ("succeeded", summary)
    assert repository.git("log", "-1", "--format=%s") == "Add a file"


def test_only_a_bare_report_is_let_through(sandbox):
    """Whatever passes, Bash runs one `unity dispatch done` and nothing else."""
    pieces = ["'", '"', "\n", "\nEND\n", "END", "\tEND", "\\", "\\\n", "$(other)", "`other`", "; other", "other", " "]
    forms = ["--summary '{}'{}", "--summary-file - <<'END'\n{}\nEND{}", "--summary-file - <<END\n{}\nEND{}"]
    generator = random.Random(5)
    texts = ("".join(generator.choices(pieces, k=generator.randrange(5))) for _ in itertools.count())
    made = [form.format(next(texts), next(texts)) for form in forms * 1000]
    passed = [command for one in made if is_report(command := f"unity dispatch done --outcome failed {one}")]
    script = "".join(f"eval {shlex.quote(command)}\n" for command in passed)
    done = sandbox.run("bash", stdin=f'unity() {{ echo "$2"; }}; other() {{ echo other >&2; }}\n{script}')
    assert len(passed) > 200
    assert (done.stdout, done.stderr) == ("done\n" * len(passed), "")


def test_the_first_report_stands(dispatch, api):
    api.script(report("failed", "x" * 32_001), report("failed", "Tests are red."), report("succeeded"), fail(500))
    entry = dispatch.run("twice")
    assert (entry["status"], entry["summary"]) == ("failed", "Tests are red.")
    too_long, _, again = api.requests[-1].tool_results
    assert too_long[1]
    assert "already has its outcome: failed" in again[0]


def test_only_a_dispatched_session_can_report(dispatch):
    assert "Only a session" in dispatch.error("done", "--outcome", "failed", "--summary", "x")


def test_a_denied_tool_call_fails_the_run_and_allow_lifts_it(dispatch, api):
    api.script(call("Bash", command="python3 -c 'print(6 * 7)'"), say("All good!"))
    entry = dispatch.run("denied")
    assert entry["status"] == "failed"
    assert "denied: Bash(python3 -c 'print(6 * 7)')" in entry["summary"]
    api.script(call("Bash", command="python3 -c 'print(6 * 7)'"))
    assert dispatch.run("denied", "--allow", "Bash(python3 -c:*)")["status"] == "succeeded"


def test_bypass_is_the_clients_bypass_mode(dispatch, api):
    api.script(call("Bash", command="python3 -c 'print(6 * 7)'"))
    if os.getuid() == 0:
        assert "root" in dispatch.error("start", "-n", "free", "-p", "x", "--bypass")
    assert dispatch.run("free", "--bypass", env={"IS_SANDBOX": "1"})["status"] == "succeeded"


def test_an_api_error_fails_the_run_and_the_session_can_go_on(dispatch, api):
    api.script(fail(500))
    entry = dispatch.run("flaky", task="Remember kiwi.")
    assert entry["status"] == "failed"
    assert "API error" in entry["summary"]
    assert "500" in entry["summary"]
    assert dispatch.run("flaky")["status"] == "succeeded"
    assert "Remember kiwi." in api.requests[-1].text


def test_a_background_command_does_not_keep_a_reported_run_open(dispatch, sandbox, api):
    api.script(call("Bash", command="sleep 7771", run_in_background=True), report())
    assert dispatch.run("server")["status"] == "succeeded"
    wait_for(lambda: not processes_under(sandbox.root))


def test_stop_leaves_no_process_behind_and_the_session_can_go_on(dispatch, sandbox, api, gateway):
    start_sleeping(dispatch, sandbox, api, "--ralph", "3")
    entry = dispatch.json("stop", "job")
    assert processes_under(sandbox.root) == []
    assert not any(files for _, _, files in os.walk(sandbox.env["TMUX_TMPDIR"]))
    assert (entry["status"], entry["summary"], entry["round"]) == ("exited", "Stopped with `unity dispatch stop`.", 1)
    assert entry["cost"] > 0
    assert dispatch.json("stop", "job") == entry
    assert [run["message"].splitlines()[0] for run in gateway.runs] == ['Unity dispatch "job" exited.']
    assert dispatch.run("job")["session"] == entry["session"]


@pytest.mark.parametrize(
    ("victim", "number"),
    [
        ("--name=job", signal.SIGKILL),
        ("--name=job", signal.SIGINT),
        ("unity_dispatch.run.runner", signal.SIGKILL),
        ("unity_dispatch.run.runner", signal.SIGHUP),
    ],
)
def test_a_crash_is_settled_as_exited_and_notified_with_no_command_run(dispatch, sandbox, api, gateway, victim, number):
    start_sleeping(dispatch, sandbox, api)
    find_process(sandbox.root, victim).send_signal(number)
    wait_for(lambda: not processes_under(sandbox.root), describe=lambda: processes_under(sandbox.root))
    assert [post.body["message"].splitlines()[0] for post in gateway.posts] == ['Unity dispatch "job" exited.']
    assert json.loads((dispatch.store / "job/record.json").read_text())["status"] == "exited"


def test_after_a_reboot_nothing_reads_as_running_and_a_report_is_kept(dispatch, sandbox, api):
    holds = [Hold(), Hold()]
    api.script(holds[0], report(), holds[1])
    for name, hold in zip(("silent", "reported"), holds, strict=True):
        dispatch.start(name)
        hold.wait()
    everything = processes_under(sandbox.root)
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for process in everything:
            process.send_signal(number)
    wait_for(lambda: not processes_under(sandbox.root))
    assert {entry["name"]: entry["status"] for entry in dispatch.json("list")} == {
        "silent": "exited",
        "reported": "succeeded",
    }


def test_twenty_at_once_each_settle_exactly_once(dispatch, sandbox, api, gateway):
    names = [f"job-{number}" for number in range(20)]
    api.fallback = hold = Hold()
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda name: dispatch.start(name, "--worktree", task=f"Task of {name}."), names))
    assert [entry["status"] for entry in dispatch.json("list")] == ["running"] * 20
    hold.release()
    heard = []
    while settled := dispatch.json("wait")["settled"]:
        heard += [(entry["name"], entry["status"]) for entry in settled]
    assert sorted(heard) == sorted((name, "succeeded") for name in names)
    wait_for(lambda: not processes_under(sandbox.root))
    assert sorted(post.body["sessionKey"] for post in gateway.posts) == sorted(f"hook:unity:{name}" for name in names)
    assert len(api.requests) == 20
