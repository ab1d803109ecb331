"""YOLO commits each closed task: its own files only, under the LAWs, and never with the user's work."""

import pytest

from tests.support.harness import PlayedSession
from tests.support.workflow import configure, fire, ledger, write


@pytest.fixture
def project(project):
    ledger(project, todo="- [ ] one\n- [ ] two\n")
    for name in ("mine.txt", "staged.txt", "old.txt"):
        project.write(name, "as committed\n")
    configure(project, {"yolo": {"pause_seconds": 0}})
    project.commit("Plan")
    return project


@pytest.fixture
def session(project):
    return PlayedSession(project)


def committed(project, revision="HEAD"):
    return set(project.git("show", "--name-only", "--no-renames", "-z", "--format=", revision).split("\0")) - {""}


def subjects(project):
    return project.git("log", "--format=%s").splitlines()[:-3]


def test_the_users_work_stays_uncommitted_and_staged_as_it_was(project, session):
    project.write("mine.txt", "the user's edit\n")
    project.write("staged.txt", "staged by the user\n")
    project.git("add", "staged.txt")
    project.write("draft.md", "untracked\n")
    session.command("yolo")
    for name in ("app/[id] é.txt", "app/i é.txt", "mine.txt", ".env"):
        project.write(name, "by the model\n")
    (project / "old.txt").unlink()
    said = session.unity("tasks", "done", "one").stdout
    session.unity("tasks", "archive")
    assert subjects(project) == ["one"]
    assert committed(project) == {"app/[id] é.txt", "app/i é.txt", "old.txt", "docs/TODO.md", "docs/FINALIZED.md"}
    assert "Left uncommitted" in said and "mine.txt" in said
    assert project.git("status", "--porcelain").split("\n") == ["M mine.txt", "M  staged.txt", "?? .env", "?? draft.md"]


def test_what_the_user_changes_between_turns_is_theirs_the_ledger_too(project, session):
    session.command("yolo")
    project.write("begun.txt", "by the model\n")
    session.stop()
    project.write("mine.txt", "typed in the pause\n")
    project.write("docs/TODO.md", "- [ ] one\n- [ ] two\n- [ ] a private idea\n")
    project.hook("yolo-wake", {"hook_event_name": "Stop", "session_id": session.id}, expect=2)
    session.unity("tasks", "done", "one")
    session.unity("tasks", "archive")
    assert committed(project) == {"begun.txt"}


def test_a_blocked_tasks_half_done_work_waits_for_that_task(project, session):
    session.command("yolo")
    session.unity("tasks", "start", "one")
    project.write("half.txt", "")
    session.unity("tasks", "block", "one", "Which key?")
    project.write("two.txt", "")
    session.unity("tasks", "done", "two")
    assert committed(project) == {"two.txt", "docs/TODO.md"}
    session.unity("tasks", "unblock", "one")
    session.unity("tasks", "done", "one")
    assert committed(project) == {"half.txt", "docs/TODO.md"}


def test_a_law_refuses_the_commit_until_it_is_obeyed(project, session):
    project.unity("config", "set", "laws.git-flow", "enforce")
    session.command("yolo")
    project.write("a.txt", "")
    assert "LAW git-flow refused" in session.unity("tasks", "done", "one").stdout
    assert (subjects(project), project.git("diff", "--cached")) == ([], "")
    project.git("switch", "-qc", "feature/one")
    session.unity("tasks", "done", "one")
    assert (subjects(project), committed(project)) == (["one"], {"a.txt", "docs/TODO.md"})


def test_a_failing_git_hook_is_obeyed_and_reported(project, session):
    project.write(".git/hooks/pre-commit", "#!/bin/sh\necho 'lint: too long' >&2\nexit 1\n").chmod(0o755)
    session.command("yolo")
    project.write("a.txt", "")
    assert "lint: too long" in session.unity("tasks", "done", "one").stdout
    assert (subjects(project), project.git("diff", "--cached")) == ([], "")
    session.stop()
    (report,) = (project / ".claude/.unity-state/reports").iterdir()
    assert "lint: too long" in report.read_text() and "Not committed: `a.txt`" in report.read_text()


def test_no_secret_and_no_new_database_is_committed(project, session):
    project.write("seed.sqlite3", "as committed\n")
    project.commit("The team's own database")
    session.command("yolo")
    private = ["config/master.key", "terraform.tfstate", "dev.sqlite3", "dev.sqlite3-wal", "id_ed25519", "AuthKey.p8"]
    public = ["service.py", "id_ed25519.pub", "certificate.pem", "seed.sqlite3"]
    for name in private + public:
        project.write(name, "by the model\n")
    project.write("sessions", b"SQLite format 3\0\x10\0")
    said = session.unity("tasks", "done", "one").stdout
    assert committed(project) == {*public, "docs/TODO.md"}
    assert all(name in said.partition("Left uncommitted")[2] for name in (*private, "sessions"))


