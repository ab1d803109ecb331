"""A session's own work among the team's: what comes next, what is archived, and what must pass first."""

import os

import pytest

from tests.support.harness import PlayedSession
from tests.support.workflow import configure, ledger

BACKLOG = "# Backlog\n\n- [x] Their finished task\n- [~] Their task in hand\n  - [x] Its part\n- [ ] Their next\n"
KEY = "sk-ant-" + "api03-A1b2" * 4


@pytest.fixture
def session(project):
    project.write("docs/TODO.md", BACKLOG)
    project.write("docs/DECOMPOSED.md", "- [ ] Their step\n")
    session = PlayedSession(project)
    session.start()
    return session


def tasks(session, *arguments, **options):
    return session.unity("tasks", *arguments, **options).stdout


def test_a_sessions_own_task_comes_first_and_only_that_is_archived(project, session):
    tasks(session, "add", "raise the retry")
    assert "raise the retry" in tasks(session, "next")
    assert "Their step" in project.unity("tasks", "next").stdout
    tasks(session, "done", "retry")
    assert "Closed tasks that stay: 2" in tasks(session, "archive")
    assert project.read("docs/TODO.md") == BACKLOG
    assert "Their step" in tasks(session, "next")
    assert [task["text"] for task in project.unity_json("tasks", "archive", "--all")] == ["Their finished task"]


def test_a_request_is_all_that_comes_up_until_the_user_speaks_again(session):
    assert "Their step" not in session.prompt("/workflow raise the retry") + session.command("workflow", "raise it")
    assert "not in the ledger yet" in tasks(session, "next")
    tasks(session, "add", "raise the retry")
    tasks(session, "block", "retry", "To what?")
    session.prompt("To five")
    assert "of the request is blocked" in tasks(session, "next")
    tasks(session, "done", "retry")
    assert "The request is done" in session.unity("tasks", "start", expect=1).stderr
    session.prompt("Now take the next task")
    assert "Their step" in tasks(session, "next")


def test_a_request_outlasts_a_question_that_comes_before_it_is_recorded(session):
    assert "Their step" not in session.prompt("/workflow\nraise the retry") + session.command("workflow", "raise it")
    session.prompt("To five")
    tasks(session, "add", "raise the retry")
    tasks(session, "done", "retry")
    assert "The request is done" in tasks(session, "next")


def test_a_list_has_the_open_tasks_first_but_json_keeps_the_files_order(project, session):
    assert [line[21:24] for line in tasks(session, "list").splitlines()] == ["[~]", "[ ]", "[ ]", "[x]", "[x]"]
    assert project.unity_json("tasks", "list")[0]["text"] == "Their finished task"


def test_a_box_that_the_session_ticks_by_hand_is_its_own_to_archive(project, session):
    path = project.write("docs/TODO.md", BACKLOG.replace("[ ] Their next", "[x] Their next"))
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(path)}, "tool_response": {"originalFile": BACKLOG}}
    session.send("after-tool", "PostToolUse", **edit)
    tasks(session, "archive")
    assert project.read("docs/TODO.md") == BACKLOG.replace("- [ ] Their next\n", "")


def test_hooks_name_the_right_task_once_its_holder_has_ended(project, session):
    other = PlayedSession(project, "other")
    other.start()
    tasks(other, "start", "Their step")
    assert "Their step" not in session.prompt()
    other.end()
    assert "In progress: Their step" in session.prompt()


def test_a_long_list_is_cut_and_can_be_narrowed(project, session):
    ledger(project, todo="".join(f"- [{' x'[n % 2]}] Task {n} {'é' * 300}\n" for n in range(5000)))
    tasks(session, "add", "Mine")
    shown = tasks(session, "list")
    assert len(shown.encode()) < 4500 and "Mine" in shown.splitlines()[0]
    assert "of 5,001" in shown and "--status" in shown
    assert tasks(session, "list", "task", "499", "--status", "done").count("\n") == 10
    assert tasks(session, "list", "--all").count("\n") == len(project.unity_json("tasks", "list")) == 5001
    assert len(project.unity("tasks", "archive", "--all").stdout.encode()) < 4500


def test_add_first_show_and_reopen(project, session):
    added = project.unity_json("tasks", "add", "Urgent", "--first", "--note", "By noon")
    assert project.read("docs/TODO.md") == BACKLOG.replace("- [x] Their f", "- [ ] Urgent\n  > By noon\n- [x] Their f")
    assert "[x] Its part" in tasks(session, "show", "in hand")
    tasks(session, "done", "Urgent")
    assert project.unity_json("tasks", "reopen", "Urgent") == added
    tasks(session, "done", "Urgent")
    tasks(session, "archive")
    assert "archived: " in tasks(session, "show", added["id"])
    again = project.unity_json("tasks", "reopen", added["id"])
    assert (again["text"], again["status"], again["id"] != added["id"]) == ("Urgent", "pending", True)
    assert project.read("docs/FINALIZED.md").count("Urgent") == 1


