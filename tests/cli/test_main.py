import json
from importlib.metadata import version

import pytest

from tests.support.sandbox import BIN
from unity_cli.main import COMMANDS, unity


def test_version(repository):
    assert repository.unity("--version").stdout == f"unity {version('unity-workflow')}\n"


def test_help_lists_every_command_by_job_and_hides_the_plumbing(repository):
    text = repository.unity("--help").stdout
    listed = {line.split()[0] for line in text.partition("Stay safe:\n")[2].splitlines() if line.startswith("  ")}
    assert listed == {name for name in COMMANDS if not unity.get_command(None, name).hidden}
    assert {"install", "guard", "tasks", "usage", "dispatch", "board"} <= listed and "slash" not in listed


def test_an_unexpected_error_gives_a_few_lines_and_a_log(project, sandbox):
    project.write(".env", "API_KEY=opensesame\n")
    broken = "import unity_core.config as c, unity_cli.main as m; c.Config.require = lambda *a: {}[a[1]]; m.main()"
    said = sandbox.run(BIN / "python", "-c", broken, "config", "get", "opensesame", cwd=project, expect=1).stderr
    log = sandbox.home / ".local/state/unity-workflow/crash.log"
    assert str(log) in said and "KeyError" in said and "Traceback" not in said and len(said.splitlines()) == 3
    assert "Traceback" in log.read_text() and "opensesame" not in said + log.read_text()


@pytest.mark.parametrize(
    "arguments", [["nope"], ["install", "./a", "b"], ["config", "set"], ["uninstall", "--global", "."]]
)
def test_a_wrong_call_exits_2(repository, arguments):
    assert "Usage:" in repository.unity(*arguments, expect=2).stderr


def test_bash_completes_commands_and_settings(project, sandbox):
    script = """eval "$(unity completion bash)"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _unity_completion unity; echo "${COMPREPLY[@]}"
    """
    options = {"cwd": project, "env": {"PATH": f"{BIN}:{sandbox.env['PATH']}"}}
    assert sandbox.run("bash", "-c", script, "-", "unity", "up", **options).stdout == "update upgrade\n"
    assert sandbox.run("bash", "-c", script, "-", "unity", "config", "get", "pri", **options).stdout == "privacy\n"


def test_config_reads_and_changes_a_file_as_people_type_it(project):
    typed = {"Laws": {"Verbatim": "OFF"}, "yolo.pause_seconds": "5", "ours": {"kept": True}}
    project.write(".claude/project-config.json", "\ufeff" + json.dumps(typed, indent=2).replace("\n", "\r\n"))
    assert project.unity("config", "get", "laws.verbatim").stdout == "off\n"
    project.unity("config", "set", "yolo.pause_seconds", "7")
    project.unity("config", "unset", "laws.verbatim")
    project.unity("config", "set", "git_flow.protected_branches", '["main"]')
    project.unity("config", "add", "git_flow.protected_branches", "release", "main")
    assert project.read_json(".claude/project-config.json") == {
        "ours": {"kept": True},
        "yolo": {"pause_seconds": 7},
        "git_flow": {"protected_branches": ["main", "release"]},
    }
    assert project.unity_json("config", "list")["laws.verbatim"] == "remind"


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("privcy", "false", "Did you mean privacy?"),
        ("laws.verbatim", "strict", "one of enforce, ask, remind, off"),
        ("yolo.pause_seconds", "soon", "a whole number"),
    ],
)
def test_config_refuses_what_it_cannot_use(project, key, value, cause):
    assert cause in project.unity("config", "set", key, value, expect=1).stderr
    assert not (project / ".claude/project-config.json").exists()


def test_config_needs_an_install(repository):
    assert "unity install" in repository.unity("config", "set", "privacy", "false", expect=1).stderr
