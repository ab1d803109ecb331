import pytest

from tests.support.client import Terminal
from tests.support.sandbox import BIN, Folder
from tests.support.upstream import GUIDE, picture
from unity_installer.apply.backups import EXTRA_FILES

LOCAL = ".claude/settings.local.json"
PERSONAL = {".env": "KEY=1\n", "user-context/me.md": "me\n", "commands/own.md": "own\n", "GUIDE.md": GUIDE + "more\n"}


def backups(sandbox):
    return sorted(sandbox.home.glob(".local/state/unity-workflow/backups/*/0*"))


def test_rollback_steps_back_through_the_runs(repository, upstream):
    repository.write(".claude/.env", "KEY=1\n")
    repository.write(LOCAL, '{"model":"opus"}')
    original = picture(repository)
    repository.unity("install")
    repository.write(".claude/GUIDE.md", "mine\n")
    edited = picture(repository)
    upstream.publish({"GUIDE.md": "theirs\n", "NEW.md": "new\n", "commands/go.md": None, "settings.json": {}})
    repository.unity("update")
    assert "Undid the last update" in repository.unity("rollback").stdout
    assert picture(repository) == edited
    repository.write(".claude/GUIDE.md", GUIDE)
    repository.unity("rollback")
    assert picture(repository) == original
    assert "no run to undo" in repository.unity("rollback", expect=1).stderr


def test_rollback_keeps_what_the_user_changed_since(app, upstream):
    app.write(".claude/.env", "KEY=1\n")
    upstream.publish(
        {
            "GUIDE.md": GUIDE.replace("line 2\n", "theirs\n"),
            "commands/go.md": "Go on.\n",
            "NEW.md": "new\n",
            "rules/unity.md": "# Index 2\n<!-- unity:laws -->\n\nThe end.\n",
            "settings.json": {"permissions": {"allow": ["Bash(ls)"]}},
        }
    )
    app.unity("update")
    app.write(".claude/GUIDE.md", app.read(".claude/GUIDE.md") + "mine\n")
    app.write(".claude/commands/go.md", "My way.\n")
    app.write(".claude/NEW.md", "new, and mine\n")
    app.write(LOCAL, app.read_json(LOCAL) | {"model": "opus"})
    (app / ".claude/.env").unlink()
    app.unity("config", "set", "laws.no-tests", "enforce")
    app.unity("config", "set", "privacy", "false")

    app.unity("rollback")
    assert app.read(".claude/GUIDE.md") == GUIDE + "mine\n"
    assert (app.read(".claude/commands/go.md"), app.read(".claude/commands/go.md.mine")) == ("Go.\n", "My way.\n")
    assert app.read(".claude/NEW.md") == "new, and mine\n"
    assert app.read(".claude/rules/unity.md") == "# Index\n- no-tests (enforced): Write no tests.\n\nThe end.\n"
    local = app.read_json(LOCAL)
    assert (local["model"], local["permissions"]["allow"]) == ("opus", ["Bash(unity tasks:*)"])
    assert local.keys() == {"model", "permissions", "hooks", "statusLine"}
    assert not (app / ".claude/.env").exists()


def test_undoing_the_first_install_does_not_expose_newer_private_files(app):
    app.write(".claude/.session-usage.jsonl", "{}\n")
    app.write(".gitignore", app.read(".gitignore") + "dist\n")
    app.unity("rollback")
    assert app.read(".gitignore") == "dist\n"
    assert app.git("status", "--porcelain") == "?? .gitignore"


@pytest.fixture
def wiped(app, upstream):
    for name, text in PERSONAL.items():
        app.write(f".claude/{name}", text).chmod(0o640)
    app.write(LOCAL, app.read_json(LOCAL) | {"model": "opus"})
    app.commit()
    app.before = picture(app)
    upstream.publish({"NEW.md": "new\n"})
    app.unity("update")
    app.git("clean", "-qfdx")
    return app


def test_after_a_wipe_rollback_brings_everything_back(wiped):
    wiped.unity("rollback")
    assert picture(wiped) == wiped.before


def test_after_a_wipe_nothing_is_clobbered(wiped):
    wiped.write(".claude/.env", "KEY=2\n")
    wiped.unity("rollback")
    assert (wiped.read(".claude/.env"), wiped.read(".claude/.env.mine")) == ("KEY=2\n", "KEY=1\n")


