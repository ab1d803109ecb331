import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from unity_core.config.edits import Edit
from unity_core.project import Project
from unity_workflow.config import WorkflowConfig, load_config

CONFIG, LOCAL, LAWS = (f".claude/{name}.json" for name in ("project-config", "project-config.local", "unity/laws"))


def loaded(project):
    return load_config(Project(str(project)))


def verdict(project, command):
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    return (
        json.loads(project.hook("guard", event).stdout or "{}").get("hookSpecificOutput", {}).get("permissionDecision")
    )


def told_at_start(project):
    return json.loads(project.hook("session-start", {"hook_event_name": "SessionStart"}).stdout).get(
        "systemMessage", ""
    )


def respelled(key, rng):
    joint = rng.choice(["-", "_", "", " "])
    parts = [part.replace("-", "_").split("_") for part in key.split(".")]
    return [joint.join(rng.choice([str.lower, str.upper, str.title])(word) for word in words) for words in parts]


@pytest.mark.parametrize("seed", range(5))
def test_any_spelling_means_the_same_in_a_file_and_in_a_command(seed):
    rng = random.Random(seed)
    for key, option in WorkflowConfig.OPTIONS.items():
        parts, data = respelled(key, rng), option.default
        split = rng.randrange(len(parts))
        for name in reversed([*parts[:split], ".".join(parts[split:])]):
            data = {name: data}
        config = WorkflowConfig.of(data)
        assert (config.source(key), config.problems, config.find(".".join(parts))) == ("project", [], key)


def test_two_spellings_of_one_key_lose_nothing():
    config = WorkflowConfig.of(
        {"guard": {"protected-paths": ["a"], "protected_paths": ["b"], "enabled": True, "Enabled": 0}}
    )
    assert config.get("guard.protected_paths") == ["a", "b"]
    for order in ([True, False], [False, True]):
        config = WorkflowConfig.of({"guard": dict(zip(["enabled", "ENABLED"], order, strict=True))})
        assert config.get("guard.enabled") and "twice" in config.problems[0]


@pytest.mark.parametrize(
    ("typed", "weakens"),
    [
        ("set git-flow.protected-branches trunk", True),
        ("set gitFlow.protectedBranches main master develop trunk", False),
        ("add git_flow.protected_branches trunk", False),
        ("set guard.protected_paths on", True),
        ("unset guard.protected-paths", True),
        ('set guard.protected_paths ["data","more"]', False),
        ("add guard.allowed_commands x", True),
        ("set guard.enabled ON", False),
        ("set Guard.Enabled no", True),
        ("set guard.rules.git_discard off", True),
        ("set laws.read_before_edit remind", True),
        ("set laws.no-tests enforce", False),
        ("unset laws.git-flow", True),
        ("set verify.command true", True),
        ("set yolo.max-continuations 5", False),
        ("set yolo.max-continuations 500", True),
        ("set nonsense 1", False),
    ],
)
@pytest.mark.parametrize("local", [False, True])
def test_whether_a_change_weakens(project, typed, weakens, local):
    project.write(CONFIG, {"guard": {"protected_paths": ["data"]}, "laws": {"git-flow": "enforce"}})
    action, key, *words = typed.split()
    # There is no personal value to drop, and a personal list of protected paths adds to the project's.
    weakens = weakens and not (local and (not words or key == "guard.protected_paths"))
    assert Edit(action, key, words, local=local).weakens(loaded(project)) == weakens


def test_a_change_that_a_personal_value_hides_still_weakens_the_team(project):
    project.write(LOCAL, {"guard.enabled": True})
    assert Edit("set", "guard.enabled", ["false"]).weakens(loaded(project))


@pytest.mark.parametrize(
    "damaged",
    [
        b'{"guard": {"protected_paths": ["data"],}}',
        b'// mine\n{"guard": {}}',
        b"<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n",
        b'{"guard": {"protected_paths": [1]}}',
        b"[]",
        b"",
        b"\0\0\0\0",
        b'{"a": "\xe9"}',
    ],
)
def test_damaged_settings_loosen_nothing_and_the_user_is_told(project, damaged):
    project.write("data/rows.csv", "1\n")
    project.unity("config", "add", "guard.protected_paths", "data")
    project.write(CONFIG, damaged)
    assert [verdict(project, "rm -r data") for _ in range(2)] == ["deny", "deny"]
    assert "project-config.json" in told_at_start(project) and "last good" in told_at_start(project)
    project.unity("config", "set", "yolo.pause_seconds", "5", expect=1)
    assert (project / CONFIG).read_bytes() == damaged
    project.write(CONFIG, "{}")
    assert (loaded(project).get("guard.protected_paths"), loaded(project).problems) == ([], [])


