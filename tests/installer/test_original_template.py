"""Coming from the original Node template. The files here have its names, and text of their own."""

import re
from pathlib import Path

import pytest

from tests.support.api import call
from tests.support.upstream import picture
from unity_core.claude.folders import project_key
from unity_installer.original import choices, layout
from unity_installer.target import Target

GIT_FLOW = {
    "enabled": True,
    "confirmed_at": "2026-03-02T09:00:00",
    "main_branch": "main",
    "develop_branch": "develop",
    "custom_protected_branches": ["staging"],
}
FRAMEWORK = [
    *("CLAUDE.md", "CONSTRAINTS.md", "WORKFLOW.md", "README.md", "ImHanddicapped.txt", "start.sh", "statusline.sh"),
    *(f"hooks/{name}.{kind}" for name in layout.HOOKS for kind in ("cjs", "sh")),
    *(f"skills/{name}/SKILL.md" for name in ("workflow", "yolo", "unity-update", "wild")),
    *("commands/sober.md", "agents/scanner.md", "agents/workflow.md", "memory-templates/feedback_git_flow.md"),
]
OWN = {
    "skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ship\n---\nShip it.\n",
    "hooks/lint.sh": "true\n",
    ".env": "KEY=1\n",
    ".session-usage.jsonl": '{"ts": "2026-04-01T08:00:00.000Z", "session_id": "old", "message_id": "msg_1", '
    '"model": "claude-opus-4-6", "input_tokens": 10, "output_tokens": 200, "active_minor": "Add a dark theme"}\n',
}


def handler(script):
    return {"type": "command", "command": f'bash "$CLAUDE_PROJECT_DIR/.claude/hooks/{script}"'}


@pytest.fixture
def old(repository):
    for name in FRAMEWORK:
        repository.write(f".claude/{name}", f"echo EARLIER_KIT {name}\n")
    repository.write(".claude/bin/atree", b"\x7fELF\x00\xff").chmod(0o755)
    for name, text in OWN.items():
        repository.write(f".claude/{name}", text)
    wiring = {
        "model": "opus",
        "statusLine": {"type": "command", "command": 'bash "$CLAUDE_PROJECT_DIR/.claude/statusline.sh"'},
        "hooks": {
            "SessionStart": [{"hooks": [handler("session-start-env-dump.sh")]}],
            "Stop": [{"hooks": [handler("usage-track.sh"), handler("lint.sh")]}],
        },
    }
    repository.write(".claude/settings.json", wiring)
    repository.write(".claude/settings.local.json", {"permissions": {"allow": ["Bash(npm test)"]}})
    repository.write(".claude/project-config.json", {"git_flow": GIT_FLOW})
    repository.write(".claude/user.json", {"user": {"name": "Sam"}, "persona": {"default_activation": "/kittycat"}})
    repository.write(".claude/.yolo-mode", "since=yesterday\n")
    return repository


def track(project):
    project.write(".gitignore", ".claude/.env\n.claude/user.json\n.claude/.session-usage.jsonl\n.claude/.yolo-mode\n")
    project.commit()


def assert_unity_is_in_charge(project, client, api):
    project.unity("doctor")
    api.script(call("Bash", command="sudo true"))
    client.ask(project, "/workflow")
    assert "EARLIER_KIT" not in api.requests[0].text and "User: Sam" in api.requests[0].text
    assert "git-flow (enforced)" in api.requests[0].text and "Unity" in api.requests[-1].tool_results[0][0]


def test_an_install_migrates_once_and_a_rollback_restores_it_all(old, client, api):
    old.write(".gitignore", "# Unity AI Lab .claude/ workflow\n.claude/\n")
    before = picture(old)
    assert "EARLIER_KIT" not in old.unity("install", "--dry-run").stdout and picture(old) == before
    output = old.unity("install").stdout
    assert "warning" not in output and not list(old.path.rglob("*.mine"))
    backup = Path(re.search(r"kept in (.*);", output)[1])
    for name in (*FRAMEWORK, "bin/atree"):
        assert f"retired  .claude/{name}\n" in output
        assert (backup / name).read_bytes() == before[f".claude/{name}"][0]
    assert {name: old.read(f".claude/{name}") for name in OWN} == OWN
    settings = old.read_json(".claude/settings.json")
    assert (settings["model"], settings["hooks"]) == ("opus", {"Stop": [{"hooks": [handler("lint.sh")]}]})
    assert "unity-hook" in old.read_json(".claude/settings.local.json")["statusLine"]["command"]
    assert old.unity_json("setup", "--show")["persona"] == "kittycat"
    assert "Add a dark theme" in old.unity("usage", "--by", "task").stdout

    old.unity("rollback")
    assert {path: file for path, file in picture(old).items() if path in before} == before
    assert all(".unity-state" in path or path == ".claude/.gitignore" for path in picture(old).keys() - before.keys())
    old.unity("install")
    assert_unity_is_in_charge(old, client, api)
    for name in ("CLAUDE.md", "hooks/usage-track.sh", "hooks/stop-session-writeup.sh"):
        old.write(f".claude/{name}", "Fetched back.\n")
    assert not old.unity_json("update")["changed"] and backup.exists()


