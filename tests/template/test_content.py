"""What users get in .claude/, as the real client sees it."""

import json
import re

import pytest
from ruamel.yaml import YAML

from tests.support.api import call, say
from tests.support.sandbox import CHECKOUT
from tests.support.workflow import ledger
from unity_cli.main import unity
from unity_workflow.ledger import FILE_NAMES

TOKEN_BUDGET = 950
PERSONAS = ["unity", "girlfriend", "housewife", "kittycat"]
COMMANDS = ["setup", "workflow", "yolo", "sober", "review-work", "dispatch", "template", "undo", "law", *PERSONAS]
AGENTS = ["scanner", "architect", "planner", "coder", "documenter", "reviewer"]


def pages(project):
    return {path: path.read_text() for path in (project / ".claude").rglob("*.md")}


def size(request):
    return len(json.dumps(request.body, ensure_ascii=False).encode())


@pytest.mark.parametrize("flags", [[], ["--shared"]])
def test_an_install_adds_little_to_the_first_request(repository, client, api, flags):
    """At its largest: every LAW on, the longest persona, and a ledger."""
    ledger(repository, "- [ ] Ship the login page\n", "- [~] Build the form\n", finalized="- [x] Choose a layout\n")
    repository.commit("Plan")
    client.ask(repository, "hello")
    repository.unity("install", *flags)
    repository.unity("setup", "--role", "maintainer", "--git-flow", "--law=no-tests=enforce", "--persona=housewife")
    repository.commit("Install")
    client.ask(repository, "hello")
    before, after = api.requests
    assert ("Enforced LAWs: no-tests, read-before-edit" if flags else "read-before-edit (enforced)") in after.text
    assert "verify-first" in after.text
    added = (size(after) - size(before)) / 4
    print(f"{added:.0f} tokens")
    assert added <= TOKEN_BUDGET


def test_every_command_loads(project, client, api):
    assert {path.stem for path in (project / ".claude/commands").iterdir()} == set(COMMANDS)
    project.unity("config", "set", "yolo.pause_seconds", "0")
    for name in COMMANDS:
        client.ask(project, f"/{name} it's $(words)")
        last_words = project.read(f".claude/commands/{name}.md").split("---\n")[2].split("$")[0].strip()[:60]
        assert last_words in api.requests[-1].text
        assert "it's $(words)" in api.requests[-1].text.rpartition(last_words)[2]


def test_every_agent_loads_with_the_laws_and_without_the_persona(project, client, api):
    assert {path.stem for path in (project / ".claude/agents").iterdir()} == set(AGENTS)
    launches = [call("Agent", subagent_type=name, description=name, prompt="Go").blocks[0] for name in AGENTS]
    api.script(say("Sending them."))
    api.queue[0].blocks += launches
    client.ask(project, "Use them all")
    for name in AGENTS:
        opening = project.read(f".claude/agents/{name}.md").split("---\n")[2].splitlines()[0]
        request = next(request for request in api.requests if opening in request.text)
        assert ("Edit" in [tool["name"] for tool in request.body["tools"]]) == (name in ("coder", "documenter"))
        assert "read-before-edit" in request.text
        assert "Persona:" not in request.text


def test_the_clients_own_validator_passes(project, client, sandbox):
    assert "passed" in sandbox.run("claude", "plugin", "validate", "--strict", ".claude", cwd=project).stdout


def test_every_file_that_is_mentioned_exists(project):
    made_later = {*FILE_NAMES.values(), "ARCHITECTURE.md", "SKILL_TREE.md"}
    assert {path.name for path in (project / ".claude/templates").iterdir()} == made_later
    for page, text in pages(project).items():
        for name in re.findall(r"\.claude/([\w./-]*\w)", text):
            assert (project / ".claude" / name).exists(), f"{page} names .claude/{name}"
        for name in re.findall(r"(?<![\w/.-])(?:docs/)?([A-Z_]+\.md|start\.\w+)", text):
            assert name in made_later or (project / ".claude" / name).exists(), f"{page} names {name}"


def test_every_unity_command_and_option_that_is_mentioned_exists(project):
    for page, text in pages(project).items():
        for line in re.findall(r"(?:`|^)unity ([a-z][^`\n]*)", text, re.MULTILINE):
            words = line.split()
            command = unity.get_command(None, words[0])
            assert command, f"{page}: unity {line}"
            for name in words[1].split("|") if hasattr(command, "commands") and words[1:] else ():
                assert name in command.list_commands(None), f"{page}: unity {line}"
            if hasattr(command, "commands") and words[1:]:
                command = command.get_command(None, words[1]) or command
            options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
            assert {word for word in words if word.startswith("--")} <= options | {"--help"}, f"{page}: unity {line}"


def test_the_laws_have_their_defaults_and_are_written_in_full(project):
    modes = project.unity_json("setup", "--show")["laws"]
    assert {name for name, mode in modes.items() if mode == "remind"} >= {
        "verbatim",
        "docs-before-push",
        "task-numbers",
    }
    assert {name for name, mode in modes.items() if mode == "off"} >= {"no-tests", "git-flow"}
    assert len(modes) == len(YAML().load(CHECKOUT / "template/laws.yml"))
    manual = (CHECKOUT / "docs/laws.md").read_text()
    for name, mode in modes.items():
        section = project.read(".claude/CONSTRAINTS.md").split(f"\n## {name}\n")[1].split("\n## ")[0]
        assert all(f"**{part}:**" in section for part in ("Forbidden", "Required", "Why", "Enforced by", "To recover"))
        assert re.search(rf"^\| `{name}`.*\| {mode} \|", manual, re.MULTILINE)


def test_the_index_follows_a_choice_at_once(project, client, api):
    session = client.ask(project, "hello")["session_id"]
    project.unity("config", "set", "laws.no-tests", "enforce")
    project.unity("config", "set", "laws.verbatim", "off")
    client.ask(project, "/compact", resume=session)
    client.ask(project, "again", resume=session)
    assert api.requests[-1].text.count("- no-tests (enforced):") == 1
    assert "- verbatim:" not in api.requests[-1].text


def test_in_a_worktree_the_workflow_runs_on_that_worktrees_ledger(project, sandbox, client, api):
    worktree = sandbox.folder("work/tree")
    project.git("worktree", "add", "-q", worktree, "-b", "feature/x")
    client.trust(project)
    add = "unity scan && unity tasks add - <<'EOF'\nMake it cost $5, don't ask\nEOF"
    api.script(call("Bash", command=add), call("Agent", subagent_type="reviewer", description="Review", prompt="Go"))
    client.ask(worktree, "/workflow Make it cost $5, don't ask")
    assert f"{project}/.claude/CONSTRAINTS.md" in api.requests[0].text
    assert f"{worktree}: 2 files" in api.requests[1].latest
    assert "Reminder" not in api.requests[1].latest
    assert any("You review work" in request.text for request in api.requests)
    assert "- [ ] Make it cost $5, don't ask\n" in worktree.read("docs/TODO.md")
    assert not (project / "docs").exists()
