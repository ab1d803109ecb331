"""The project's check before a commit, and before a turn ends."""

import json

import pytest

from tests.support import workflow
from tests.support.api import call, say
from tests.support.harness import PlayedSession


@pytest.fixture
def runs(project):
    """The changed files that each run of the check was given. It fails while there is a file named broken."""
    log = project.sandbox.root / "runs"
    command = f"echo $UNITY_CHANGED_FILES >> {log}; date +%N > litter; ! ls broken"
    workflow.configure(project, {"verify": {"command": command, "when": "task, Commit, stop"}})
    return lambda: log.read_text().splitlines() if log.exists() else []


def stop(project):
    return json.loads(project.hook("stop", {"hook_event_name": "Stop"}).stdout or "{}")


def test_the_model_is_sent_back_three_times_and_then_the_user_is_told(project, runs, client, api):
    api.script(call("Bash", command="touch broken"))
    api.fallback = say("All done")
    output = client.sandbox.run(
        "claude", "-p", "go", "--allowedTools=Bash", "--output-format=stream-json", "--verbose", cwd=project
    ).stdout
    assert sum("failed with exit code 1" in request.latest for request in api.requests) == 3
    assert len(runs()) == 4 and runs()[0] == "broken"
    assert "this work is not verified" in output


def test_it_runs_only_when_something_has_changed(project, runs):
    project.write("users-own.txt", "1")
    workflow.prompt(project, "a question")
    assert not stop(project) and not runs()

    workflow.prompt(project, "work")
    project.write("a.py", "1")
    assert not workflow.shell(project, "git add -A && git commit -m 'A' -m 'Docs: none'").decision
    project.commit()
    assert not stop(project)
    assert runs() == ["a.py users-own.txt"]

    workflow.prompt(project, "work, and be interrupted")
    project.write("b.py", "1")
    project.commit()
    workflow.prompt(project, "go on")
    (project / "a.py").unlink()
    assert not stop(project) and not stop(project)
    assert runs()[1:] == ["a.py b.py"]


def test_closing_a_task_counts_as_a_run(project, runs):
    session = PlayedSession(project, "session-1")
    session.prompt()
    session.unity("tasks", "add", "Do it")
    project.write("a.py", "1")
    session.unity("tasks", "done", "Do it")
    session.unity("tasks", "archive")
    assert not stop(project) and runs() == ["a.py"]


def test_a_commit_waits_for_the_check(project, runs):
    project.write("broken", "")
    assert "failed with exit code 1" in workflow.shell(project, "git add . && git commit -m x").reason
    (project / "broken").unlink()
    for command in ("touch a; echo > broken; git commit -am x", "npm run format && git commit -am x"):
        assert "in a command of its own" in workflow.shell(project, command).reason
    assert not workflow.shell(project, "git status; git commit -am x | tail").decision


def test_only_the_chosen_moments_and_only_the_user_drops_one(project, runs):
    assert workflow.shell(project, "unity setup --verify-when task").decision == "ask"
    project.unity("config", "set", "--local", "verify.when", "task")
    project.write("broken", "")
    assert not workflow.shell(project, "git commit -am x").decision and not stop(project) and not runs()
    assert "one of task, commit, stop" in project.unity("config", "set", "verify.when", "push", expect=1).stderr


def test_a_check_that_hangs_is_a_failure_also_outside_git(sandbox):
    folder = sandbox.folder("plain")
    folder.unity("install")
    workflow.configure(folder, {"verify": {"command": "sleep 60", "when": ["stop"], "timeout_seconds": 1}})
    workflow.prompt(folder, "work")
    assert not stop(folder)
    folder.write("a.py", "1")
    assert "was ended after" in stop(folder)["reason"]


def test_the_check_sees_what_is_committed(project, runs):
    project.write("save.sh", "git add -A\ngit commit -m Save -m 'Docs: none'\n")
    assert not workflow.shell(project, "sh save.sh").decision
    project.write("broken", "")
    project.git("add", "broken")
    (project / "broken").unlink()
    assert "differs from the disk" in workflow.shell(project, "git commit -m A -m 'Docs: none'").reason
    for command in ("git commit -a", "git add . && git commit", "git add -A && git commit"):
        assert not workflow.shell(project, f"{command} -m A -m 'Docs: none'").decision


def test_a_branch_that_is_older_than_the_checks_script_is_told_so(project):
    workflow.configure(project, {"verify": {"command": "sh check.sh", "when": "commit, stop"}})
    project.git("branch", "older")
    project.write("check.sh", "")
    project.commit()
    project.git("switch", "-q", "older")
    workflow.prompt(project, "work")
    project.write("a.md", "1")
    assert "`git merge main` brings it" in workflow.shell(project, "git add -A && git commit -m A").reason
    assert "not verified" in (answer := stop(project))["systemMessage"] and "decision" not in answer
