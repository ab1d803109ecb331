"""The bootstrap scripts, for real: each test builds the tool from a clone, with packages from the index."""

import json
import os
import shlex
import shutil
import sys
import threading
from pathlib import Path

import pytest

from tests.support.api import call
from tests.support.machine import unity
from tests.support.sandbox import Folder, require
from tests.support.upstream import Upstream


def test_one_command_with_only_git_and_python_gives_a_working_session(sandbox, clone, origin, client, api):
    project = sandbox.repository("my projéct")
    project.write("AGENTS.md", "The project's own rule.\n")
    project.write("docs/TODO.md", "- [~] Paint the fence\n")
    output = sandbox.run("bash", clone / "install-globally.sh", "my projéct").stdout
    assert "is not on your PATH" in output and f"Updates will come from {origin}" in output
    assert f"commit {clone.git('rev-parse', 'HEAD')[:12]}" in output
    assert list(sandbox.home.glob(".local/share/unity-workflow/**/unity_hooks/steps/__pycache__/statusline.*.pyc"))
    assert clone.git("status", "--porcelain", "--ignored") == ""
    shutil.rmtree(clone)

    api.script(call("Bash", command="sudo true"), call("Bash", command="unity tasks next"))
    session = client.ask(project, "hello")["session_id"]
    for words in ("read-before-edit", "Paint the fence", "The project's own rule.", "MEMORY.md"):
        assert words in api.requests[0].text
    (refusal, refused), (tasks, failed) = api.requests[-1].tool_results
    assert refused and "Unity" in refusal and "sudo true" in refusal
    assert not failed and "Paint the fence" in tasks
    assert "output_tokens" in project.read(".claude/.session-usage.jsonl")

    client.ask(project, "/compact", resume=session)
    client.ask(project, "go on", resume=session)
    assert "STABLE PREFIX" in api.requests[-1].text

    assert "is up to date" in unity(sandbox, "update", cwd=project).stdout
    unity(sandbox, "doctor", cwd=project)


def test_powershell_from_a_detached_clone_and_the_slash_commands(sandbox, clone, uv, client, api):
    sandbox.env["CLAUDE_CONFIG_DIR"] = str(account := sandbox.folder("account"))
    account.write("commands/unity-update.md", "My own.\n")
    account.write("skills/unity-install/SKILL.md", "The original template's.\n")
    clone.git("remote", "remove", "origin")
    clone.git("switch", "-q", "--detach")
    clone.git("branch", "-D", "main")
    project = sandbox.repository("my app")
    pwsh = [require("pwsh"), "-NoProfile", "-File", clone / "install-globally.ps1"]
    sandbox.run(*pwsh, "my app", env={"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"})
    assert account.read("commands/unity-update.md.mine") == "My own.\n"
    assert account.read("skills/unity-install/SKILL.md.mine") == "The original template's.\n"
    assert not (sandbox.home / ".claude").exists()

    client.ask(project, "/unity-update")
    assert f"is up to date with {clone}" in api.requests[-1].text
    awkward = 'it\'s "a" b; touch x $(touch y) `touch z` C:\\q'
    client.ask(project, f"/unity-install ./{awkward}")
    assert (project / awkward / ".claude/unity/record.json").exists()
    assert not any((project / name).exists() for name in "xyz")
    client.ask(project, "/unity-install nope")
    assert "has no branch or tag named 'nope'" in api.requests[-1].text

    shutil.rmtree(clone)
    assert "is gone, so the template bundled" in unity(sandbox, "update", cwd=project).stdout