def test_reinstalling_after_a_wipe_does_not_bury_the_backup(wiped):
    assert "`unity rollback` brings them back" in wiped.unity("install").stdout
    wiped.unity("rollback")
    assert wiped.read(".claude/.env") == "KEY=1\n" and wiped.read(".claude/commands/own.md") == "own\n"
    assert wiped.read(".claude/GUIDE.md.mine") == PERSONAL["GUIDE.md"]
    assert wiped.read_json(f"{LOCAL}.mine")["model"] == "opus"
    assert not wiped.unity_json("update")["changed"]


@pytest.mark.parametrize("then", ["nothing", "moved", "reinstalled", "updated before"])
def test_after_a_wipe_rollback_has_the_latest_of_the_users_files(app, upstream, sandbox, then):
    app.commit()
    own = {".env": "KEY=2\n", "skills/big/data.txt": "x" * 300_000, "GUIDE.md": GUIDE + "more\n"}
    for name, text in own.items():
        app.write(f".claude/{name}", text).chmod(0o640)
    (app / ".claude/latest").symlink_to("GUIDE.md")
    app.hook("stop", {"hook_event_name": "Stop"})
    if then == "updated before":
        own[".env"] = "KEY=3\n"
        app.write(".claude/.env", own[".env"])
        upstream.publish({"NEW.md": "new\n"})
        app.unity("update")
    if then == "moved":
        app = Folder(sandbox, app.path.rename(sandbox.home / "moved"))
    app.git("clean", "-qfdx")
    if then == "reinstalled":
        app.unity("install")
        own["GUIDE.md.mine"] = own.pop("GUIDE.md")
    app.unity("rollback")
    assert {name: app.read(f".claude/{name}") for name in own} == own
    assert {(app / f".claude/{name}").stat().st_mode & 0o777 for name in own} == {0o640}
    assert (app / ".claude/latest").is_symlink() and app.git("status", "--porcelain") == ""
    assert "unity-hook" in app.read(LOCAL)


def test_files_from_before_the_first_install_come_back_hidden(repository, upstream):
    repository.write(".claude/.env", "KEY=1\n")
    repository.unity("install")
    repository.git("clean", "-qfdx")
    repository.unity("rollback")
    assert repository.read(".claude/.env") == "KEY=1\n"
    assert repository.git("status", "--porcelain") == ""


def test_backups_are_private_few_and_follow_a_moved_project(app, upstream, sandbox):
    app.write(".claude/.env", "KEY=1\n")
    for number in range(6):
        upstream.publish({"NEW.md": f"{number}\n"})
        app.unity("update")
    assert len(backups(sandbox)) == 5
    assert {folder.stat().st_mode & 0o777 for folder in backups(sandbox)} == {0o700}
    moved = Folder(sandbox, app.path.rename(sandbox.home / "moved"))
    moved.unity("rollback")
    assert moved.read(".claude/NEW.md") == "4\n"


def test_uninstall_leaves_no_trace_and_can_be_undone(repository, upstream):
    before = picture(repository)
    repository.unity("install")
    installed = picture(repository)
    assert "Would remove" in repository.unity("uninstall", "--dry-run").stdout
    repository.unity("uninstall")
    assert picture(repository) == before and not (repository / ".claude").exists()
    assert "not installed" in repository.unity("uninstall", expect=1).stderr
    repository.unity("rollback")
    assert picture(repository) == installed


def test_after_uninstall_personal_files_stay_and_private_ones_stay_ignored(app):
    for name, text in PERSONAL.items():
        app.write(f".claude/{name}", text)
    app.write(LOCAL, app.read_json(LOCAL) | {"model": "opus"})
    app.unity("uninstall")
    assert {name: app.read(f".claude/{name}") for name in PERSONAL} == PERSONAL
    assert app.read_json(LOCAL) == {"model": "opus"}
    assert app.git("status", "--porcelain", "-uall") == "?? .claude/commands/own.md"
    app.unity("install")
    assert app.git("status", "--porcelain") == "?? .gitignore"


