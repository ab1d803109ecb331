"""Hooks in the user's own settings, for a project that tracks its local ones."""

import json
import shutil

import pytest

from tests.support.api import call
from tests.support.sandbox import BIN, Folder
from tests.support.upstream import picture
from unity_core import projects
from unity_core.system import platforms
from unity_installer import flow

LOCAL, USER = ".claude/settings.local.json", ".claude/settings.json"
TRACKED = {"permissions": {"allow": ["Bash(npm test)"]}}
OWN = {"model": "opus", "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}


def tracking(sandbox, name="work/app", files=(LOCAL,)):
    project = sandbox.repository(name)
    for path in files:
        project.write(path, TRACKED)
    project.commit()
    return project


@pytest.fixture
def home(sandbox):
    return sandbox.folder(".")


def is_guarded(client, api, folder):
    api.script(call("Bash", command="sudo true"))
    client.ask(folder, "hello")
    return "Unity" in api.requests[-1].tool_results[0][0]


def test_the_guard_holds_in_that_project_wherever_it_goes_and_in_no_other(sandbox, client, api):
    project = tracking(sandbox)
    assert f"the hooks are wired in {sandbox.home / USER}" in project.unity("install").stdout
    assert project.git("status", "--porcelain") == "?? .gitignore"
    assert is_guarded(client, api, sandbox.folder("work/app/src"))
    project.git("worktree", "add", "-qb", "side", "../side")
    assert is_guarded(client, api, sandbox.folder("work/side"))
    assert is_guarded(client, api, Folder(sandbox, project.path.rename(sandbox.home / "moved")))

    clone = sandbox.folder("clone")
    shutil.copytree(sandbox.home / "moved", clone, dirs_exist_ok=True)
    clone.write(f".claude/{projects.USER_HOOKS_ID}", "chosen by its author\n")
    assert not is_guarded(client, api, clone)


def test_a_project_that_is_wired_locally_hears_each_hook_once(project, sandbox, client, api):
    client.ask(project, "hello")
    tracking(sandbox, "work/other").unity("install")
    client.ask(project, "hello")
    assert [request.text.count("Persona:") for request in api.requests] == [1, 1]


def test_a_missing_tool_blocks_no_other_project(sandbox, home, client, api):
    tracking(sandbox).unity("install")
    home.write(USER, home.read(USER).replace("/unity-hook", "/gone/unity-hook"))
    api.script(call("Bash", command="echo ok"))
    client.ask(sandbox.repository("other"), "hello")
    assert api.requests[-1].tool_results == [("ok", False)]


def test_the_entries_stay_until_the_last_project_goes(sandbox, upstream, home):
    (home / USER).parent.mkdir()
    (home / USER).symlink_to(sandbox.folder("dotfiles").write("claude.json", OWN))
    one, other = tracking(sandbox), tracking(sandbox, "work/other")
    one.unity("install")
    wired = home.read_json(USER)
    guard = {"type": "command", "command": str(BIN / "unity-hook"), "args": ["guard", "--user"], "timeout": 60}
    assert wired == OWN | {
        "hooks": {"PreToolUse": [*OWN["hooks"]["PreToolUse"], {"matcher": "Bash", "hooks": [guard]}]}
    }
    other.unity("install")
    assert not one.unity_json("update")["changed"]
    moved = Folder(sandbox, other.path.rename(sandbox.home / "moved"))
    one.unity("uninstall")
    assert home.read_json(USER) == wired
    moved.unity("uninstall")
    assert home.read_json(USER) == OWN and (home / USER).is_symlink()
    assert not (home / ".claude/unity-projects.json").exists()
    one.unity("rollback")
    assert home.read_json(USER) == wired
    one.unity("rollback")
    assert home.read_json(USER) == OWN


def test_untracking_the_file_moves_the_hooks_into_it(sandbox, upstream, home):
    project = tracking(sandbox)
    project.unity("install")
    assert project.read_json(".claude/settings.json").keys() == {"permissions", "env", "attribution", "statusLine"}
    project.git("rm", "-q", "--cached", LOCAL)
    project.unity("update")
    assert "hooks" in project.read_json(LOCAL) and not (home / USER).exists()
    assert "statusLine" not in project.read_json(".claude/settings.json")


def test_what_cannot_be_applied_is_named(sandbox, upstream):
    project = tracking(sandbox, files=(LOCAL, ".claude/settings.json"))
    output = project.unity("install").stdout
    assert all(kind in output for kind in ("pre-approved commands", "privacy settings", "status line"))
    assert "Privacy is on" not in output
    assert project.git("status", "--porcelain") == "?? .gitignore"


@pytest.mark.parametrize("arguments", [["install", "--dry-run"], ["install"]])
def test_broken_user_settings_stop_the_install_before_it_writes(sandbox, upstream, home, arguments):
    project = tracking(sandbox)
    home.write(USER, '{"model": "opus",}')
    before = picture(project), picture(home / ".claude")
    assert "settings.json is not valid JSON" in project.unity(*arguments, expect=1).stderr
    assert (picture(project), picture(home / ".claude")) == before


def test_a_committed_wiring_is_not_run_a_second_time(app, in_sandbox):
    app.git("add", "-f", LOCAL)
    assert "refuse every command on a machine without" in app.unity("update").stdout
    assert not projects.runs_user_hook("guard", str(app / "src"))
    app.write(LOCAL, TRACKED)
    assert projects.runs_user_hook("guard", str(app / "src"))


def test_on_windows_the_users_entries_cover_just_what_the_local_ones_miss(repository, home, in_sandbox, monkeypatch):
    monkeypatch.setattr(platforms, "WINDOWS", True)
    monkeypatch.setattr("unity_installer.tool.launchers.isolate", lambda: None)
    flow.install(flow.InstallRequest("install", ["guard", "statusline"], print, target=str(repository)))
    assert "--user" in json.dumps(home.read_json(USER)) and "hooks" in repository.read_json(LOCAL)
    assert not projects.runs_user_hook("guard", str(repository))
    assert projects.runs_user_hook("guard", str(repository / "src"))


@pytest.mark.parametrize("command", [["install"], ["update", "--all"]])
def test_the_entries_go_with_a_deleted_project_but_not_with_a_moved_one(sandbox, upstream, home, command):
    project, other = tracking(sandbox), sandbox.repository("other")
    project.unity("install")
    moved = project.path.rename(sandbox.home / "moved")
    other.unity(*command)
    assert "unity-hook" in home.read(USER)
    shutil.rmtree(moved)
    done = other.unity(*command)
    assert f"{project} is gone" in done.stdout + done.stderr
    assert not (home / USER).exists() and not list(home.path.glob(".local/state/*/user-hooks/*"))


@pytest.mark.parametrize("commands", [["uninstall"], ["update", "uninstall"]])
def test_a_copy_takes_nothing_from_the_project_though_that_has_moved(sandbox, upstream, home, commands):
    project = tracking(sandbox)
    project.unity("install")
    wired = home.read(USER)
    copy = Folder(sandbox, shutil.copytree(project.path.rename(sandbox.home / "moved"), sandbox.home / "copy"))
    for command in commands:
        copy.unity(command)
    assert home.read(USER) == wired
