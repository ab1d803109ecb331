"""Bad state and odd projects never stop the user."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.harness import PlayedSession, failures, reply_row
from tests.support.sandbox import BIN

PAYLOADS = Path(__file__).parent / "data"
HOOK_OF = {
    "SessionStart": "session-start",
    "SessionEnd": "session-end",
    "Stop": "stop",
    "StopFailure": "stop-early",
    "PreCompact": "snapshot",
    "UserPromptSubmit": "prompt",
    "UserPromptExpansion": "command",
    "statusLine": "statusline",
}
NAMED = (".session-state.md", ".session-tidbits.md", ".session-usage.jsonl", ".last-session.md", ".session-env.json")


def live_through(session):
    contexts = [session.start(), session.turn(), session.compact(), session.end()]
    assert all(len(context) <= 10_000 for context in contexts)
    assert "STABLE PREFIX" in contexts[2]
    return contexts[0]


def state_files(project):
    return [*(project / ".claude/.unity-state/sessions").glob("*/*"), *(project / ".claude" / name for name in NAMED)]


def test_every_captured_payload_is_handled(project):
    for path in sorted(PAYLOADS.glob("*.json")):
        event = json.loads(
            path.read_text().replace("/home/dev/project", str(project)).replace("/home/dev", str(project))
        )
        done = project.hook(HOOK_OF[path.stem.partition("-")[0]], event)
        assert (done.stderr, failures(project)) == ("", ""), path.name


@pytest.mark.parametrize(
    "content", [b"", b'{"torn": [1, \xff', b"[]", b"x" * 17_000_000], ids=["empty", "torn", "list", "huge"]
)
def test_damaged_state(project, content):
    session = PlayedSession(project)
    project.write("docs/TODO.md", "- [~] Add a retry\n")
    live_through(session)
    for path in state_files(project):
        path.write_bytes(content)
    assert "Add a retry" in live_through(session)
    assert project.unity_json("usage")["totals"]["requests"] == 2
    shutil.rmtree(project / ".claude")  # The huge files are not worth keeping.


@pytest.mark.parametrize(
    ("git", "said"), [(None, "not a repository"), ("init", "branch main, uncommitted changes: 2, no commits yet")]
)
def test_without_git_or_commits(project, git, said):
    shutil.rmtree(project / ".git")
    if git:
        project.git(git)
    assert said in live_through(PlayedSession(project))


def test_a_detached_head_and_a_missing_git(project):
    project.git("switch", "-q", "--detach")
    assert "detached HEAD, status unknown" in PlayedSession(project).start(env={"PATH": "/nowhere"})


def test_a_huge_ledger_stays_under_the_cap(project):
    project.write("docs/TODO.md", "".join(f"- [~] Task {number} {'words ' * 200}\n" for number in range(500)))
    assert "and 480 more" in live_through(PlayedSession(project))


def test_files_with_the_users_words_are_private(project):
    session = PlayedSession(project)
    session.unity("note", "Private")
    live_through(session)
    assert {path.stat().st_mode & 0o777 for path in state_files(project)} == {0o600}
    assert project.git("status", "--porcelain") == ""


def test_sessions_at_once_corrupt_nothing(project):
    def work(name):
        session = PlayedSession(project, name)
        session.unity("note", f"Note of {name}")
        live_through(session)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "abcd"))
    assert sorted(project.unity_json("note", "--list")["notes"]) == [f"- Note of {name}" for name in "abcd"]
    assert project.read_json(".claude/.session-env.json")["session_id"] in "abcd"
    assert project.unity_json("usage")["totals"]["requests"] == 4


def test_a_failure_is_logged_and_the_other_steps_still_run(project):
    session = PlayedSession(project)
    session.log(reply_row())
    (project / ".claude/.last-session.md").mkdir()
    done = project.hook("stop", {"hook_event_name": "Stop", "transcript_path": str(session.transcript)})
    assert (done.stdout, json.loads(failures(project))["step"]) == ("", "write_up.save")
    assert (project / ".claude/.session-usage.jsonl").exists()


def test_nothing_is_written_where_unity_is_not_installed(repository):
    for name, hook in HOOK_OF.items():
        repository.hook(hook, {"hook_event_name": name, "prompt": "hello"})
    assert not (repository / ".claude").exists()


@pytest.mark.parametrize("stdin", ["", "[]", '{"cwd": '])
def test_bad_input_never_blocks(project, sandbox, stdin):
    assert sandbox.run(BIN / "unity-hook", "prompt", cwd=project, stdin=stdin).stdout == ""
    assert "usage:" in sandbox.run(BIN / "unity-hook", "unknown", cwd=project, stdin=stdin, expect=1).stderr


@pytest.mark.parametrize("name", ["UserPromptSubmit", "Stop", "statusLine"])
def test_the_frequent_hooks_import_nothing_slow(project, sandbox, name):
    project.write("docs/TODO.md", "- [~] Add a retry\n")
    session = PlayedSession(project)
    session.start()
    session.log(reply_row())
    event = {
        "hook_event_name": name,
        "session_id": session.id,
        "transcript_path": str(session.transcript),
        "prompt": "x",
    }
    command = (sys.executable, "-X", "importtime", BIN / "unity-hook", HOOK_OF[name])
    timings = sandbox.run(*command, cwd=project, stdin=json.dumps(event)).stderr.partition("| site\n")[2]
    imported = {line.rpartition("|")[2].strip() for line in timings.splitlines()}
    assert "unity_workflow.session.progress" in imported
    slow = {"typing", "dataclasses", "pathlib", "filelock", "unity_workflow.ledger.model"}
    # At a turn's start and end, undo asks git what has changed.
    assert imported & (slow | {"subprocess"} if name == "statusLine" else slow) == set()


def test_a_turn_that_the_sessions_end_cuts_short_is_written_up_and_no_other(project):
    session = PlayedSession(project)
    session.start()
    session.end()
    assert not (project / ".claude/.last-session.md").exists()
    session.prompt("First\r\nrequest")
    session.stop("Answered.")
    session.end()
    assert project.read(".claude/.last-session.md").endswith("Answered.\n")
    session.prompt("Second request")
    session.end()
    assert project.read(".claude/.last-session.md").endswith(
        "Second request\n\n### Last reply\nNone: the session ended first.\n"
    )
