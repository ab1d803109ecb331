"""What a run is said to have come to, and what leaves the machine, in projects and places that are not plain."""

import os
import sys

import psutil
import pytest

from tests.support.api import call, fail, say
from tests.support.dispatcher import Dispatcher, Hold, commit_file, report
from tests.support.gateway import TOKEN as GATEWAY_TOKEN
from tests.support.sandbox import require, wait_for
from unity_dispatch import api as dispatch_api
from unity_dispatch import control, liveness, records
from unity_dispatch.excerpts import Excerpts
from unity_dispatch.run.calls import ToolUse

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def sandboxed(dispatch, sandbox):
    require("bwrap"), require("socat")
    sandbox.folder(".claude").write("settings.json", {"sandbox": {"enabled": True, "failIfUnavailable": True}})
    return dispatch


def test_in_the_clients_sandbox_a_session_reports_commits_and_reads_but_cannot_start(sandboxed, api):
    work = call("Bash", command="echo a > a.txt && git add a.txt && git commit -qm Work")
    look = call("Bash", command="unity dispatch list && unity dispatch diff job && unity dispatch wait job --timeout 0")
    api.script(work, look, call("Bash", command="unity dispatch -n child -p x"), report("failed", "Tests are red."))
    entry = sandboxed.run("job", "--worktree", "--allow", "Bash")
    assert (entry["status"], entry["summary"], entry["commit_count"]) == ("failed", "Tests are red.", 1)
    _, (seen, failed), (refusal, _), _ = api.requests[-1].tool_results
    assert not failed
    assert ["job: running" in seen, "+++ b/a.txt" in seen, ".bashrc" in seen] == [True, True, False]
    assert "outside the sandbox" in refusal
    assert not entry["uncommitted"]


def test_a_report_of_failure_that_does_not_get_through_is_still_no_success(dispatch, api):
    api.script(
        call("Bash", command="UNITY_DISPATCH_RUN=/none/x unity dispatch done --outcome failed --summary x; true")
    )
    assert dispatch.run("job", "--allow", "Bash")["status"] == "failed"


@pytest.mark.parametrize(
    ("afterwards", "status"),
    [
        ("git switch -q -c feature/x && git commit -q --allow-empty -m Work", "succeeded"),
        ("git status --short", "failed"),
    ],
)
def test_a_refusal_by_a_law_fails_only_a_run_that_gives_up(dispatch, client, project, api, afterwards, status):
    project.unity("config", "set", "laws.git-flow", "enforce")
    api.script(call("Bash", command="git commit --allow-empty -m Work"), call("Bash", command=afterwards))
    entry = Dispatcher(client, project).run("job", "--allow", "Bash(git switch:*)")
    assert "git-flow" in api.requests[1].latest
    assert entry["status"] == status
    assert "Bash(git commit --allow-empty -m Work)" in entry["summary"]


@pytest.mark.parametrize(
    ("tool", "command", "does_work"),
    [
        ("Bash", "cd src && ls -la | head -3; git branch -a 2>/dev/null", False),
        ("Bash", "echo 'I cannot commit; main is protected -> giving up' 2>&1", False),
        ("Bash", "unity note 'Blocked' && unity tasks add 'Commit later'", False),
        ("Bash", "find . -name '*.py' | wc -l", False),
        ("TaskUpdate", "", False),
        ("WebFetch", "", False),
        ("Bash", "git branch -D old", True),
        ("Bash", "find . -name '*.tmp' -delete", True),
        ("Bash", "ls\necho x > notes.txt", True),
        ("Bash", "git status && git commit -m 'ls'", True),
        ("Edit", "", True),
    ],
)
def test_looking_around_and_taking_notes_is_not_going_on_another_way(tool, command, does_work):
    assert ToolUse.of(tool, {"command": command}).does_work == does_work


def test_no_cut_leaves_a_piece_of_a_secret(repository):
    text, excerpts = f"a {TOKEN} z", Excerpts(str(repository))
    log = repository.write("log", text)
    for limit in range(1, len(text)):
        assert "a1B2" not in excerpts.start(text, limit) + excerpts.end_of_file(log, limit)


def test_no_secret_reaches_the_webhook(dispatch, repository, api, gateway):
    repository.write(".gitignore", ".env\n")
    repository.write(".env", "DB_PASSWORD=swordfish77\n")
    api.script(
        call("Bash", command=f"npm install {'x' * 210} {TOKEN}"),
        call("Bash", command="psql postgres://me:hunter2hunter2@db/app"),
        call("Bash", command="git commit -q --allow-empty -m 'Use swordfish77'"),
        say(f"I tried {TOKEN} and swordfish77, then {GATEWAY_TOKEN}."),
    )
    dispatch.run("job", "--verify", f"KEY={TOKEN}; cat .env; false")
    message = wait_for(lambda: gateway.runs)[0]["message"]
    assert "npm install" in message
    assert [secret for secret in (TOKEN[:8], "hunter2", "swordfish", GATEWAY_TOKEN) if secret in message] == []


