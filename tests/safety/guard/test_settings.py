"""What users can change. No command here is run."""

import pytest


def test_a_rule_can_be_switched_off_and_the_rest_still_hold(setting):
    settings = {"guard": {"rules": {"privilege": False}}}
    assert setting.rule("sudo apt install jq", settings=settings) == "allow"
    assert setting.rule("sudo -u root rm -rf /etc", settings=settings) == "system-path"


def test_a_rule_that_is_switched_off_gives_way_to_the_next(setting):
    settings = {"guard.rules.git-dir": False, "guard.rules.system-path": False}
    rules = {"rm -rf .git": "allow", "rm -rf /": "home", "rm -rf /var/cache/x": "outside-project"}
    assert {command: setting.rule(command, settings=settings) for command in rules} == rules


def test_the_guard_can_be_switched_off(setting):
    assert setting.rule("sudo rm -rf / 'unclosed", settings={"guard.enabled": False}) == "allow"


@pytest.mark.parametrize("written", ["tests", "./tests/", "TESTS", "tests/**", "te*s", "~/work/app/tests", " tests\\ "])
def test_a_protected_path(setting, written):
    settings = {"guard.protected_paths": [written, ""]}
    for command in ("rm -rf tests", "rm tests/test_main.py", "mv tests t", "echo > tests/test_main.py"):
        assert setting.rule(command, settings=settings) == "protected-path"
    for command in ("rm -rf tests2 build", "cat tests/*", "echo new > tests/test_new.py", "echo >> tests/test_main.py"):
        assert setting.rule(command, settings=settings) == "allow"


def test_a_protected_path_is_safe_from_its_parent_and_from_git_clean(setting):
    settings = {"guard.protected_paths": ["build/out.o"]}
    for command in ("rm -rf build", "git clean -fdx build", "find build -name '*.o' -delete"):
        assert setting.rule(command, settings=settings) == "protected-path"


def test_a_disposable_path_never_opens_up_what_is_protected(setting):
    settings = {"guard.disposable_paths": ["~/work", "/opt/cache"]}
    rules = {
        "rm -rf ../other /opt/cache/x": "allow",
        "rm -rf /opt": "system-path",
        "rm -rf ~/work": "project-root",
        "git reset --hard": "git-discard",
    }
    assert {command: setting.rule(command, settings=settings) for command in rules} == rules


def test_an_allowed_command_allows_no_more_than_itself(setting):
    settings = {"guard.allowed_commands": ["sudo apt-get install *", "rm -rf ~/.cache/*", "git stash drop", "it's"]}
    rules = {
        "sudo apt-get install -y jq curl": "allow",
        "make && /usr/bin/sudo apt-get install jq | tail": "allow",
        "sudo apt-get remove jq": "privilege",
        "sudo apt-get install jq; rm -rf .git": "git-dir",
        "sudo apt-get install $(rm -rf .git)": "git-dir",
        'rm -rf ~/.cache/pip "$HOME/.cache/uv"': "allow",
        "rm -rf ~/.cache/pip ~": "home",
        "rm -rf ~/.cache/../Documents": "outside-project",
        "git stash drop": "allow",
        "git stash drop stash@{1}": "git-stash",
    }
    assert {command: setting.rule(command, settings=settings) for command in rules} == rules


def test_a_whole_command_line_can_be_allowed(setting):
    assert setting.rule("cd .. && rm -r other", settings={"guard.allowed_commands": "cd .. && rm -r other"}) == "allow"


def test_protected_branches_are_a_setting(setting):
    settings = {"git_flow.protected_branches": ["trunk", "release/*"]}
    rules = [setting.rule(f"git push -f origin {name}", settings=settings) for name in ("trunk", "release/1", "main")]
    assert rules == ["protected-branch", "protected-branch", "allow"]