def test_tracked_files_wait_for_consent(old, client, api):
    track(old)
    assert "--migrate --shared" in old.unity("install", "--shared", expect=1).stderr
    for command in ("install", "update"):
        output = old.unity(command).stdout
        assert "The original template is still in charge" in output and "is not a setting" not in output
    assert old.git("status", "--porcelain") == "M .gitignore"
    old.commit()

    old.unity("install", "--migrate")
    assert "D  .claude/CONSTRAINTS.md" in old.git("status", "--porcelain")
    assert "EARLIER_KIT" not in old.read(".claude/CONSTRAINTS.md")
    old.unity("rollback")
    assert old.git("status", "--porcelain") == ""
    old.unity("install", "--migrate")
    old.commit()
    left = {"hooks/lint.sh", "project-config.json", "settings.json", "settings.local.json", "skills/deploy/SKILL.md"}
    assert set(old.git("ls-files", ".claude").split()) == {f".claude/{name}" for name in left}
    old.unity("config", "set", "privacy", "false")  # With both settings files tracked, it has no place.
    assert_unity_is_in_charge(old, client, api)


def test_its_notes_leave_the_memory_and_the_users_stay(old, sandbox):
    memory = sandbox.folder(f".claude/projects/{project_key(str(old))}/memory")
    old.write(".claude/memory-templates/feedback_yolo_mode.md", "As shipped.\n")
    old.write(".claude/memory-templates/feedback_tabs.md", "Tabs.\n")
    notes = {
        "git_flow": old.read(".claude/memory-templates/feedback_git_flow.md"),
        "yolo_mode": "Mine.",
        "tabs": "Tabs.\n",
    }
    for topic, text in notes.items():
        memory.write(f"feedback_{topic}.md", text)
    memory.write("MEMORY.md", "".join(f"- [{topic}](feedback_{topic}.md)\n" for topic in notes))
    old.unity("install")
    assert sorted(path.name for path in memory.path.glob("feedback*")) == ["feedback_tabs.md", "feedback_yolo_mode.md"]
    assert "git_flow" not in memory.read("MEMORY.md") and "root-cause.md" in memory.read("MEMORY.md")
    old.unity("rollback")
    assert len(list(memory.path.glob("feedback*"))) == 3 and "git_flow" in memory.read("MEMORY.md")


def test_a_project_that_has_both_is_mended_by_an_update(project):
    machine = project.read_json(state := ".claude/.unity-state/install.json")
    project.write(state, machine | {"displaced": {"WORKFLOW.md": ".claude/WORKFLOW.md.mine"}})
    unitys = picture(project).keys()
    for name in ("WORKFLOW.md.mine", "ImHanddicapped.txt", "hooks/usage-track.cjs", "skills/yolo/SKILL.md"):
        project.write(f".claude/{name}", "EARLIER_KIT\n")
    assert project.unity_json("update")["warnings"] == []
    assert picture(project).keys() - unitys == {".claude/.unity-state/migrated", ".claude/.unity-state/memory.lock"}


def test_a_version_from_before_the_hooks_is_retired_too(repository, upstream):
    agents = ("planner", "timestamp", "orchestrator", "handicapped-template", "unity", "unity-kittycat-feral")
    for name in ("CLAUDE.md", "ImHanddicapped.txt", "commands/wild.md", *(f"agents/{name}.md" for name in agents)):
        repository.write(f".claude/{name}", "EARLIER_KIT\n")
    repository.unity("install")
    assert not [path for path, file in picture(repository).items() if b"EARLIER_KIT" in file[0]]


def test_in_a_newer_version_an_agent_with_a_common_name_is_the_users(old, upstream):
    old.write(".claude/agents/planner.md", "Ours.\n")
    old.unity("install")
    assert old.read(".claude/agents/planner.md") == "Ours.\n"


def test_a_persona_that_the_user_built_is_carried_over(old, client, api):
    built = "---\r\nname: Cook\r\n---\r\nAssistant = Cook\r\n" + "Gruff and kind.\r\n" * 200
    old.write(".claude/agents/Cook.md", built)
    old.write(".claude/agents/linter.md", "Find faults.\n")
    old.write(".claude/user.json", {"persona": {"default_activation": "/cook"}})
    old.unity("install")
    assert "linter" not in old.unity("persona", "list").stdout and old.read(".claude/agents/Cook.md") == built
    client.ask(old, "hello")
    assert "Persona: You are cook. Read .claude/agents/Cook.md" in api.requests[0].text


