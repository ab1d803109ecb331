import json
import os
import shutil

import pytest

LOCAL = ".claude/settings.local.json"


def findings(project):
    done = project.unity("doctor", "--json", expect=None)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1)
    found = {check["name"]: check["findings"] for check in report["checks"] if check["findings"]}
    assert all(finding["fix"] for each in found.values() for finding in each)
    return found


def with_local(**values):
    return lambda project: project.write(LOCAL, project.read_json(LOCAL) | values)


def lose_the_hook(project):
    project.write(LOCAL, project.read(LOCAL).replace("/unity-hook", "/gone/unity-hook"))


def expose(project):
    project.write(".gitignore", "")
    project.write(".claude/.gitignore", "")


def test_a_fresh_install_is_healthy(app, client):
    assert findings(app) == {}


def test_mending_one_machine_does_not_move_the_team_on(repository, upstream):
    repository.unity("install", "--shared")
    lose_the_hook(repository)
    assert [finding["fix"] for finding in findings(repository)["guard"]] == ["unity install"]


@pytest.mark.parametrize(
    ("damage", "check", "words"),
    [
        (lambda project: (project / ".claude/GUIDE.md").unlink(), "record", "GUIDE.md is missing"),
        (lambda project: shutil.rmtree(project / ".claude"), "record", "not installed"),
        (lose_the_hook, "guard", "does not run"),
        (with_local(hooks={}), "guard", "not wired"),
        (expose, "ignore rule", "does not ignore the private file"),
        (lambda project: project.write(".claude/memory-templates/a.md", "A note.\n"), "memory", "a.md"),
    ],
)
def test_the_fix_that_a_finding_names_cures_it(app, client, damage, check, words):
    damage(app)
    finding = findings(app)[check][0]
    assert words in finding["problem"]
    app.unity(*finding["fix"].partition(" (")[0].split()[1:])
    assert findings(app) == {}


@pytest.mark.parametrize(
    ("damage", "check", "words"),
    [
        (lambda project: project.write(LOCAL, "{"), "settings", "malformed JSON"),
        (lambda project: project.write(".claude/project-config.json", {"gard": 1}), "settings", "gard in"),
        (lambda project: project.unity("config", "set", "guard.enabled", "false"), "guard", "did not stop"),
        (lambda project: project.git("add", "-f", LOCAL), "ignore rule", "git tracks the private file"),
        (lambda project: (project.sandbox.bin / "claude").unlink(), "client", "not on PATH"),
    ],
)
def test_what_only_the_user_can_fix_is_found(app, client, damage, check, words):
    damage(app)
    assert words in findings(app)[check][0]["problem"]


def test_the_size_of_the_checkpoints_is_shown(project):
    project.write("draft.bin", os.urandom(2 << 20))
    project.hook(
        "guard", {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "rm draft.bin"}}
    )
    assert "undo: 2.0 of 1,024 MB used" in project.unity("doctor", expect=None).stdout