def test_the_checks_litter_is_not_committed(project, session):
    project.unity("config", "set", "verify.command", "touch coverage.txt && test -e fixed.txt")
    session.command("yolo")
    session.unity("tasks", "done", "one", expect=1)
    project.write("fixed.txt", "")
    session.unity("tasks", "done", "one")
    assert committed(project) == {"fixed.txt", "docs/TODO.md"}


def test_a_commit_that_another_ref_has_is_not_amended(project, session):
    session.command("yolo")
    session.unity("tasks", "done", "one")
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    session.unity("tasks", "archive")
    assert project.git("rev-parse", "HEAD") == project.git("rev-parse", "origin/main")


@pytest.mark.parametrize("case", ["no yolo", "switched off", "detached"])
def test_when_nothing_is_committed(project, session, case):
    if case == "switched off":
        project.unity("config", "set", "yolo.commit", "false")
    if case == "detached":
        project.git("switch", "-q", "--detach")
    if case != "no yolo":
        session.command("yolo")
    project.write("a.txt", "")
    session.unity("tasks", "done", "one")
    fire(project, "stop", "Stop", session_id=session.id)
    assert subjects(project) == []


def test_code_without_docs_is_committed_under_the_default_laws_and_held_under_enforce(project, session):
    session.command("yolo")
    project.write("src/a.py", "A = 1\n")
    session.unity("tasks", "done", "one")
    assert "src/a.py" in committed(project)
    project.unity("config", "set", "laws.docs-before-push", "enforce")
    project.write("src/b.py", "B = 1\n")
    assert "LAW docs-before-push refused" in session.unity("tasks", "done", "two").stdout
    session.unity("tasks", "done", "two", "--note", "Docs: none")
    assert "src/b.py" in committed(project)


def test_the_users_work_stays_theirs_through_a_stash_and_a_rename(project, session):
    project.write("mine.txt", "the user's edit\n")
    project.write("draft.md", "the user's draft\n")
    session.command("yolo")
    project.git("stash")
    session.unity("tasks", "done", "one")
    project.git("stash", "pop")
    (project / "draft.md").rename(project / "guide.md")
    session.unity("tasks", "done", "two")
    assert committed(project) == {"docs/TODO.md"}


def test_a_box_ticked_by_hand_is_not_committed_past_a_failing_check(project, session):
    project.unity("config", "set", "verify.command", "false")
    session.command("yolo")
    project.write("docs/TODO.md", "- [x] one\n")
    assert "not verified" in session.unity("tasks", "done", "one", expect=1).stderr
    assert subjects(project) == []


def test_if_git_cannot_say_what_the_user_had_changed_nothing_is_committed(project, session):
    project.write("mine.txt", "the user's edit\n")
    session.send("command", "UserPromptExpansion", {"PATH": "/nowhere"}, command_name="yolo")
    assert "cannot tell the user's changes" in session.unity("tasks", "done", "one").stdout
    assert subjects(project) == []


TOKEN = "ghp_" + "a1B2" * 9
PEM = "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAA\n-----END OPENSSH PRIVATE KEY-----"


@pytest.mark.parametrize(("secret", "line"), [(f'token = "{TOKEN}"', 3), ("key: 7hunter-two7", 3), (PEM, 4)])
def test_a_file_with_a_new_secret_holds_up_the_commit_until_it_is_gone(project, session, secret, line):
    project.write(".env", "STRIPE_KEY=7hunter-two7\nAPP_URL=https://shop.example.com/cart\n")
    project.write("old.txt", f"committed before: {TOKEN}\r\n")
    project.git("commit", "-qam", "Plan", "--amend")
    session.command("yolo")
    harmless = 'url = "https://shop.example.com/cart"\nlogin(password="letmein1", token=token)\n'
    project.write("old.txt", f"reworded: {TOKEN}\r\nmore\r\n")
    project.write("app.py", f"{harmless}{secret}\n")
    said = session.unity("tasks", "done", "one").stdout
    assert f"app.py has what looks like a secret on line {line}" in said and subjects(project) == []
    project.write("app.py", harmless)
    session.unity("tasks", "done", "one")
    assert committed(project) == {"app.py", "old.txt", "docs/TODO.md"}