def test_the_ledger_can_move_to_an_ignored_folder_which_worktrees_share(project, session, sandbox):
    project.write(".gitignore", project.read(".gitignore") + "/private/\n")
    project.commit()
    project.unity("config", "set", "ledger.folder", "private/tasks")
    worktree = sandbox.folder("work/tree")
    project.git("worktree", "add", "-q", worktree, "-b", "feature/x")
    worktree.unity("tasks", "add", "Mine")
    assert [task["text"] for task in project.unity_json("tasks", "list")] == ["Mine"]
    assert "Ledger (in private/tasks/, not docs/): minor: 1 pending" in session.prompt()
    assert project.read("docs/TODO.md") == BACKLOG


@pytest.mark.parametrize("folder", ["../elsewhere", "/tmp", "~/notes", ".git/hooks", "C:\\notes"])
def test_the_ledger_cannot_leave_the_project(project, folder):
    configure(project, {"ledger": {"folder": folder}})
    assert "inside the project" in project.unity("tasks", "add", "one", expect=1).stderr
    assert not (project / "docs").exists()


def test_a_task_closes_only_once_the_check_passes(project, session, sandbox):
    configure(project, {"verify": {"command": "seq 100000; test -e fixed"}})
    tasks(session, "done", "Their step")
    refusal = session.unity("tasks", "done", "Their next", expect=1).stderr
    assert "exit code 1" in refusal and "\n100000\n" in refusal and len(refusal) < 5000
    assert project.read("docs/TODO.md") == BACKLOG
    project.write("fixed", "")
    tasks(session, "done", "Their next", cwd=sandbox.folder("work/app/src"))
    assert project.read("docs/TODO.md").endswith(
        "- [x] Their next\n  > Verified: `seq 100000; test -e fixed` passed.\n"
    )


def test_a_check_that_runs_out_of_time_refuses(project, session):
    configure(project, {"verify": {"command": "sleep 600", "timeout_seconds": 1}})
    assert "verify.timeout_seconds" in session.unity("tasks", "done", "Their next", expect=1).stderr
    assert project.read("docs/TODO.md") == BACKLOG


def test_secrets_reach_no_file(project, session):
    project.write(".env", "DB_PASSWORD=correct-horse-9\n")
    words = f"Use {KEY} and correct-horse-9"
    session.prompt(words)
    tasks(session, "add", words, "--note", words)
    tasks(session, "block", words, words)
    tasks(session, "done", "Use", "--note", words)
    tasks(session, "archive")
    assert "masked" in session.unity("note", words).stdout
    session.stop(words)
    assert "Use [secret] and [secret]" in session.compact()
    for path in project.path.rglob("*"):
        if path.is_file() and path.name != ".env":
            assert KEY.encode() not in path.read_bytes() and b"correct-horse" not in path.read_bytes(), path


def test_setup_offers_the_test_command_and_saves_the_check(project):
    project.write("package.json", {"scripts": {"test": "vitest run"}})
    project.write("pnpm-lock.yaml", "")
    assert "pnpm test" in project.unity("setup", "--show").stdout
    assert project.unity_json("setup", "--verify", "pnpm test")["verify"] == "pnpm test"
    assert project.unity_json("setup", "--verify", "")["verify"] is None


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can work in another user's project")
def test_a_session_as_root_leaves_every_file_to_the_projects_owner(project, sandbox):
    project.write("docs/TODO.md", BACKLOG)
    sandbox.run("git", "config", "--global", "safe.directory", "*")
    sandbox.run("chown", "-R", "4321:4321", project)
    session = PlayedSession(project)
    session.start()
    session.prompt()
    for arguments in (("add", "Mine"), ("start",), ("done", "Mine"), ("archive",)):
        tasks(session, *arguments)
    session.unity("note", "Kept")
    session.command("yolo")
    session.stop()
    session.compact()
    assert [path for path in project.path.rglob("*") if path.lstat().st_uid != 4321] == []


def test_a_dispatch_is_not_told_of_the_backlogs_tasks(project, session):
    assert "Their step" in PlayedSession(project, "plain").start()
    assert "Their" not in PlayedSession(project, "sent").start(env={"UNITY_DISPATCH_RUN": "/a/run"})
