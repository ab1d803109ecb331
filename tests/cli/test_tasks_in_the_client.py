"""`unity tasks` and `unity note` as the real client runs them: in its sandbox, and in plan mode."""

import json
import os

import pytest

from tests.support.api import call
from tests.support.harness import PlayedSession, failures
from tests.support.sandbox import require, unavailable
from tests.support.workflow import configure, load_ledger


@pytest.fixture
def sandboxed(project, sandbox):
    require("socat")
    if sandbox.run(require("bwrap"), "--unshare-all", "--ro-bind", "/", "/", "true", expect=None).returncode:
        unavailable("bubblewrap cannot make a sandbox here")
    sandbox.folder(".claude").write("settings.json", {"sandbox": {"enabled": True, "failIfUnavailable": True}})
    project.write("src/a.txt", "")
    project.commit()
    return project


@pytest.mark.parametrize("where", ["root", "subfolder", "worktree"])
def test_in_the_sandbox(sandboxed, sandbox, client, api, where):
    project = checkout = start = sandboxed
    if where == "subfolder":
        start = sandbox.folder("work/app/src")
    elif where == "worktree":
        checkout = start = sandbox.folder("work/tree")
        project.git("worktree", "add", "-q", checkout, "-b", "feature/x")
    client.trust(project)
    configure(project, {"yolo": {"pause_seconds": 0}, "verify": {"command": 'test -n "$SANDBOX_RUNTIME"'}})
    commands = [
        "unity tasks add one && unity tasks add two && unity tasks start && unity note Kept && unity note --list",
        f"cat {checkout}/docs/TODO.md",
        "echo b > b.txt && unity tasks done one && unity tasks archive && unity tasks list",
        "bash -c 'unity tasks block two Why'",
    ]
    api.script(*(call("Bash", command=command) for command in commands))
    client.ask(start, "/yolo one two", "--allowedTools", "Bash")

    results = api.requests[-1].tool_results
    assert not any(is_error for _, is_error in results), results
    assert "- Kept" in results[0][0] and "- [~] one" in results[1][0]
    ledger = load_ledger(checkout)
    assert [(task.text, task.blocked) for task in ledger.tasks] == [("two", "Why")]
    assert [task.text for task in ledger.finalized] == ["one"]
    assert project.read(".claude/.session-tidbits.md").count("Kept") == 1
    names = checkout.git("show", "--name-only", "--format=", "HEAD").split()
    assert [name.removeprefix("src/") for name in names if not name.startswith("docs/")] == ["b.txt"]
    assert not failures(project)


def test_plan_mode_changes_nothing(project, client, api):
    api.script(call("Bash", command="unity tasks add one"), call("Bash", command="unity tasks list"))
    client.ask(project, "Plan it", mode="plan")
    (refusal, refused), (listing, failed) = api.requests[-1].tool_results
    assert refused and "Plan mode changes nothing" in refusal
    assert not failed and "No tasks" in listing
    assert not (project / "docs").exists()


def test_a_hook_follows_no_link_for_a_sandboxed_session(project, sandbox):
    outside = sandbox.folder("elsewhere").write("TODO.md", "Not the ledger\n")
    (project / "docs").symlink_to(outside.parent)
    letter = {"work_root": str(project), "action": "add", "arguments": {"text": "one"}}
    mailbox = sandbox.root / f"tmp/claude-{os.getuid()}/unity-outbox-one.jsonl"
    mailbox.parent.mkdir()
    mailbox.write_text(json.dumps(letter) + "\n")
    assert "was not made" in PlayedSession(project).send("after-unity", "PostToolUse")
    assert outside.read_text() == "Not the ledger\n"
