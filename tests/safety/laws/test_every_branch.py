"""A team's LAWs on a branch that is older than they are, and in a clone without the tool."""

import pytest

from tests.support import workflow
from tests.support.api import call


@pytest.fixture
def team(shared_project):
    shared_project.write(".claude/laws/no-log.yml", "# A note.\nrule: Never log to the console.\nadds: console.log\n")
    shared_project.write(".claude/project-config.json", {"verify": {"command": "exit 3"}})
    shared_project.commit("Add a LAW")
    return shared_project


def refuses_logging(project):
    return workflow.write(project, "a.js", "console.log(1)\n").refused == ["no-log"]


def test_an_older_branch_has_the_laws_and_the_check(team, client, api):
    team.git("switch", "-q", "older")
    api.script(call("Write", file_path=str(team / "a.js"), content="console.log(1)\n"))
    client.ask(team, "go", mode="acceptEdits")
    assert not (team / "a.js").exists()
    assert "Never log to the console." in api.requests[0].text and "no-attribution (enforced)" in api.requests[0].text
    assert team.unity("config", "get", "verify.command").stdout.strip() == "exit 3"
    assert workflow.shell(team, "rm .claude/.unity-state/last-good/team/laws/no-log.yml").decision

    findings = [each for check in team.unity_json("doctor", expect=None)["checks"] for each in check["findings"]]
    assert any("older than Unity" in each["problem"] for each in findings)
    assert not [each for each in findings if "unity install" in each["fix"] or "unity update" in each["fix"]]
    for command in (["install"], ["update"], ["config", "set", "laws.no-log", "off"], ["law", "new", "more"]):
        assert "git switch main" in team.unity(*command, expect=1).stderr
    for branch in ("older", "main"):
        team.git("switch", "-q", branch)
        assert team.git("status", "--porcelain") == ""
        assert refuses_logging(team)


def test_it_follows_the_main_branch_until_the_team_drops_unity(team):
    team.git("switch", "-q", "older")
    assert refuses_logging(team)
    team.git("switch", "-q", "main")
    team.git("switch", "-qc", "weaker")
    team.git("rm", "-q", ".claude/laws/no-log.yml")
    team.commit()
    team.git("switch", "-q", "older")
    assert refuses_logging(team)

    team.git("branch", "-f", "main", "weaker")
    assert not refuses_logging(team)
    team.git("switch", "-q", "main")
    team.git("rm", "-qr", ".claude")
    team.commit()
    team.git("switch", "-q", "older")
    assert "not installed" in team.unity("law", "list", expect=1).stderr


def test_before_the_commit_that_adds_unity_is_merged(team):
    team.git("branch", "-m", "main", "add-unity")
    team.git("switch", "-qc", "main", "older")
    assert refuses_logging(team)


def test_a_clone_without_the_tool_is_told_every_law_and_that_nothing_checks_them(team, sandbox, client, api):
    clone = sandbox.folder("clone")
    clone.git("clone", "-q", team, ".")
    client.ask(clone, "hello")
    told = api.requests[0].text
    assert "nothing checks any LAW" in told and "Never log to the console." in told and "- no-attribution:" in told
    assert "(enforced)" not in told and "A note" not in told

    team.git("worktree", "add", "-q", "../tree", "-b", "tree")
    client.ask(sandbox.folder("work/tree"), "hello")
    assert "nothing checks" not in api.requests[1].text and "Enforced LAWs: read-before-edit" in api.requests[1].text