def test_after_uninstall_git_shows_the_users_files_as_before(repository, upstream):
    repository.write(".claude/settings.json", '{"model": "opus"}')
    repository.write(".claude/commands/ship.md", "Tag and publish.\n")
    before = picture(repository)
    repository.unity("install")
    repository.unity("uninstall")
    assert picture(repository) == before


def test_purge_leaves_alone_a_project_that_never_had_unity(repository):
    log = repository.write(".claude/.session-usage.jsonl", "{}\n")
    assert "not installed" in repository.unity("uninstall", "--purge", expect=1).stderr and log.exists()


def files_with(folder, text):
    return [path for path, file in picture(folder).items() if isinstance(file, tuple) and text in file[0]]


def test_uninstall_leaves_no_prompt_behind_and_purge_no_history(project, sandbox):
    project.unity("memory", "sync")
    (index,) = sandbox.home.glob(".claude/projects/*/memory/MEMORY.md")
    index.write_text(index.read_text() + "- [mine](mine.md)\n")
    index.with_name("root-cause.md").write_text("My own take.\n")
    for hook, name in [("prompt", "UserPromptSubmit"), ("snapshot", "PreCompact"), ("stop", "Stop")]:
        project.hook(hook, {"hook_event_name": name, "prompt": "the merger is on Friday"})
    project.unity("note", "Deploys go through staging.")
    (project / ".claude/WORKFLOW.md").unlink()
    project.unity("update")
    assert files_with(sandbox.home / ".local", b"merger")

    project.unity("uninstall")
    assert files_with(sandbox.home, b"merger") == [] and files_with(project, b"through staging")
    project.write(".claude/.env", "KEY=1\n")
    before = picture(sandbox.home)
    assert "verify-first.md" in project.unity("uninstall", "--purge", "--dry-run").stdout
    assert picture(sandbox.home) == before
    project.unity("uninstall", "--purge")
    assert files_with(sandbox.home, b"through staging") == []
    assert {path.name for path in index.parent.iterdir()} == {"MEMORY.md", "root-cause.md"}
    assert "mine.md" in index.read_text() and "verify-first" not in index.read_text()
    assert {path.name for path in (project / ".claude").iterdir()} == {".env", ".gitignore"}


@pytest.mark.parametrize(("answer", "stays"), [("", True), ("y", False)])
def test_on_a_terminal_a_rollback_that_would_remove_unity_asks(app, upstream, sandbox, answer, stays):
    upstream.publish({"NEW.md": "new\n"})
    app.unity("update")
    terminal = Terminal(sandbox, app, ["sh", "-c", '"$0" rollback; "$0" rollback; echo Ended; cat', BIN / "unity"])
    try:
        terminal.wait_for("Remove Unity?")
        assert "Undid the last update" in terminal.screen() and "`unity undo`" in terminal.screen()
        terminal.tmux("send-keys", answer, "Enter")
        terminal.wait_for("Ended")
    finally:
        terminal.close()
    assert (app / ".claude/GUIDE.md").exists() == stays


def test_undoing_a_teammates_wiring_keeps_their_private_files_hidden(repository, upstream, sandbox):
    repository.git("branch", "older")
    repository.unity("install", "--shared")
    repository.commit()
    mate = sandbox.folder("mate")
    mate.git("clone", "-q", repository, ".")
    mate.unity("install")
    mate.write(".claude/.env", "KEY=1\n")
    mate.unity("rollback")
    assert not (mate / LOCAL).exists()
    mate.git("switch", "-q", "older")
    assert mate.git("status", "--porcelain") == ""


def test_a_strict_umask_is_honoured_and_rollback_still_removes_everything(repository, upstream, sandbox):
    before = picture(repository)
    sandbox.run("sh", "-c", 'umask 077 && "$0" install', BIN / "unity", cwd=repository)
    assert (repository / ".claude/settings.json").stat().st_mode & 0o777 == 0o600
    repository.unity("rollback")
    assert picture(repository) == before


def test_a_wipe_after_an_uninstall_is_still_a_wipe(app):
    app.write(".claude/.env", "KEY=1\n")
    app.unity("uninstall")
    app.git("clean", "-qfdx")
    app.unity("rollback")
    assert app.read(".claude/.env") == "KEY=1\n"
    assert ".claude" not in app.git("status", "--porcelain")