@pytest.mark.parametrize("damage", [lambda text: text.replace("]}", ",]}"), lambda text: "", lambda text: "{}", None])
@pytest.mark.parametrize("seen_before", [True, False])
def test_a_damaged_list_of_laws_switches_none_off(project, damage, seen_before):
    names = [law["name"] for law in project.read_json(LAWS)["laws"]]
    if seen_before:
        assert loaded(project).problems == []
    else:
        (project / ".claude/.unity-state/last-good/unity/laws.json").unlink(missing_ok=True)
    if damage:
        project.write(LAWS, damage(project.read(LAWS)))
    else:
        (project / LAWS).unlink()
    assert [law.name for law in loaded(project).law_book.laws] == names
    assert "laws.json" in told_at_start(project)


def test_an_unknown_key_is_named_and_kept(project):
    project.write(CONFIG, {"$schema": "x", "guard": {"protcted_paths": ["data"]}, "laws": {"gitflo": "off"}})
    told = told_at_start(project)
    assert "guard.protcted_paths" in told and "Did you mean guard.protected_paths?" in told and "laws.gitflo" in told
    assert "$schema" not in told
    project.unity("config", "set", "yolo.pause-seconds", "5")
    assert project.read_json(CONFIG)["guard"] == {"protcted_paths": ["data"]}
    for key in ("guard.protcted-paths", "laws.gitflo"):
        project.unity("config", "unset", key)
    assert project.read_json(CONFIG) == {"$schema": "x", "yolo": {"pause_seconds": 5}}


def test_damage_in_an_open_session_is_told_at_the_next_prompt_and_once(project):
    told_at_start(project)
    project.write(CONFIG, "{,}")
    replies = [project.hook("prompt", {"hook_event_name": "UserPromptSubmit", "prompt": "x"}).stdout for _ in range(2)]
    assert "not valid JSON" in json.loads(replies[0])["systemMessage"] and replies[1] == ""


def test_adding_at_once_loses_no_member(project):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: project.unity("config", "add", "guard.protected_paths", name), "abcd"))
    assert sorted(project.unity_json("config", "get", "guard.protected_paths")) == list("abcd")


def test_a_personal_value_leaves_git_clean(repository):
    repository.unity("install", "--shared")
    repository.unity("config", "set", "yolo.pause_seconds", "10")
    repository.commit()
    repository.unity("config", "set", "--local", "yolo.pause_seconds", "5")
    repository.unity("config", "set", "--local", "laws.git-flow", "enforce")
    assert repository.git("status", "--porcelain") == ""
    listed = repository.unity("config", "list").stdout
    assert "yolo.pause_seconds = 5  (local; default: 60)" in listed and "privacy = true  (default)" in listed
    assert verdict(repository, "git commit --allow-empty -m x") == "deny"
    assert "a value of your own" in repository.unity("config", "set", "yolo.pause_seconds", "20").stdout
    assert "= 20" in repository.unity("config", "unset", "--local", "yolo.pause_seconds").stdout
    assert "no personal value" in repository.unity("config", "set", "--local", "privacy", "off", expect=1).stderr


def test_a_group_that_is_written_twice_loses_nothing(project):
    twice = '{"guard": {"protected_paths": ["data"]}, "guard": {"enabled": true, "protected_paths": ["uploads"]}}'
    project.write(".claude/project-config.json", twice)
    project.unity("config", "set", "yolo.max_hours", "2")
    assert project.unity_json("config", "list")["guard.protected_paths"] == ["data", "uploads"]


def test_a_personal_list_never_hides_what_the_team_protects(project):
    project.unity("config", "add", "--local", "guard.protected_paths", "mine")
    project.unity("config", "add", "guard.protected_paths", "later")
    assert project.unity_json("config", "get", "guard.protected_paths") == ["later", "mine"]