def test_what_git_ignores_or_ignored_is_never_committed(project, session):
    rules = project.read(".gitignore")
    project.write(".gitignore", f"{rules}local.db\ndata/\n*.local\nkeys.yml\nold.txt\n")
    project.git("commit", "-qam", "Plan", "--amend")
    for name in ("local.db", "data/rows.csv", "keys.yml"):
        project.write(name, "the user's\n")
    session.command("yolo")
    project.write(".gitignore", f"{rules}*.local\nold.txt\n")
    for name in ("local.db", "data/rows.csv", "new.local", "old.txt", "release.p12", "work.py"):
        project.write(name, "by the model\n")
    (project / "keys.yml").rename(project / "settings.yml")
    project.git("add", "-f", "new.local")
    project.git("rm", "-q", "--cached", "old.txt")
    session.unity("tasks", "done", "one")
    assert committed(project) == {".gitignore", "work.py", "docs/TODO.md"}


def test_caches_and_editors_files_are_not_committed_where_nothing_ignores_them(project, session):
    session.command("yolo")
    litter = ["src/__pycache__/a.pyc", "node_modules/x/index.js", ".venv/pyvenv.cfg", ".venv/bin/x", ".a.py.swp"]
    for name in (*litter, "src/a.py", "src/cache/store.py", "env/settings.py"):
        project.write(name, "")
    assert "Left uncommitted" not in session.unity("tasks", "done", "one").stdout
    assert committed(project) == {"src/a.py", "src/cache/store.py", "env/settings.py", "docs/TODO.md"}


def test_a_git_hook_that_stages_everything_does_not_bring_in_the_users_work(project, session):
    project.write(".git/hooks/pre-commit", "#!/bin/sh\ngit add -A\n").chmod(0o755)
    project.write(".git/hooks/commit-msg", '#!/bin/sh\ngrep -q Seen "$1" || echo Seen >> "$1"\n').chmod(0o755)
    project.write("mine.txt", "the user's edit\n")
    project.write("draft.md", "untracked\n")
    session.command("yolo")
    project.write("a.txt", "")
    session.unity("tasks", "done", "one")
    session.unity("tasks", "archive")
    assert subjects(project) == ["one Seen"]
    assert committed(project) == {"a.txt", "docs/TODO.md", "docs/FINALIZED.md"}
    assert project.git("status", "--porcelain").split("\n") == ["M mine.txt", "?? draft.md"]


def test_after_a_refused_commit_the_archive_joins_no_earlier_one(project, session):
    session.command("yolo")
    session.unity("tasks", "done", "one")
    first = project.git("rev-parse", "HEAD")
    project.write("a.txt", TOKEN)
    session.unity("tasks", "done", "two")
    session.unity("tasks", "archive")
    assert project.git("rev-parse", "HEAD") == first


def test_another_sessions_edit_is_not_committed(project, session):
    session.command("yolo")
    write(project, "theirs.txt", "by another session")
    for name in ("theirs.txt", "a.txt"):
        project.write(name, "")
    session.unity("tasks", "done", "one")
    assert committed(project) == {"a.txt", "docs/TODO.md"}


def test_each_task_is_reminded_of_the_docs_before_its_commit(project, session):
    session.command("yolo")
    for task in ("one", "two"):
        edit = {"tool_name": "Write", "tool_input": {"file_path": str(project / f"{task}.py"), "content": "x = 1\n"}}
        project.write(f"{task}.py", "x = 1\n")
        assert "Before you commit" in session.send("after-tool", "PostToolUse", **edit)
        assert "docs-before-push" not in session.unity("tasks", "done", task).stdout


def test_nothing_is_committed_where_no_transcript_shows_whose_a_change_is(project, session):
    session.send("command", "UserPromptExpansion", {"CLAUDE_CODE_STARTER_SAVES_NOTHING": "1"}, command_name="yolo")
    project.write("a.txt", "")
    assert "keeps no transcript" in session.unity("tasks", "done", "one").stdout
    assert subjects(project) == []


def test_what_changed_while_a_killed_session_was_gone_is_not_its_own(project, session):
    session.send("command", "UserPromptExpansion", {"CLAUDE_PID": "101"}, command_name="yolo")
    project.write("mine.txt", "typed after the crash\n")
    session.send("prompt", "UserPromptSubmit", {"CLAUDE_PID": "102"}, prompt="Go on")
    project.write("a.txt", "")
    session.send("prompt", "UserPromptSubmit", {"CLAUDE_PID": "102"}, prompt="And in mid-turn")
    session.unity("tasks", "done", "one")
    assert committed(project) == {"a.txt", "docs/TODO.md"}
