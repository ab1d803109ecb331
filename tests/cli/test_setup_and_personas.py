import pytest

from tests.support.api import call
from tests.support.sandbox import BIN
from tests.support.workflow import fire, slash


def opening(project):
    return fire(project, "session-start", "SessionStart", source="startup").context


def test_setup_saves_the_answers_and_keeps_what_is_left_out(project):
    project.write(".claude/user.json", '\ufeff{"editor": "vi"}\r\n')
    project.unity("setup", "--name", 'Zoë "Z"', "--git-flow", "--law", "No-Tests=Remind", "--persona", "KittyCat")
    shown = project.unity_json("setup", "--role", "maintainer")
    assert project.read_json(".claude/user.json") == {"editor": "vi", "name": 'Zoë "Z"', "role": "maintainer"}
    assert project.read_json(".claude/project-config.json") == {"laws": {"git-flow": "enforce", "no-tests": "remind"}}
    assert shown["persona"] == "kittycat"
    assert (project / ".claude/.setup-complete").exists()
    assert "git-flow (enforced)" in project.read(".claude/rules/unity.md")
    assert 'Zoë "Z"; maintainer' in opening(project)


@pytest.mark.parametrize(
    ("wrong", "code"),
    [
        (["--law", "nope=off"], 1),
        (["--law", "verbatim=x"], 1),
        (["--law", "x"], 2),
        (["--persona", "x"], 1),
        (["--show"], 2),
    ],
)
def test_one_wrong_answer_saves_none(project, wrong, code):
    project.unity("setup", "--name", "A", "--git-flow", *wrong, expect=code)
    assert not any((project / ".claude" / name).exists() for name in ("user.json", "project-config.json"))


def test_the_model_may_look_at_the_setup_but_must_ask_to_save(project, client, api):
    api.script(call("Bash", command="unity setup --show"), call("Bash", command="unity setup --name A"))
    client.ask(project, "/setup")
    assert [failed for _, failed in api.requests[-1].tool_results] == [False, True]
    assert not (project / ".claude/.setup-complete").exists()


@pytest.mark.parametrize(
    ("command", "args", "current"),
    [
        ("girlfriend", "", "girlfriend"),
        ("housewife", "off with the dust", "housewife"),
        ("unity", "", "unity"),
        ("unity", "what is next?", "unity"),
        ("unity", " OFF ", "off"),
        ("unity", "../rules/unity", "kittycat"),
    ],
)
def test_the_commands_choose_the_persona(project, command, args, current):
    project.write(".claude/.persona-state", "\ufeffKittyCat\r\n")
    slash(project, command, args)
    assert project.unity_json("persona", "list")["current"] == current
    assert ("Persona:" in opening(project)) == (current != "off")


def test_a_persona_whose_file_is_gone_gives_way_to_unity(project):
    project.write(".claude/.persona-state", "pirate\n")
    assert "direct, warm and a little wry" in opening(project)


@pytest.mark.parametrize(
    ("name", "voice"), [("../x", "Hi"), ("unity", "Hi"), ("off", "Hi"), ("x", " "), ("x", "a" * 1001)]
)
def test_a_new_persona_replaces_nothing_and_stays_small(project, name, voice):
    before = project.unity_json("persona", "list")
    project.unity("persona", "new", name, voice, expect=1)
    assert project.unity_json("persona", "list") == before


def test_a_made_persona_survives_an_update_a_restart_and_compaction(project, client, api):
    voice = "You are a ship's cook: $(gruff), but kind."
    api.script(call("Bash", command=f"unity persona new cook - <<'EOF_VOICE'\n{voice}\nEOF_VOICE"))
    client.ask(project, "/template a cook")
    project.unity("update")
    session = client.ask(project, "hello")["session_id"]
    assert voice in api.requests[-1].text
    client.ask(project, "/compact", resume=session)
    client.ask(project, "again", resume=session)
    assert voice in api.requests[-1].text
    client.ask(project, "/kittycat", resume=session)
    assert api.requests[-1].latest.count("in her kittycat form") == 1


def test_the_launcher_syncs_memory_and_opens_the_workflow(project, sandbox, client, api):
    (sandbox.bin / "unity").symlink_to(BIN / "unity")
    client.trust(project)
    sandbox.run(project / ".claude/start.sh", "--persona", "housewife", "-p", "--permission-mode", "manual")
    assert all(words in api.requests[0].text for words in ("Run Unity's workflow", "housewife form", "verify-first"))


def test_the_launcher_says_what_is_missing(project, sandbox):
    assert "unity is not installed" in sandbox.run(project / ".claude/start.sh", expect=1).stderr
    assert "not on PATH" in project.unity("start", expect=1).stderr
