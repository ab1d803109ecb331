"""YOLO's messages, what it keeps out of a commit, and what its report counts."""

import pytest

from tests.support.harness import PlayedSession
from tests.support.workflow import configure, fire, ledger

DRAFT = "".join(f"Line {number} of the draft\n" for number in range(6))


@pytest.fixture
def session(project):
    ledger(project, todo="- [ ] one\n- [ ] two\n")
    project.write("mine.txt", "as committed\nand more\n")
    configure(project, {"yolo": {"pause_seconds": 0}})
    project.commit("Plan")
    return PlayedSession(project)


def committed(project):
    return set(project.git("show", "--name-only", "--no-renames", "--format=").splitlines()) - {"docs/TODO.md"}


def report_of(project):
    (path,) = (project / ".claude/.unity-state/reports").iterdir()
    return path.read_text()


def test_the_message_passes_a_hook_and_the_users_words_are_in_the_body(project, session):
    hook = '#!/bin/sh\nhead -1 "$1" | grep -q "^feat: " && ! grep -q ".\\{101\\}" "$1"\n'
    project.write(".git/hooks/commit-msg", hook).chmod(0o755)
    session.command("yolo")
    assert "--message" in session.unity("tasks", "done", "one").stdout
    session.unity("tasks", "done", "one", "--message", "feat: add one\n\nWhy.\n\nRefs: 7")
    assert project.git("log", "-1", "--format=%B") == "feat: add one\n\nWhy.\n\none\n\nRefs: 7"
    words = "please " * 30 + "do it"
    session.unity("tasks", "add", words)
    session.unity("tasks", "done", words, "--message", "feat: do it")
    assert project.git("log", "-1", "--format=%b").split() == words.split()


@pytest.mark.parametrize(
    ("before", "by_model"),
    [
        ("cp ../draft draft.md", "mv draft.md guide.md && sed -i 's/Line 1/One/' guide.md"),
        ("cp ../draft draft.md", "cat draft.md > guide.md && echo More >> guide.md"),
        ("echo mine >> mine.txt", "git mv mine.txt moved.txt && sed -i '1i Title' moved.txt"),
        ("echo mine >> mine.txt && git stash", "git stash pop && echo more >> mine.txt"),
        ("sed -i 1d mine.txt && git stash", "git stash apply"),
        ("cp ../draft draft.md && git stash -u", "git stash pop"),
    ],
)
def test_the_users_work_stays_out_wherever_it_goes(project, session, sandbox, before, by_model):
    project.write("../draft", DRAFT)
    sandbox.run("bash", "-c", before, cwd=project)
    session.command("yolo")
    sandbox.run("bash", "-c", by_model, cwd=project)
    project.write("work.py", "import os\n")
    session.unity("tasks", "done", "one")
    assert committed(project) == {"work.py"}


def test_its_own_stash_is_its_own_work(project, session):
    session.command("yolo")
    project.write("mine.txt", DRAFT)
    project.git("stash")
    session.stop()
    session.prompt()
    project.git("stash", "pop")
    session.unity("tasks", "done", "one")
    assert committed(project) == {"mine.txt"}


def test_secrets_dumps_and_large_files_stay_out_and_are_named(project, session):
    project.write("old.bin", b"\1" * (11 << 20))
    project.commit()
    session.command("yolo")
    private = {
        **dict.fromkeys((".pgpass", ".dev.vars", "config/Secrets.prod.yaml", "backup-2027.sql", "db.sql.gz"), "x"),
        "app.sql": "--\n-- PostgreSQL database dump\n--\nCOPY users FROM stdin;\n",
        "settings.py": 'URL = "postgres://app:s3cr3t-horse@db.example.com/app"\n',
        "model.bin": b"\0" * (11 << 20),
    }
    public = {
        **dict.fromkeys(("secrets.py", "secrets.example.yaml", "migrations/003_backup.sql"), "y"),
        "db/structure.sql": "-- PostgreSQL database dump\n",
        "db.py": 'f"postgres://{user}:{password}@db", "mysql://root:password@localhost", "http://x:3000/a@b"\n',
    }
    for name, content in (private | public).items():
        project.write(name, content)
    project.git("mv", "old.bin", "new.bin")
    session.unity("tasks", "done", "one")
    assert committed(project) == {*public, "old.bin", "new.bin"}
    session.stop()
    assert [name for name in private if f"Not committed: `{name}` (" not in report_of(project)] == []


def test_the_report_counts_the_models_commits_and_lists_refusals(project, session):
    project.git("switch", "-qc", "feature/x")
    session.command("yolo")
    project.commit("Amended away")
    project.git("commit", "-q", "--amend", "--allow-empty", "-m", "By the model")
    own = project.git("rev-parse", "HEAD")[:12]
    for session_id, command in ((session.id, "sudo true"), (session.id, "git add -f .claude"), ("other", "sudo id")):
        fire(project, "guard", "PreToolUse", session_id=session_id, tool_name="Bash", tool_input={"command": command})
    session.unity("tasks", "done", "one")
    session.unity("tasks", "archive")
    assert project.git("status", "--porcelain") == ""
    session.stop()
    project.commit("By the user, between two turns")
    session.prompt()
    session.stop()
    report = report_of(project)
    assert f"- Commits: 2, of which the model made 1 itself: {own}" in report and f"- Commit: {own}, " in report
    assert "- privilege: `sudo true`\n- LAW ip-boundary: `git add -f .claude`\n\n" in report


def test_more_secrets_and_a_copy_of_ignored_data_stay_out_and_a_retry_tells_the_truth(project, session):
    project.write(".git/info/exclude", "data/\nout/\n")
    project.write("data/customers.csv", "name,phone\nA,1\nB,2\n")
    project.write(".git/hooks/commit-msg", '#!/bin/sh\ngrep -q "^feat: " "$1"\n').chmod(0o755)
    session.command("yolo")
    by_model = (
        "echo 'url=jdbc:postgresql://db/shop?user=a&password=s3cr3tpw' > db.properties; echo 'token: x' > kubeconfig;"
        """ echo 'db_password = "s3cr3tpw"' > a.tfvars; echo 'region = "north"' > b.tfvars;"""
        " cp data/customers.csv sample.csv; seq 20 > page.html; mkdir out; cp page.html out"
    )
    project.sandbox.run("bash", "-c", by_model, cwd=project)
    assert "did not commit" in session.unity("tasks", "done", "one").stdout
    said = session.unity("tasks", "done", "one", "--message", "feat: one").stdout
    assert committed(project) == {"b.tfvars", "page.html"} and said.count("page.html") == 1
