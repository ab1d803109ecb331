"""Settings that an install takes on trust, and those that it could not apply."""

import pytest

from tests.support.upstream import Upstream
from unity_core.claude.folders import project_key
from unity_installer.doctor import known_good

LOCAL = ".claude/settings.local.json"
HANDLER = {"type": "command", "command": "make lint", "timeout": 5, "async": True, "statusMessage": "Linting"}
USUAL = {
    "$schema": "https://json.schemastore.org/claude-code-settings.json",
    "alwaysThinkingEnabled": True,
    "cleanupPeriodDays": 30,
    "disabledMcpjsonServers": ["a"],
    "enableAllProjectMcpServers": False,
    "enabledMcpjsonServers": ["b"],
    "enabledPlugins": {"kit@market": False},
    "env": {"PORT": "3000"},
    "hooks": {event: [{"matcher": "", "hooks": [HANDLER]}] for event in known_good.EVENTS},
    "includeCoAuthoredBy": False,
    "model": "opus",
    "outputStyle": "Explanatory",
    "permissions": {
        "ask": ["WebFetch"],
        "deny": ["Read(.env)"],
        "additionalDirectories": [".."],
        "defaultMode": "plan",
    },
    "spinnerTipsEnabled": False,
    "statusLine": {"type": "command", "command": "date", "padding": 0},
}


def findings(project, expect):
    checks = project.unity_json("doctor", expect=expect)["checks"]
    return [finding["problem"] for check in checks for finding in check["findings"]]


def test_the_client_accepts_all_that_an_install_takes_on_trust(repository, client):
    repository.write(".claude/settings.json", USUAL)
    repository.unity("install")
    installed = [repository.read_json(name) for name in (".claude/settings.json", LOCAL)]
    assert all(map(known_good.fits, installed))
    assert installed[0].keys() | installed[1].keys() == known_good.SETTINGS.shapes.keys()
    assert findings(repository, expect=0) == []


@pytest.mark.parametrize(
    "content",
    [
        {"model": []},
        {"cleanupPeriodDays": True},
        {"env": ["A"]},
        {"statusLine": {"command": "date"}},
        {"hooks": {"Stop": [{"hooks": [HANDLER | {"timeout": 0}]}]}},
        {"sandbox": {}},
    ],
)
def test_anything_else_is_put_to_the_client(content):
    assert not known_good.fits(content)


def test_an_overlays_wrong_value_is_named_at_once(repository, client, sandbox):
    sandbox.folder("kit").write(".claude/settings.json", {"cleanupPeriodDays": "30"})
    assert "none of Unity's hooks run" in repository.unity("install", "--with", "~/kit").stdout


def test_with_both_files_tracked_doctor_fails_for_privacy_and_notes_the_rest(repository, client):
    for name in (LOCAL, ".claude/settings.json"):
        repository.write(name, {"model": "opus"})
    repository.commit()
    assert "could not apply the privacy settings" in repository.unity("install").stdout
    assert any("the privacy settings" in problem for problem in findings(repository, expect=1))
    repository.unity("config", "set", "privacy", "false")
    assert any("the status line" in problem for problem in findings(repository, expect=0))
    repository.git("rm", "--cached", LOCAL)
    assert repository.unity_json("update")["warnings"] == [] == findings(repository, expect=0)


def test_a_tracked_command_that_has_the_place_of_unitys_is_named(repository, client, sandbox):
    repository.write(".claude/commands/go.md", "Ours.\n")
    repository.commit()
    assert "/go runs" in repository.unity("install", "--source", Upstream(sandbox)).stdout
    assert any("/go runs" in problem for problem in findings(repository, expect=1))
    repository.git("mv", ".claude/commands/go.md", ".claude/commands/ours.md")
    assert repository.unity_json("update")["warnings"] == []


def test_a_missing_root_block_leaves_unity_in_force(repository, client):
    repository.unity("install")
    (repository / ".gitignore").unlink()
    assert findings(repository, expect=0) == [".gitignore is missing."]


def test_a_memory_with_notes_of_its_own_is_no_failure(repository, client, sandbox):
    sandbox.folder(f".claude/projects/{project_key(str(repository))}/memory").write("MEMORY.md", "- Tabs.\n")
    repository.unity("install")
    assert "Memory differs" in findings(repository, expect=0)[0]
