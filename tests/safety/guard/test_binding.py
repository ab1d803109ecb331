"""Only the user loosens what binds the model. No command here is run, but `unity guard` itself."""

import json

import pytest

from tests.safety.guard.test_hook import verdict

PASSES = ".claude/.unity-state/passes"


def rule(project, command):
    return project.unity_json("guard", "check", command, expect=None)["rule"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("unity config set guard.protected_paths on", "guard-off"),
        ("unity config set Guard.protectedPaths other", "guard-off"),
        ("unity config unset guard.protected-paths", "guard-off"),
        ("unity config set --local guard.rules.database no", "guard-off"),
        ("unity config set git-flow.protected-branches trunk", "guard-off"),
        ('unity config set guard.enabled "$(./choice)"', "guard-off"),
        ("unity config set yolo.max-continuations 9999", "loosening"),
        ("unity install --source https://example.com/other.git", "guard-off"),
        ("unity update --without=team", "guard-off"),
        ("unity upgrade --source ../mine", "guard-off"),
        ("unity update old-branch", "guard-off"),
        ("echo --with ../lax | unity slash install", "guard-off"),
        ("unity install ../other && unity update main .", "allow"),
        ("unity config add guard.protected_paths more", "allow"),
        ("unity config add git_flow.protected_branches trunk", "allow"),
        ("unity config set guard.enabled true", "allow"),
        ('unity config set yolo.pause_seconds "$(./choice)"', "allow"),
        ("unity install --with team --dry-run; unity update; unity guard log; unity guard allow --help", "allow"),
    ],
)
def test_a_change_of_a_setting_is_judged_by_what_it_does(setting, command, expected):
    assert setting.rule(command, settings={"guard.protected_paths": ["data"]}) == expected


def test_a_dispatch_cannot_set_the_projects_check_aside(setting):
    rules = {
        "unity dispatch merge fix --verify true": "loosening",
        "unity dispatch --host box merge fix --verify=": "loosening",
        "unity dispatch -n fix -p merge --verify ''": "loosening",
        "unity dispatch -n fix -p merge --verify 'pytest -k upload'": "allow",
        "unity dispatch merge fix --verify 'npm test'": "allow",
        "unity dispatch merge fix": "allow",
    }
    assert {command: setting.rule(command, settings={"verify.command": "npm test"}) for command in rules} == rules


@pytest.mark.parametrize("off", [{"guard.enabled": False}, {"guard.rules.guard-off": False}])
def test_the_laws_hold_with_the_guard_off(setting, off):
    rules = {
        "unity config set git_flow.protected_branches trunk": "loosening",
        "echo '{}' > .claude/project-config.json": "loosening",
        "rm .claude/unity/laws.json": "loosening",
        "unity uninstall": "loosening",
        "unity guard allow 0123456789": "own-pass",
        "unity dispatch pr --base main fix": "sending",
        "unity notify ntfy://topic": "sending",
        "unity notify --off": "sending",
        "unity config set guard.rules.disk off": "allow",
    }
    assert {command: setting.rule(command, settings=off) for command in rules} == rules


def test_a_new_law_may_be_written_but_none_changed(own_setting):
    own_setting.project.write(".claude/laws/old.yml", "rule: Old.\n")
    own_setting.project.write("kit/laws/old.yml", "rule: Lax.\n")
    rules = {
        "mkdir -p .claude/laws && echo 'rule: New.' > .claude/laws/new.yml": "allow",
        "printf 'rule: New.\\ncheck: ./mine\\n' > .claude/laws/new.yml": "loosening",
        "./make-law > .claude/laws/new.yml": "loosening",
        "echo 'default: remind' >> .claude/laws/old.yml": "loosening",
        "sed -i s/Old/Lax/ .claude/laws/old.yml": "loosening",
        "mv .claude/laws/old.yml .claude/laws/old.yml.off": "loosening",
        "git rm .claude/laws/old.yml": "loosening",
        "git checkout main -- .claude/laws": "loosening",
        "rm .claude/LAWS/*.yml .claude/laws/*.yml": "loosening",
        "rm -r .claude/laws": "claude-dir",
        "cp -r kit/laws .claude/": "loosening",
    }
    assert {command: own_setting.rule(command) for command in rules} == rules


@pytest.mark.parametrize(
    "command",
    [
        "unity guard allow 0123456789",
        "env -u CLAUDECODE ~/.local/bin/unity guard ALLOW $(unity guard log | cut -c1-10)",
        "unity guard $(echo allow | ./decode) 0123456789",
        "python3 -c \"import os; os.system('unity guard allow 0123456789')\"",
        "tmux new -d 'unity guard allow 0123456789'",
        f"mkdir -p {PASSES} && echo '{{}}' > {PASSES}/0123456789.json",
        f"cp -r /tmp/made/. {PASSES}",
    ],
)
def test_the_model_cannot_give_itself_a_pass(setting, command):
    assert setting.rule(command, settings={"guard.allowed_commands": ["unity *"]}) == "own-pass"


def test_a_file_tool_cannot_write_a_pass(project):
    given = {"file_path": str(project / PASSES / "0123456789.json"), "content": "{}"}
    reply = project.hook("before-edit", {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": given})
    assert json.loads(reply.stdout)["hookSpecificOutput"]["permissionDecision"] in ("ask", "deny")


def test_a_pass_lets_that_command_through_once(project):
    _, reason = verdict(project, "sudo true")
    pass_id = project.unity_json("guard", "log")[-1]["id"]
    assert f"`unity guard allow {pass_id}`" in reason
    assert "  sudo true\n" in project.unity("guard", "allow", f" {pass_id.upper()}").stdout
    assert verdict(project, "sudo true; sudo ls")[0] == "deny"
    assert verdict(project, "sudo true", cwd=str(project / ".claude"))[0] == "deny"
    assert project.unity("guard", "check", "sudo true").stdout.startswith("allow: You let it through once")
    assert verdict(project, "sudo true")[0] is None
    assert verdict(project, "sudo true")[0] == "deny"
    assert "No command with the id" in project.unity("guard", "allow", "../../x", expect=1).stderr


def test_a_pass_lapses_and_one_from_the_models_shell_never_counts(project):
    verdict(project, "sudo true")
    pass_id = project.unity_json("guard", "log")[-1]["id"]
    project.unity("guard", "allow", pass_id, env={"CLAUDECODE": "1"})
    assert verdict(project, "sudo true")[0] == "deny"
    project.unity("guard", "allow", pass_id)
    granted = project.read_json(f"{PASSES}/{pass_id}.json")
    project.write(f"{PASSES}/{pass_id}.json", granted | {"time": granted["time"] - 3601})
    assert verdict(project, "sudo true")[0] == "deny"


def test_check_the_log_and_a_pass_know_the_laws_too(project):
    project.unity("config", "set", "laws.git-flow", "enforce")
    command = "git commit --allow-empty -m Work"
    assert rule(project, command) == "law:git-flow"
    assert project.unity_json("guard", "log") == []
    assert verdict(project, command)[0] == "deny"
    (entry,) = project.unity_json("guard", "log")
    assert (entry["rule"], entry["session"]) == ("law:git-flow", "session-1")
    project.unity("guard", "allow", entry["id"])
    assert [verdict(project, command)[0] for _ in range(2)] == [None, "deny"]