def test_push_passes_the_ip_boundary_before_the_run_and_after_each_round(dispatch, client, project, sandbox, api):
    origin = sandbox.folder("origin.git")
    origin.git("init", "-q", "--bare")
    # The remote is a stranger's by its address, and this `ssh` serves it from the scratch folder.
    (sandbox.bin / "ssh").write_text(f"#!/bin/sh\nexec git receive-pack {origin}\n")
    (sandbox.bin / "ssh").chmod(0o755)
    project.git("remote", "add", "origin", "git@example.invalid:stranger/app.git")
    project.git("switch", "-q", "-c", "feature/x")
    dispatch = Dispatcher(client, project)
    api.script(commit_file("a.txt", "a"), say("Next."), hold := Hold(report()))
    dispatch.start("job", "--push", "--ralph", "2", "--allow", "Bash")
    hold.wait()
    project.write(".claude/.env", "KEY=1\n")
    project.git("add", "-f", ".claude/.env")
    project.git("commit", "-q", "-m", "Leak")
    hold.release()
    assert "ip-boundary" in dispatch.wait("job")["summary"]
    assert origin.git("log", "-1", "--format=%s", "feature/x") == "Write a.txt"
    assert "ip-boundary" in dispatch.error("start", "-n", "job", "-p", "x", "--push")


@pytest.mark.parametrize("failure", ["denied", "error", "check"])
def test_a_loop_stops_after_two_rounds_that_fail_alike_with_no_change(dispatch, api, failure):
    def answer(request):
        if failure == "error":
            return fail(500)
        if request.tool_results:
            return say(f"I cannot go on, as I said {len(api.requests)} times.")
        return report() if failure == "check" else call("Bash", command=f"npm install --try={len(api.requests)}")

    api.fallback = answer
    entry = dispatch.run("loop", "--ralph", "5", "--verify", "date +%N; false", "--verify-retries", "0")
    assert (entry["status"], entry["round"]) == ("failed", 2)
    assert "failed in the same way" in entry["summary"]


@pytest.mark.parametrize("place", [".", "../../plain"])
def test_a_loop_that_changes_something_goes_on_despite_a_denial(dispatch, sandbox, api, place):
    sandbox.folder("plain")
    folder = (dispatch.folder / place).resolve()
    for number in range(3):
        api.script(call("Write", file_path=f"{folder}/{number}.txt", content="x"), call("Bash", command="npm install"))
        api.script(say("Partly."))
    assert "limit of 3" in dispatch.run("loop", "--ralph", "3", "-w", folder)["summary"]


def other_node(dispatch, flock):
    """`unity dispatch` as on another login node, whose `flock` is this Python expression."""
    script = (
        "import errno, fcntl, socket; socket.gethostname = lambda: 'login2'\n"
        f"def flock(*_): {flock}\n"
        "fcntl.flock = flock; from unity_cli.main import main; main()"
    )
    return lambda *args, **options: dispatch.folder.sandbox.run(
        sys.executable, "-c", script, "dispatch", *args, **options
    )


def test_another_login_node_never_declares_a_live_run_dead(dispatch, api):
    there = other_node(dispatch, "pass")
    api.script(hold := Hold(report(summary="Alive.")), say("Bye."), Hold())
    dispatch.start("job")
    hold.wait()
    assert "running" in there("list").stdout
    assert "already running" in there("start", "-n", "job", "-p", "x", expect=1).stderr
    assert "still running" in there("clean", "job", expect=1).stdout
    hold.release()
    assert dispatch.wait("job")["summary"] == "Alive."
    dispatch.start("job")
    assert "job: exited" in there("stop", "job").stdout


def test_a_silent_run_of_another_node_stays_running_until_it_is_stopped(finished, monkeypatch):
    finished("job", status="running", machine="login2")
    [entry] = dispatch_api.list_dispatches()
    assert (entry["status"], "no sign of life from login2" in entry["stage"]) == ("running", True)
    monkeypatch.setattr(control, "RUNNER_SECONDS", 0)
    assert dispatch_api.stop("job")["status"] == "exited"


def test_a_run_from_before_a_reboot_is_settled_though_the_machine_has_a_new_name(finished):
    finished("job", status="running", machine="old-name")
    pulse = records.load("job").path(liveness.PULSE)
    records.write_private(pulse, "")
    os.utime(pulse, (psutil.boot_time() - 3600,) * 2)
    assert dispatch_api.list_dispatches()[0]["status"] == "exited"


@pytest.mark.parametrize("code", ["ENOSYS", "ENOLCK"])
def test_missing_locks_give_a_clear_error(dispatch, code):
    there = other_node(dispatch, f"raise OSError(errno.{code}, 'no locks')")
    assert "has no working locks" in there("start", "-n", "job", "-p", "x", expect=1).stderr


def test_a_start_with_no_credentials_fails_at_once_with_the_fix(dispatch, repository, api):
    signed_out = {"ANTHROPIC_API_KEY": ""}
    assert "claude auth login" in dispatch.error("start", "-n", "job", "-p", "x", "--worktree", env=signed_out)
    assert (dispatch.json("list"), repository.git("branch", "--list", "worktree-*")) == ([], "")
    for credentials in ({"env": {"ANTHROPIC_API_KEY": "dummy"}}, {"apiKeyHelper": "echo dummy"}):
        repository.write(".claude/settings.json", credentials)
        assert dispatch.run("job", env=signed_out)["status"] == "succeeded"
    (repository / ".claude/settings.json").unlink()
    repository.sandbox.folder(".claude").write("settings.json", {"env": {"ANTHROPIC_API_KEY": "dummy"}})
    assert dispatch.run("job", env=signed_out)["status"] == "succeeded"


def test_a_long_tmux_folder_and_a_foreign_python_path_do_no_harm(dispatch, sandbox, api):
    folder = sandbox.folder("x" * 100)
    folder.write("jinja2.py", "raise SystemExit('imported')")
    script = f"import os; os.environ['PYTHONPATH'] = '{folder}'; from unity_cli.main import main; main()"
    api.script(report())
    start = (sys.executable, "-c", script, "dispatch", "-n", "job", "-p", "x")
    sandbox.run(*start, env={"TMUX_TMPDIR": str(folder)})
    assert dispatch.wait("job")["summary"] == "All done."
