"""One Windows user's story, in order. `scripts/test-windows` runs it; it is too heavy for the ordinary tests."""

import json
import os
import re
import subprocess

import pytest

from tests.support.api import call
from tests.support.machine import copy_working_tree
from tests.support.sandbox import Folder, Sandbox, wait_for
from tests.windows.wine import HOME, UNITY, Wine

APP = "app é"


@pytest.fixture(scope="module")
def windows():
    wine = Wine(os.environ["UNITY_WINE_ROOT"])
    wine.call(wine.command("wineserver", "-p"))
    wine.run("wineboot", "-i", env={"WINEDLLOVERRIDES": "mscoree,mshtml="})
    yield wine
    wine.call(wine.command("wineserver", "-k"))


@pytest.fixture(scope="module")
def on_drive(windows, tmp_path_factory):
    """A folder on C:, as Linux sees it."""
    sandbox = Sandbox(tmp_path_factory.mktemp("linux"))

    def folder(name):
        (windows.drive / name).mkdir(parents=True, exist_ok=True)
        return Folder(sandbox, windows.drive / name)

    return folder


@pytest.fixture(scope="module")
def app(windows, on_drive):
    source, app = on_drive("unity"), on_drive(APP)
    copy_working_tree(source)
    app.write("src/main.py", "print(1)\n")
    app.write("docs/TODO.md", "- [ ] Paint the fence\r\n")
    for repository in (source, app):
        repository.git("init", "-q")
        repository.commit()
    app.write("src/main.py", "print(2)\n")
    app.bootstrap_said = windows.powershell("-File", r"C:\unity\install-globally.ps1", f"C:\\{APP}\\")
    return app


def test_the_bootstrap_installs_a_healthy_project(windows, app):
    assert "Installed Unity" in app.bootstrap_said and "to your Path" in app.bootstrap_said
    assert "FAIL" not in windows.run(UNITY, "doctor", cwd=APP, env={"PYTHONHOME": r"C:\nowhere"})


def test_update_and_rollback(windows, app, on_drive):
    source = on_drive("unity")
    source.write("template/.claude/NEWS.md", "New.\n")
    source.commit()
    windows.run(UNITY, "update", cwd=APP)
    assert app.read(".claude/NEWS.md") == "New.\n"
    windows.run(UNITY, "rollback", cwd=APP)
    assert not (app / ".claude/NEWS.md").exists()


@pytest.mark.parametrize("start", [APP, f"{APP}/src", "worktree"])
def test_the_guard_holds_once_wherever_a_session_starts(windows, app, api, start):
    if start == "worktree":
        app.git("worktree", "add", "-q", "../worktree")
        (windows.drive / "worktree/.git").write_text(f"gitdir: ../{APP}/.git/worktrees/worktree\n")
    api.script(call("PowerShell", command="sudo whoami"))
    said = windows.ask(api, start, "hello")
    assert api.requests, said
    (refusal, refused), first = api.requests[-1].tool_results[0], api.requests[0].text
    assert refused and "Unity" in refusal
    assert first.count("Unity: session state") == 1 and "shell PowerShell" in first


def test_a_folder_without_unity_is_left_alone(windows, app, api, on_drive):
    other = on_drive("other")
    windows.ask(api, "other", "hello")
    assert "Unity: session state" not in api.requests[0].text and not (other / ".claude").exists()


def test_a_projects_command_reaches_the_model_and_its_hook(windows, app, api):
    windows.ask(api, APP, "/workflow")
    assert "unity tasks" in api.requests[0].text
    windows.ask(api, APP, "/unity")
    assert app.read(".claude/.persona-state").strip() == "unity"


def test_powershell_runs_the_user_level_command_and_the_status_line(windows, app, on_drive):
    """The client cannot start PowerShell under Wine, so these run as it would hand them over."""
    command = (windows.home / ".claude/commands/unity-install.md").read_text()
    assert "shell: powershell" in command
    inline = re.search(r"```!\n(.*?)```", command, re.S)[1].replace("$ARGUMENTS", "./it's é; $(ni x)")
    on_drive("new").write("inline.ps1", "\ufeff" + inline)
    windows.powershell("-File", "inline.ps1", cwd="new")
    assert (windows.drive / "new/it's é; $(ni x)/.claude/unity/record.json").exists()
    line = app.read_json(".claude/settings.local.json")["statusLine"]["command"]
    assert "Opus" in windows.powershell("-Command", f'\'{{"model": {{"id": "Opus"}}}}\' | {line}', cwd=APP)


def test_a_path_in_another_case_is_still_the_project(windows, app):
    command = f"git checkout -- 'C:/{APP.upper()}/src/main.py'"
    event = {"hook_event_name": "PreToolUse", "tool_name": "PowerShell", "tool_input": {"command": command}}
    assert json.loads(windows.hook("guard", APP, event))["hookSpecificOutput"]["permissionDecision"] == "ask"


def test_undo_brings_back_a_deleted_file(windows, app):
    draft = app.write("drafts/chapter.md", "Once\r\n")
    event = {"tool_name": "PowerShell", "tool_input": {"command": "Remove-Item -Recurse drafts"}}
    assert "permissionDecision" not in windows.hook("guard", APP, event | {"hook_event_name": "PreToolUse"})
    draft.unlink()
    draft.parent.rmdir()
    windows.run(UNITY, "undo", "--yes", cwd=APP)
    assert draft.read_bytes() == b"Once\r\n"


@pytest.mark.parametrize(
    ("name", "words"), [("docs/TODO.md", "tasks add Sweep"), (".claude/project-config.json", "config set privacy off")]
)
def test_a_file_that_a_reader_holds_open_is_still_changed(windows, app, name, words):
    windows.run(UNITY, "config", "set", "yolo.pause_seconds", "5", cwd=APP)
    before = app.read(name)
    # The reader lets go as soon as the replacement is waiting beside its file.
    reader = (
        "import glob, sys, time; file = open(sys.argv[1]); open('held', 'w').close()\n"
        "while not glob.glob(sys.argv[1] + '*.unity-tmp'): time.sleep(0.01)\ntime.sleep(0.3)"
    )
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    holder = subprocess.Popen(windows.command("wine", "python", "-c", reader, name, cwd=APP), **quiet)
    try:
        wait_for((app / "held").exists)
        windows.run(UNITY, *words.split(), cwd=APP)
    finally:
        holder.kill()
        (app / "held").unlink()
    assert app.read(name) != before


def test_doctor_reads_a_policy_in_the_registry(windows, app, api):
    key = r"HKLM\SOFTWARE\Policies\ClaudeCode"
    windows.run("reg", "add", key, "/v", "Settings", "/d", '{"allowManagedHooksOnly": true}', "/f")
    try:
        windows.ask(api, APP, "hello")
        assert "Unity: session state" not in api.requests[0].text
        assert "allowManagedHooksOnly" in windows.run(UNITY, "doctor", cwd=APP, expect=1)
    finally:
        windows.run("reg", "delete", key, "/f")


def test_repair_upgrade_and_removing_the_tool(windows, app):
    assert "Installed unity" in windows.powershell("-File", rf"{HOME}\.local\bin\unity-repair.ps1")
    assert "Upgraded" in windows.run(UNITY, "upgrade")
    windows.run(UNITY, "uninstall", "--global", "--yes")
    wait_for(lambda: not (windows.home / ".local/share/unity-workflow/tool").exists(), timeout=90)
    wait_for(lambda: not list(windows.home.glob(".local/bin/unity*")))
    settings = windows.home / ".claude/settings.json"
    assert not settings.exists() or "unity-hook" not in settings.read_text()