@pytest.mark.parametrize("sharing", ["--shared", "--no-shared"])
def test_where_all_of_it_is_tracked_the_personal_files_leave_the_index(old, client, sharing):
    (old / ".claude/.env").unlink()
    (old / ".claude/settings.local.json").unlink()
    old.commit()
    assert "Rename" not in old.unity("install", "--dry-run").stdout
    output = old.unity("install", "--migrate", sharing).stdout
    assert "no longer tracks them: .claude/.session-usage.jsonl, .claude/user.json" in output
    old.unity("doctor")
    assert old.read(".claude/.session-usage.jsonl") == OWN[".session-usage.jsonl"]
    old.unity("rollback")
    assert old.git("status", "--porcelain") == ""


def test_a_team_can_move_over_and_share_in_one_run(old, sandbox):
    track(old)
    old.unity("install", "--migrate", "--shared")
    old.commit()
    mate = sandbox.folder("mate")
    mate.git("clone", "-q", old, ".")
    mate.unity("install")
    assert mate.git("status", "--porcelain") == ""
    assert "- git-flow: " in mate.read(".claude/rules/unity.md")


def test_the_git_flow_choice_alone_is_carried_over(repository):
    repository.write(".claude/project-config.json", {"git_flow": GIT_FLOW})
    repository.write(".claude/CLAUDE.md", "Ours.\n")
    assert repository.unity_json("install")["warnings"] == []
    assert repository.unity("config", "get", "laws.git-flow").stdout.strip() == "enforce"
    assert repository.unity("guard", "check", "git push -f origin staging", expect=None).stdout.startswith("ask")
    assert repository.read(".claude/CLAUDE.md") == "Ours.\n"


@pytest.mark.parametrize(
    "names",
    [
        ["hooks/pre-compact-snapshot.sh", "hooks/post-compact-restore.sh", "skills/workflow/SKILL.md"],
        ["commands/unity-install.md", "commands/unity-update.md", "scripts/unity-update.sh"],
    ],
)
def test_a_kit_with_a_few_names_in_common_is_not_the_original(repository, upstream, names):
    own = dict.fromkeys(["CLAUDE.md", *names], "Ours.\n")
    for name, text in own.items():
        repository.write(f".claude/{name}", text)
    repository.unity("install", "--migrate")
    assert {name: repository.read(f".claude/{name}") for name in own} == own


USUAL = ["main", "master", "develop"]


@pytest.mark.parametrize(
    ("name", "saved", "carried"),
    [
        ("project-config.json", {"git_flow": {"enabled": False}}, {"laws": {"git-flow": "off"}}),
        ("project-config.json", {"git_flow": {"enabled": None, "confirmed_at": None}, "x": 1}, {"x": 1}),
        (
            "project-config.json",
            {
                "git_flow": {"enabled": True, "main_branch": "trunk", "develop_branch": None},
                "laws": {"git_flow": "remind"},
            },
            {"laws": {"git_flow": "remind"}, "git_flow": {"protected_branches": [*USUAL, "trunk"]}},
        ),
        (
            "project-config.json",
            b'\xef\xbb\xbf{\r\n"git_flow": {"custom_protected_branches": "qa", "protected_branches": ["live"]}}',
            {"git_flow": {"protected_branches": ["live", "qa"]}},
        ),
        (
            "user.json",
            {"user": {"handle": "sam", "pronouns": "they"}, "needs": {"doc_cadence": "Terse", "pair_mode": None}},
            {"name": "sam", "about": "pronouns: they; doc cadence: Terse"},
        ),
        (
            "user.json",
            {"user": {"name": "Sam"}, "needs": {"focus": ["API", "docs"]}},
            {"name": "Sam", "about": "focus: API, docs"},
        ),
    ],
)
def test_choices_as_people_saved_them(repository, name, saved, carried):
    repository.write(f".claude/{name}", saved)
    (change,) = choices.plan_carry_over(Target(repository.path)).changes
    repository.write(change.path, change.after.data)
    assert repository.read_json(change.path) == (saved | carried if name == "user.json" else carried)
    assert choices.plan_carry_over(Target(repository.path)).changes == []


@pytest.mark.parametrize(
    ("state", "activation", "carried"),
    [("Feral\r\n", "/unity", b"kittycat\n"), (None, "/workflow", b"off\n"), ("housewife", "/kittycat", None)],
)
def test_the_persona_in_use_beats_the_one_chosen_at_setup(repository, state, activation, carried):
    repository.write(".claude/user.json", {"persona": {"default_activation": activation}})
    if state:
        repository.write(".claude/.persona-state", state)
    changes = choices.plan_carry_over(Target(repository.path)).changes
    assert [change.after.data for change in changes] == ([carried] if carried else [])
