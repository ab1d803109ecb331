"""Installing only some parts, prompts that follow the settings, and opting out of a team's install."""

import json

import pytest

from tests.support import workflow
from tests.support.api import call, say
from tests.support.harness import PlayedSession, failures

WORDS_OF_OTHER_PARTS = ("girlfriend", "/workflow", "unity tasks", "/dispatch", "read-before-edit", "yolo-wake")


def in_claude(project):
    return {path.relative_to(project / ".claude").as_posix(): path for path in (project / ".claude").rglob("*.*")}


@pytest.mark.parametrize("flags", [[], ["--shared"]])
def test_safety_alone_is_small_and_whole(repository, client, api, flags):
    client.ask(repository, "hello")
    outside = repository.read(".git/config"), (repository / ".git/info/attributes").exists()
    assert "/workflow" not in repository.unity("install", "--parts", "safety", *flags).stdout
    assert (repository.read(".git/config"), (repository / ".git/info/attributes").exists()) == outside
    assert not list(repository.sandbox.home.glob(".claude/projects/*/memory/*"))
    texts = {name: path.read_text() for name, path in in_claude(repository).items() if path.is_file()}
    assert [(name, word) for name in texts for word in WORDS_OF_OTHER_PARTS if word in texts[name]] == []
    assert "DISABLE_TELEMETRY" not in texts["settings.local.json"]
    assert repository.unity("config", "get", "privacy").stdout.strip() == "false"
    repository.commit("Start")
    repository.git("reset", "-q", "--soft", "HEAD^")
    repository.git("commit", "-q", "--amend", "--no-edit")

    repository.write("draft.txt", "mine")
    api.script(call("Bash", command="rm draft.txt"), call("Bash", command="sudo true"))
    client.ask(repository, "hello", "--allowedTools=Bash")
    before, after = (len(json.dumps(request.body)) / 4 for request in api.requests[:2])
    print(f"{after - before:.0f} tokens")
    assert after - before <= 150
    assert [failed for _, failed in api.requests[-1].tool_results] == [False, True]
    client.ask(repository, "/undo")
    assert repository.read("draft.txt") == "mine" and not failures(repository)
    assert not [name for name in in_claude(repository) if name.startswith((".session", ".last"))]
    repository.unity("doctor")


def test_the_choice_is_kept_shared_and_changed_without_loss(shared_project, sandbox, client):
    team = shared_project
    team.unity("memory", "sync")
    team.unity("tasks", "add", "Keep me")
    team.unity("persona", "new", "pirate", "You are a pirate.")
    team.unity("config", "set", "laws.git-flow", "remind")
    team.write(".claude/agents/coder.md", "Mine now.\n")
    team.unity("install", "--parts", "Dispatch")
    team.unity("update")
    assert sorted(path.stem for path in (team / ".claude/commands").iterdir()) == ["dispatch", "law", "setup", "undo"]
    assert "Keep me" in team.read("docs/TODO.md") and team.read(".claude/agents/coder.md") == "Mine now.\n"
    assert (team / ".claude/personas/pirate.md").exists() and "pirate" not in PlayedSession(team).start()
    assert "statusLine" not in team.read(".claude/settings.local.json") and "unity-ledger" not in team.read(
        ".git/config"
    )
    assert not list(sandbox.home.glob(".claude/projects/*/memory/*.md"))
    team.unity("doctor")
    for command in (["tasks", "list"], ["note", "x"], ["usage"], ["config", "set", "laws.verbatim", "off"]):
        assert "unity install --parts safety,workflow,dispatch" in team.unity(*command, expect=1).stderr
    assert "--parts safety,personas,dispatch" in team.unity("persona", "list", expect=1).stderr

    team.commit()
    mate = sandbox.folder("mate")
    mate.git("clone", "-q", team, ".")
    assert mate.unity_json("install")["parts"] == ["safety", "dispatch"] and not mate.git("status", "--porcelain")
    mate.unity("install", "--parts", "all")
    assert "Keep me" in mate.unity("tasks", "list").stdout and "pirate" in mate.unity("persona", "list").stdout
    assert "no part named 'ledger'" in mate.unity("install", "--parts", "ledger", expect=2).stderr


def test_prompts_follow_the_settings_and_a_compaction_repeats_nothing(project, client, api):
    for name in ("read-before-edit", "verbatim"):
        project.unity("config", "set", f"laws.{name}", "off")
    project.write(".claude/laws/ours.yml", "rule: Keep to our way.\n")
    workflow.ledger(project, todo="- [~] Build the form\n")
    project.write("untracked-file.txt", "")
    api.script(call("Bash", command="ls"), say("A reply to remember"))
    session = client.ask(project, "/workflow")["session_id"]
    client.ask(project, "/compact", resume=session)
    client.ask(project, "go on", resume=session)
    first, last = api.requests[0].text, api.requests[-1].text
    pages = "".join(
        path.read_text() for name, path in in_claude(project).items() if name.startswith(("ag", "WO", "com"))
    )
    for words in ("exact words", "the whole file", "file whole", "change, whole", "read again"):
        assert words not in first + last + pages
    once = (
        "No Claude co-author trailer",
        "Keep to our way",
        "untracked-file.txt",
        "A reply to remember",
    )
    assert {words: last.count(words) for words in once} == dict.fromkeys(once, 1)
    # Before that stands what the run of `/compact` was told as it resumed.
    assert last.partition("# STABLE PREFIX")[2].count("Build the form") == 1


def test_in_a_subfolder_the_pages_that_prompts_name_are_read_unasked(project, client, api):
    project.write("src/a.py", "")
    project.write(".claude/.env", "KEY=1")
    names = ("WORKFLOW.md", "CONSTRAINTS.md", "templates/ARCHITECTURE.md", ".env")
    api.script(*(call("Read", file_path=str(project / ".claude" / name)) for name in names))
    client.ask(project / "src", "go")
    assert f"Unity's files: {project}/.claude" in api.requests[0].text
    assert [failed for _, failed in api.requests[-1].tool_results] == [False, False, False, True]


def test_a_teammate_opts_out_and_git_stays_clean(shared_project):
    team = shared_project
    team.write(".claude/.env", "KEY=1")
    PlayedSession(team).start()
    team.unity("uninstall", "--local")
    assert not team.git("status", "--porcelain") and team.read(".claude/.env")
    assert not (team / ".claude/settings.local.json").exists() and "unity-ledger" not in team.read(".git/config")
    team.unity("install")
    assert not team.git("status", "--porcelain") and "unity-hook" in team.read(".claude/settings.local.json")
    assert team.unity("uninstall").stdout.startswith("Your team shares Unity here")


def test_a_private_install_leaves_a_committed_ignore_rule(project):
    project.unity("uninstall", "--local")
    assert not project.git("status", "--porcelain") and not (project / ".claude/commands").exists()


def test_no_command_is_recommended_that_was_not_installed(repository):
    repository.write(".agents/commands/theirs.md", "")
    (repository / ".claude").mkdir()
    (repository / ".claude/commands").symlink_to("../.agents/commands")
    assert "/workflow" not in repository.unity("install").stdout.splitlines()[-1]


def test_a_part_that_turns_privacy_on_says_so(repository):
    assert "Privacy is on" not in repository.unity("install", "--parts", "safety").stdout
    assert "Privacy is on" in repository.unity("install", "--parts", "safety,workflow").stdout
    assert "Privacy is on" not in repository.unity("install", "--parts", "all").stdout
