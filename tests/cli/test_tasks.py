from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.harness import PlayedSession
from tests.support.workflow import fire, ledger


def session(name):
    return {"env": {"CLAUDE_CODE_SESSION_ID": name}}


def test_a_task_from_request_to_archive(project):
    assert project.unity_json("tasks", "next") is None
    assert project.unity_json("tasks", "list") == []
    assert not (project / "docs").exists()

    project.unity("tasks", "add", "Ship login", "--tier", "MAJOR")
    assert {path.name for path in (project / "docs").iterdir()} == {"ROADMAP.md"}
    assert project.read("docs/ROADMAP.md").startswith(project.read(".claude/templates/ROADMAP.md"))
    project.unity("tasks", "add", "-", "--parent", "login", stdin='Make the "form" cost $5\r\nand be blue\r\n')
    task = project.unity_json("tasks", "start")
    assert (task["tier"], task["text"], task["status"]) == ("minor", 'Make the "form" cost $5', "in_progress")
    assert task["notes"] == ["and be blue"]

    assert "open parts" in project.unity("tasks", "done", "Ship login", expect=1).stderr
    project.unity("tasks", "block", task["id"], "Which blue?")
    assert "Nothing is ready" in project.unity("tasks", "next").stdout
    assert "(blocked: Which blue?)" in project.unity("tasks", "list").stdout
    project.unity("tasks", "unblock", task["id"])
    project.unity("tasks", "done", task["id"], "--note", "Seen in a browser")
    assert [each["text"] for each in project.unity_json("tasks", "archive")] == [task["text"]]
    assert "> Seen in a browser" in project.read("docs/FINALIZED.md")
    assert project.unity_json("tasks", "next")["text"] == "Ship login"


def test_next_skips_what_another_live_session_has_claimed(project):
    ledger(project, todo="- [ ] one\n- [ ] two\n")
    fire(project, "session-start", "SessionStart", session_id="first", source="startup")
    project.unity("tasks", "start", "one", **session("first"))
    assert project.unity_json("tasks", "next", **session("first"))["text"] == "one"
    assert project.unity_json("tasks", "next", **session("second"))["text"] == "two"
    assert "another live session" in project.unity("tasks", "start", "one", expect=1, **session("second")).stderr

    fire(project, "session-end", "SessionEnd", session_id="first", reason="other")
    assert project.unity_json("tasks", "next", **session("second"))["text"] == "one"


def test_a_worktree_has_its_own_ledger_but_sees_the_claims(project, sandbox):
    ledger(project, todo="- [ ] one\n- [ ] two\n")
    project.commit()
    worktree = sandbox.folder("work/tree")
    project.git("worktree", "add", "-q", worktree, "-b", "feature/x")
    fire(project, "session-start", "SessionStart", session_id="first", source="startup")
    worktree.unity("tasks", "start", "one", cwd=worktree / "docs", **session("first"))
    assert worktree.read("docs/TODO.md").startswith("- [~] one")
    assert project.git("status", "--porcelain") == ""
    assert project.unity_json("tasks", "next", **session("second"))["text"] == "two"


def test_commands_at_the_same_moment_lose_nothing(project):
    ledger(project, todo="".join(f"- [x] old {number}\n" for number in range(20)))
    commands = [("add", f"new {number}") for number in range(6)] + [("archive", "--all")] * 3
    with ThreadPoolExecutor(len(commands)) as pool:
        list(pool.map(lambda command: project.unity("tasks", *command), commands))
    assert sorted(task["text"] for task in project.unity_json("tasks", "list")) == [f"new {n}" for n in range(6)]
    assert project.read("docs/FINALIZED.md").count("- [x] old") == 20


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["done", "nothing"], "No task matches"),
        (["done", ""], "No task matches"),
        (["done", "add"], "2 tasks match"),
        (["add", " "], "empty"),
        (["add", "Big", "--tier", "major", "--parent", "one"], "cannot belong"),
        (["archive", "one"], "Not done"),
    ],
)
def test_a_wrong_call_names_the_cause_and_changes_nothing(repository, command, cause):
    repository.write("docs/TODO.md", "- [ ] add one\n- [ ] add two\n")
    repository.commit()
    assert cause in repository.unity("tasks", *command, expect=1).stderr
    assert repository.git("status", "--porcelain") == ""


def test_without_an_install_only_the_ledger_appears(repository):
    repository.unity("tasks", "add", "one")
    repository.unity("tasks", "start", **session("first"))
    assert repository.git("status", "--porcelain") == "?? docs/"


def test_a_file_in_utf_16_is_refused_and_left_alone(repository):
    content = "- [ ] one\n".encode("utf-16")
    repository.write("docs/TODO.md", content)
    for command in (["next"], ["add", "two"]):
        assert "Save it as UTF-8" in repository.unity("tasks", *command, expect=1).stderr
    assert (repository / "docs/TODO.md").read_bytes() == content


def test_the_users_words_may_start_with_a_dash(project):
    for words in ("--verbose=2 is broken", "- the help is wrong"):
        assert project.unity_json("tasks", "add", words, "--tier", "major")["text"] == words
    assert project.unity_json("tasks", "block", "help", "-h or --help?")["blocked"] == "-h or --help?"
    assert "No such option" in project.unity("tasks", "add", "--teir", expect=2).stderr


def test_a_task_that_one_worktree_has_closed_is_not_done_again_in_another(project):
    project.write("docs/TODO.md", "- [ ] one\n- [ ] two\n")
    project.commit()
    project.git("worktree", "add", "-q", "../other")
    first, second = PlayedSession(project, "a"), PlayedSession(project, "b", project.sandbox.folder("work/other"))
    for session in (first, second):
        session.start()
    for command in (["start"], ["done", "one"]):
        first.unity("tasks", *command)
    assert "two" in second.unity("tasks", "next").stdout
    assert not any(task["claimed_by_other"] for task in project.unity_json("tasks", "list"))
    first.unity("tasks", "reopen", "one")
    assert "one" in second.unity("tasks", "next").stdout
    for command in (["start", "one"], ["done", "one"], ["archive"]):
        first.unity("tasks", *command)
    assert "two" in second.unity("tasks", "start").stdout


def test_a_change_clears_away_what_a_killed_one_left(project):
    leftover = project.write("docs/FINALIZED.md.53cec2f5.unity-tmp.662cdf9c.unity-tmp", "half")
    kept = project.write("docs/TODO.md.orig", "mine")
    project.unity("tasks", "add", "one")
    assert kept.exists() and not leftover.exists()


def test_the_exact_words_choose_among_tasks_that_differ_in_letter_case(project):
    project.write("docs/TODO.md", "- [ ] fix login\n- [ ] Fix login\n")
    assert project.unity_json("tasks", "done", "Fix login")["text"] == "Fix login"
