"""`unity client`, and what `doctor` says of other agents."""

import json
import random

import pytest

from tests.support.other_clients import Codex
from tests.support.sandbox import BIN
from unity_core.clients import OTHERS
from unity_installer.clients import adding, codex_trust, commented_json, entries

OWN = {"hooks": [{"type": "command", "command": "echo 'a // b /* c */'"}]}
SETTINGS = [
    "",
    "{}",
    "// Nothing yet",
    '{"hooks": {}}\n',
    '{"hooks":{"BeforeTool":[]},"theme":"dark"}',
    '\ufeff{\r\n\t"theme": "dark" // Mine, all mine\r\n}\r\n',
    '{\n  /* "hooks": { */\n  "hooks": {\n    "BeforeTool": [\n      ' + json.dumps(OWN) + " // Own\n    ]\n  }\n}\n",
]


@pytest.fixture
def home(sandbox, monkeypatch):
    monkeypatch.setenv("HOME", str(sandbox.home))
    return sandbox.folder("")


def other_agents(project):
    [check] = [each for each in project.unity_json("doctor", expect=None)["checks"] if each["name"] == "other agents"]
    return [(finding["failing"], finding["problem"]) for finding in check["findings"]]


@pytest.mark.parametrize("text", SETTINGS)
def test_the_file_comes_back_as_it_was(home, text):
    home.write(".gemini/settings.json", text)
    assert adding.add(OTHERS["gemini"]) and not adding.add(OTHERS["gemini"])
    added = home.read(".gemini/settings.json")
    assert set(commented_json.parse(added, "")["hooks"]) == set(OTHERS["gemini"].events)
    remaining = iter(added)
    assert all(character in remaining for character in text)
    assert adding.remove(OTHERS["gemini"]) and home.read(".gemini/settings.json") == text


@pytest.mark.parametrize("name", OTHERS)
def test_a_file_and_folders_that_were_made_go_again(home, name):
    assert "are now in" in home.unity("client", "add", name.upper()).stdout
    assert [row["name"] for row in home.unity_json("client", "list") if row["added"]] == [name]
    assert "are out of" in home.unity("client", "remove", name).stdout
    assert sorted(path.name for path in home.path.iterdir()) == [".gitconfig", ".local"]
    assert "were not in" in home.unity("client", "remove", name).stdout


def test_what_the_user_changed_since_stays(home):
    path = home.write(".qwen/settings.json", '{\n  "theme": "dark" // Mine\n}\n')
    adding.add(OTHERS["qwen"])
    path.write_text(commented_json.append(path.read_text(), ("hooks", "Stop"), OWN).replace("dark", "light"))
    adding.remove(OTHERS["qwen"])
    assert commented_json.parse(path.read_text(), "") == {"theme": "light", "hooks": {"Stop": [OWN]}}
    assert '"light", // Mine\n' in path.read_text()


def test_any_layout_keeps_its_values_and_comments():
    chance, client = random.Random(29), OTHERS["qwen"]
    for _ in range(150):
        settings = {"a": [1, {"hooks": "}"}], "hooks": {"Stop": [OWN] * chance.randrange(3), "Own": []}, "z": None}
        settings = {key: settings[key] for key in chance.sample(list(settings), chance.randrange(4))}
        gaps = ["", " ", "\n", "\r\n", " // ] note,\n", "/* note, } */"]
        text = "".join(line + chance.choice(gaps) for line in json.dumps(settings, indent=0).split("\n"))
        added = entries.added(client, text)
        assert entries.added(client, added) == added
        removed = entries.removed(client, added, text)
        assert commented_json.parse(removed, "") == settings and removed.count("note,") == text.count("note,")


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}', "{}".encode("utf-16")])
def test_a_file_that_cannot_be_read_is_left_alone(home, text):
    before = (path := home.write(".qwen/settings.json", text)).read_bytes()
    assert str(path) in home.unity("client", "add", "qwen", expect=1).stderr and path.read_bytes() == before


def test_doctor_fails_until_codex_trusts_the_hooks(project, monkeypatch):
    agent = Codex(project.sandbox)
    assert other_agents(project) == [(False, "Codex is installed, but Unity does not serve it.")]
    agent.home.write(".codex/config.toml", settings := "[features]\nplugins = false\napps = false\n")
    assert "Left to do: Codex skips" in project.unity("client", "add", "codex").stdout
    assert [failing for failing, _ in other_agents(project)] == [True]
    assert agent.home.read(".codex/config.toml") == settings

    for name, value in project.sandbox.env.items():
        monkeypatch.setenv(name, value)
    for hook in codex_trust._list_hooks(str(project))["hooks"]:  # As the user's review writes it.
        settings += f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
    agent.home.write(".codex/config.toml", settings)
    project.unity("client", "add", "codex")
    assert other_agents(project) == []
    agent.trusts_hooks = False
    assert "Unity's guard blocked" in agent.run(project, agent.shell("sudo true")).results[0]


def test_doctor_sees_hooks_that_are_gone_or_switched_off(project, home):
    project.unity("client", "add", "gemini")
    assert [failing for failing, _ in other_agents(project)] == [False]
    home.write(".gemini/trustedFolders.json", {str(project): "TRUST_PARENT"})
    assert other_agents(project) == []
    project.write(".gemini/settings.json", '{"hooksConfig": {"enabled": false}} // For now')
    assert "switches off" in other_agents(project)[0][1]
    home.write(".gemini/settings.json", "{}")
    assert "are missing" in other_agents(project)[0][1]


def test_the_hooks_leave_alone_a_folder_where_this_user_did_not_install(shared_project, sandbox):
    def answer(folder):
        event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "sudo true"}}
        return sandbox.run(BIN / "unity-hook", "client", "codex", cwd=folder, stdin=json.dumps(event)).stdout

    assert '"deny"' in answer(shared_project) and answer(sandbox.repository("plain")) == ""
    shared_project.git("add", "--force", ".claude/.unity-state/install.json")
    shared_project.commit()
    sandbox.run("git", "clone", "-q", shared_project, "clone")
    assert answer(sandbox.home / "clone") == ""


@pytest.mark.parametrize(
    ("command", "is_stopped"),
    [
        ("unity client remove codex", True),
        ("echo {} > .codex/hooks.json", True),
        ("echo {} > ~/.copilot/hooks/unity.json", True),
        ("sed -i s/a/b/ ~/.codex/config.toml", True),
        ("rm -r .gemini", True),
        ("echo x > ~/.config/opencode/plugins/unity.js", True),
        ("unity client add codex; unity client list; cat ~/.qwen/settings.json", False),
        ("rm -r .github; echo x > .gemini/notes.md", False),
    ],
)
def test_the_guard_protects_their_settings(project, home, command, is_stopped):
    for name in (".gemini/settings.json", ".github/workflows/ci.yml", ".codex/hooks.json"):
        project.write(name, "{}")
    for name in (".codex/config.toml", ".copilot/hooks/unity.json", ".config/opencode/plugins/unity.js"):
        home.write(name, "")
    project.commit()
    assert project.unity_json("guard", "check", command, expect=None)["rule"] == ("guard-off" if is_stopped else None)


def test_a_file_tool_needs_consent_to_change_their_hooks(project, judged):
    path = str(project.write(".qwen/settings.json", '{"theme": "dark"}'))
    project.unity("config", "set", "laws.read-before-edit", "off")
    assert not judged(tool="Edit", file_path=path, old_string="dark", new_string="light").decision
    assert judged(tool="Write", file_path=path, content='{"disableAllHooks": true}').decision == "ask"
