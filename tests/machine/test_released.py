"""A user of each release runs its `unity upgrade`, and all that they stored still opens."""

import json
import subprocess
import tempfile

import pytest

from tests.support.api import call
from tests.support.dispatcher import report
from tests.support.machine import copy_working_tree, unity
from tests.support.sandbox import CHECKOUT, require, unavailable

RELEASES = {"0.1.0": "d7b0c16", "0.2.0": "e327fb0"}
SESSION = "0b0e7a52-5d0c-4c55-9d6e-3f1a2b3c4d5e"


@pytest.fixture
def source(sandbox, release):
    """A repository whose `main` is the release."""
    archive = subprocess.run(["git", "archive", RELEASES[release]], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        unavailable(f"this checkout lacks commit {RELEASES[release]}")
    source = sandbox.folder("source")
    subprocess.run(["tar", "-x", "--exclude=tests"], cwd=source, input=archive.stdout, check=True)
    source.git("init", "-q")
    source.commit("Release")
    return source


@pytest.fixture
def short_sockets(sandbox):
    require("tmux")
    with tempfile.TemporaryDirectory(prefix="unity-") as sockets:
        sandbox.env["TMUX_TMPDIR"] = sockets
        yield


def holds(new, old):
    """Whether all that the release reported is still reported. Fields may be added."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and len(new) == len(old) and all(map(holds, new, old))
    return new == old


def upgrade(sandbox, source):
    source.git("rm", "-rq", ".")
    copy_working_tree(source)
    source.commit("Today")
    assert "Upgraded" in unity(sandbox, "upgrade").stdout


@pytest.mark.parametrize("release", RELEASES)
def test_one_of_everything_opens_after_the_releases_own_upgrade(sandbox, source, uv, client, api, short_sockets):
    project = sandbox.repository()
    project.write("docs/TODO.md", "- [ ] The team's own task\n")
    project.write("data/rows.csv", "1\n")
    project.write(".claude/.env", "KEY=mine\n")
    sandbox.run("bash", source / "install-globally.sh", project)
    project.commit()

    def run(*args, **options):
        return unity(sandbox, *args, cwd=project, **options).stdout

    run("setup", "--name", "The user", "--law", "no-tests=remind", "--persona", "unity")
    run("config", "add", "guard.protected_paths", "data")
    run("tasks", "add", "Paint the fence", "--tier", "minor")
    run("tasks", "add", "Buy paint", "--parent", "Paint the fence")
    run("tasks", "done", "Buy paint", "--note", "Green")
    run("tasks", "archive")
    run("note", "The gate sticks")
    project.write(".claude/WORKFLOW.md", project.read(".claude/WORKFLOW.md") + "\nOur own last line.\n")
    api.script(call("Bash", command="sudo -n true"), call("Bash", command="unity tasks start 'Paint the fence'"))
    client.ask(project, "Paint the fence", "--session-id", SESSION)
    api.script(report(summary="Swept."))
    run("dispatch", "start", "-n", "sweep", "-p", "Sweep up.", "--worktree")
    run("dispatch", "wait", "sweep", "--timeout", "120s")

    readers = ["config list", "setup --show", "tasks list", "note --list", "usage", "guard log", "dispatch list"]
    before = {reader: json.loads(run(*reader.split(), "--json")) for reader in readers}
    ledger = {path: path.read_bytes() for path in (project / "docs").iterdir()}
    assert all(before.values())
    wiring = project.read(".claude/settings.local.json")

    upgrade(sandbox, source)

    # The upgrade alone has switched the project's hooks, under their released names.
    assert project.read(".claude/settings.local.json") == wiring
    del before["config list"]["read_before_edit.max_kilobytes"]  # A default, which the user never chose.
    for reader, old in before.items():
        new = json.loads(run(*reader.split(), "--json"))
        assert holds(new, old), (reader, new, old)
    assert {path: path.read_bytes() for path in ledger} == ledger
    assert "Sweep up." in run("dispatch", "peek", "sweep")
    assert "Swept." in run("board", "--export", sandbox.home / "board.html") + (sandbox.home / "board.html").read_text()

    client.ask(project, "/compact", resume=SESSION)
    api.script(call("Bash", command="echo x > data/rows.csv"), call("Read", file_path=str(project / "README.md")))
    client.ask(project, "Go on", resume=SESSION)
    assert all(words in api.requests[-1].text for words in ("STABLE PREFIX", "The gate sticks", "Paint the fence"))
    assert "protected" in api.requests[-1].tool_results[-2][0] and project.read("data/rows.csv") == "1\n"
    assert not (project / ".claude/.unity-state/hook-failures.jsonl").exists()

    run("update")
    assert project.read(".claude/WORKFLOW.md").endswith("Our own last line.\n") or list(
        project.path.glob(".claude/*.mine")
    )
    run("rollback")
    assert project.read(".claude/settings.local.json") == wiring
    run("rollback")  # The release's own backup.
    assert not (project / ".claude/unity/record.json").exists() and project.read(".claude/.env") == "KEY=mine\n"


@pytest.mark.parametrize("release", ["0.2.0"])
def test_checkpoints_overlays_passes_own_laws_and_user_hooks_open_too(sandbox, source, uv, client, api):
    project = sandbox.repository()
    project.write(".claude/settings.local.json", {"model": "opus"})  # Tracked, so the hooks go into user settings.
    project.commit()
    overlay = sandbox.folder("overlay")
    overlay.write(".claude/commands/deploy.md", "Deploy it.\n")
    sandbox.run("bash", source / "install-globally.sh", project)

    def run(*args, **options):
        return unity(sandbox, *args, cwd=project, **options).stdout

    def answers(*commands):
        api.script(*(call("Bash", command=command) for command in commands))
        client.ask(project, "Go on", "--allowedTools", "Bash")
        return [text for text, _ in api.requests[-1].tool_results]

    run("install", "--with", overlay)
    project.commit()
    project.write(".claude/laws/no-yes.yml", "rule: Never run yes.\nruns: yes\ndefault: enforce\n")
    project.write("drafts/plan.md", "My plan\n")
    project.write("notes.md", "My notes\n")
    stopped = "docker volume rm absent"
    answers("rm -r drafts", "python3 -c \"import os; getattr(os, 'unlink')('notes.md')\"", stopped)
    run("guard", "allow", json.loads(run("guard", "log", "--json"))[0]["id"])
    readers = ["undo --list", "law list", "projects --offline"]
    before = {reader: json.loads(run(*reader.split(), "--json")) for reader in readers}
    for health in ("healthy", "problems"):  # Until its update, a project lacks the new release's settings.
        del before["projects --offline"][0][health]
    listed = (sandbox.home / ".claude/unity-projects.json").read_bytes()
    assert all(before.values()) and not (project / "drafts").exists() and not (project / "notes.md").exists()

    upgrade(sandbox, source)

    for reader, old in before.items():
        new = json.loads(run(*reader.split(), "--json"))
        assert holds(new, old), f"{reader}: {new} lacks something of {old}"
    assert (sandbox.home / ".claude/unity-projects.json").read_bytes() == listed
    allowed, stopped_again, refused = answers(stopped, stopped, "yes | head -1")
    assert "Unity" not in allowed and "Unity" in stopped_again and "no-yes" in refused
    run("undo", "--yes", "--path", "drafts")
    run("undo", "--yes", "--path", "notes.md")
    assert (project.read("drafts/plan.md"), project.read("notes.md")) == ("My plan\n", "My notes\n")
    run("update")
    assert project.read(".claude/commands/deploy.md") == "Deploy it.\n"
    assert json.loads(run("projects", "--offline", "--json"))[0]["healthy"]
    run("update", "--without", overlay)
    assert not (project / ".claude/commands/deploy.md").exists()