def test_running_again_upgrading_and_removing_the_tool(sandbox, clone, uv):
    clone.git("remote", "remove", "origin")
    clone.git("branch", "-m", "master")
    project = sandbox.repository()
    sandbox.run("bash", "install-globally.sh", cwd=clone)
    sandbox.run("bash", "install-globally.sh", project, cwd=clone)
    assert not list(sandbox.home.glob(".claude/commands/*.mine"))
    assert json.loads(unity(sandbox, "update", "--json", cwd=project).stdout)["ref"] == "master"
    assert "is up to date" in unity(sandbox, "upgrade").stdout

    hook = sandbox.home / ".local/bin/unity-hook"
    runner, wiring = "hooks/unity_hooks/main.py", "template/.claude/settings.local.json.jinja"
    working = clone.read(runner)
    clone.write(runner, working.replace("def main() -> int:", "def main() -> int:\n    return 1"))
    clone.commit()
    before = hook.resolve()
    assert "The tool that you had still works." in unity(sandbox, "upgrade", expect=1).stderr
    assert hook.resolve() == before

    clone.write(runner, working)
    table = "hooks/unity_hooks/wiring.py"
    clone.write(table, clone.read(table).replace("HOOKS = {", 'HOOKS = {"future": Hook([], []),'))
    clone.write(wiring, clone.read(wiring).replace('"snapshot"', '"future"'))
    clone.commit()
    assert "unity upgrade master" in unity(sandbox, "update", cwd=project, expect=1).stderr
    seen, upgraded = set(), threading.Event()

    def watch():
        while not upgraded.wait(0.001):
            seen.add(hook.exists())

    threading.Thread(target=watch, daemon=True).start()
    unity(sandbox, "upgrade")
    upgraded.set()
    assert seen == {True}
    assert len(list(hook.resolve().parents[2].iterdir())) == 2
    assert json.loads(unity(sandbox, "update", "--json", cwd=project).stdout)["warnings"] == []

    assert str(project) in unity(sandbox, "uninstall", "--global", expect=1).stdout
    assert str(project) in unity(sandbox, "uninstall", "--global", "--yes").stdout
    assert [list(sandbox.home.glob(f"{name}/*")) for name in (".local/bin", ".local/share", ".claude/commands")] == [
        []
    ] * 3


def test_the_tool_outlives_its_python_and_ignores_anothers_variables(sandbox, clone, uv, client, api):
    passing = sandbox.folder("conda/bin") / "python3"
    passing.symlink_to(Path(sys.executable).resolve())
    project, hook = sandbox.repository(), sandbox.home / ".local/bin/unity-hook"
    sandbox.folder("stray").write("json.py", "raise SystemExit('a stray module')")
    sandbox.env |= {"PYTHONHOME": str(sandbox.folder("conda")), "PYTHONPATH": str(sandbox.home / "stray")}
    sandbox.run("bash", clone / "install-globally.sh", project, env={"UNITY_PYTHON": str(passing)})
    commit = clone.git("rev-parse", "HEAD")
    shutil.rmtree(clone)
    python = hook.resolve().with_name("python")
    python.unlink()
    python.symlink_to(sandbox.home / "conda/removed")
    assert sandbox.run(hook, "guard", expect=None).returncode

    sandbox.run(sandbox.home / ".local/bin/unity-repair")
    api.script(call("Bash", command="echo hi"), call("Bash", command="sudo -n true"))
    client.ask(project, "hello")
    assert api.requests[-1].tool_results[0] == ("hi", False)
    assert "Unity" in api.requests[-1].tool_results[1][0]
    assert commit[:12] in unity(sandbox, "upgrade").stdout
    unity(sandbox, "doctor", cwd=project)
    if Path("/usr/bin/python3.11").exists():  # Rather than the one that is first on PATH.
        assert hook.resolve().with_name("python").resolve().parent == Path("/usr/bin")


def test_the_variable_is_the_remembered_source_and_another_unity_is_left_alone(sandbox, clone, uv):
    other = sandbox.folder(".local/bin").write("unity", "#!/bin/sh\n")
    assert "is another program" in sandbox.run("bash", clone / "install-globally.sh", expect=1).stderr
    other.unlink()
    fork = Upstream(sandbox, "fork")
    sandbox.run("bash", clone / "install-globally.sh", env={"UNITY_REPO_URL": str(fork)})
    assert json.loads(unity(sandbox, "install", "--json", cwd=sandbox.repository()).stdout)["source"] == str(fork)


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_the_package_installs_its_bundled_template(sandbox, clone, uv, form):
    if form == "wheel":
        sandbox.run(uv, "build", "--wheel", "--out-dir", "dist", clone)
    package = next(sandbox.home.glob("dist/*.whl")) if form == "wheel" else f"git+{clone.path.as_uri()}"
    sandbox.run(uv, "tool", "install", package)
    template = clone / "template/.claude"
    expected = {
        str(path.relative_to(template)).removesuffix(".jinja") for path in template.rglob("*") if path.is_file()
    }
    shutil.rmtree(clone)
    project = Folder(sandbox, sandbox.home / "new")
    assert "bundled template" in unity(sandbox, "install", project).stdout
    assert [name for name in expected if not (project / ".claude" / name).is_file()] == []
    assert os.access(project / ".claude/start.sh", os.X_OK)
    search = project.read_json(".claude/settings.local.json")["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert Path(shlex.split(search)[3]).is_file()
    assert "was not installed by install-globally" in unity(sandbox, "upgrade", expect=1).stderr