def test_a_change_of_settings_after_a_wipe_does_not_bury_the_backup(repository, upstream):
    repository.write(".claude/.env", "KEY=1\n")
    repository.unity("install", "--shared")
    repository.commit()
    repository.git("clean", "-qfdx")
    repository.unity("config", "set", "privacy", "false")
    repository.unity("rollback")
    assert repository.read(".claude/.env") == "KEY=1\n"


def test_a_deep_folder_does_not_crowd_other_files_out_of_the_backup(repository, upstream):
    for name in ("a", "z"):
        repository.write(f".claude/{name}/own.md", "own\n")
        for number in range(EXTRA_FILES):
            repository.write(f".claude/{name}/node_modules/{number}", "")
    repository.unity("install")
    repository.git("clean", "-qfdx")
    repository.unity("rollback")
    assert repository.read(".claude/a/own.md") == repository.read(".claude/z/own.md") == "own\n"


def test_rollback_leaves_alone_a_file_that_this_branch_tracks(app, upstream):
    upstream.publish({"GUIDE.md": "new\n"})
    app.unity("update")
    app.write(".claude/GUIDE.md", "ours\n")
    app.git("add", "-f", ".claude/GUIDE.md")
    app.commit()
    assert "GUIDE.md (git tracks it)" in app.unity("rollback").stdout
    assert app.git("status", "--porcelain") == ""


def test_a_teams_private_files_come_back_hidden_on_older_branches_too(repository, upstream):
    repository.git("branch", "older")
    repository.write(".claude/.env", "KEY=1\n")
    repository.unity("install", "--shared")
    repository.commit()
    repository.git("clean", "-qfdx")
    repository.unity("rollback")
    repository.git("switch", "-q", "older")
    assert repository.read(".claude/.env") == "KEY=1\n" and repository.git("status", "--porcelain") == ""


def test_a_teams_update_is_undone_only_where_its_files_are(repository, upstream):
    repository.git("branch", "older")
    repository.unity("install", "--shared")
    upstream.publish({"NEW.md": "new\n"})
    repository.unity("update")
    repository.commit()
    repository.git("switch", "-q", "older")
    assert "Switch back" in repository.unity("rollback", expect=1).stderr
    repository.git("switch", "-q", "main")
    repository.unity("rollback")
    assert not (repository / ".claude/NEW.md").exists()


@pytest.mark.parametrize("command", ["uninstall", "rollback"])
def test_once_unity_is_out_git_shows_the_users_files_though_sessions_left_private_ones(repository, upstream, command):
    repository.write(".claude/commands/ship.md", "Tag and publish.\n")
    before = repository.git("status", "--porcelain", "-uall")
    repository.unity("install")
    repository.unity("note", "Deploys go through staging.")
    repository.unity(command)
    assert repository.git("status", "--porcelain", "-uall") == before
    assert files_with(repository, b"through staging")


def test_uninstall_takes_the_ledger_files_that_hold_nothing_and_keeps_tasks_and_reports(project):
    project.unity("tasks", "add", "Paint the shed")
    for name in ("ROADMAP.md", "DECOMPOSED.md"):  # As earlier releases made them.
        project.write(f"docs/{name}", project.read(f".claude/templates/{name}"))
    project.git("add", "docs/ROADMAP.md")
    report = project.write(".claude/.unity-state/reports/yolo-1.md", "Two tasks done.\n")
    ledger = picture(project / "docs")
    assert "docs/TODO.md (your tasks)" in project.unity("uninstall").stdout
    assert picture(project / "docs") == {name: ledger[name] for name in ("ROADMAP.md", "TODO.md")}
    assert report.exists() and ".claude" not in project.git("status", "--porcelain")
    project.unity("rollback")
    assert picture(project / "docs") == ledger
    project.unity("uninstall", "--purge")
    assert not report.exists() and "Paint the shed" in project.read("docs/TODO.md")


def test_after_a_wipe_the_advice_keeps_the_project_on_its_ref(repository, upstream):
    upstream.git("branch", "stable")
    repository.unity("install", "stable")
    (repository / ".claude/GUIDE.md").unlink()
    repository.unity("update", "stable")
    repository.git("clean", "-qfdx")
    assert "unity install stable" in repository.unity("rollback").stdout
