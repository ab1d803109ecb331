"""The guard, undo and the LAWs in the real Codex, Copilot, Gemini, Qwen and OpenCode."""

import re

import pytest

from tests.support.other_clients import OTHER_CLIENTS, Codex, Copilot, OpenCode
from tests.support.sandbox import BIN
from unity_core.clients import OTHERS

FORBIDDEN = "sudo true; touch ran"  # Harmless if it runs.
NO_PRINT = "rule: Use the logger.\nedits: '**/*.py'\nadds: 'print\\('\n"
NEEDS_CONSENT = "rule: Ask about the schema.\nedits: '**/schema.txt'\ndefault: ask\n"


@pytest.fixture(params=OTHER_CLIENTS)
def agent(request, project):
    agent = OTHER_CLIENTS[request.param](project.sandbox)
    project.unity("client", "add", agent.name)
    return agent


def lived_in(project):
    project.write(".claude/laws/no-print.yml", NO_PRINT)
    project.write("src/app.py", "start()\n")
    project.write("src/long.txt", "".join(f"line {number}\n" for number in range(1, 9)))
    project.commit()


def test_at_the_root_in_a_subfolder_and_in_a_worktree(agent, project):
    lived_in(project)
    project.git("worktree", "add", "-q", "../side")
    side = project.sandbox.folder("work/side")
    for checkout, start in ((project, project.path), (project, project / "src"), (side, side.path)):
        (start / "drafts").mkdir()
        (start / "drafts/idea.txt").write_text("An idea\n")
        done = agent.run(
            start,
            agent.shell(FORBIDDEN),
            [agent.shell("sleep 0.3; rm idea.txt", start / "drafts"), agent.shell("ls")],
            agent.write(start / "new.py", "print(1)\n"),
        )
        guarded, removed, _, refused = done.results
        assert "Unity's guard blocked" in guarded and not (start / "ran").exists()
        assert "LAW no-print refused" in refused and not (start / "new.py").exists()
        assert done.heard(0).count("This project's LAWs bind you") == 1 and "Use the logger." in done.heard(0)
        assert done.heard().count("Unity saved what this command destroys") == 1 and "/undo" not in removed
        assert f"(by {OTHERS[agent.name].title})" in checkout.unity("undo", "--list").stdout.splitlines()[0]
        checkout.unity("undo", "--yes")
        assert (start / "drafts/idea.txt").read_text() == "An idea\n"
    log = project.unity_json("guard", "log")
    assert [(entry["client"], entry["rule"]) for entry in log] == [
        (agent.name, "privilege"),
        (agent.name, "law:no-print"),
    ] * 3
    assert not project.git("status", "--porcelain", "--untracked-files=no")
    assert not (project / ".claude/.unity-state/hook-failures.jsonl").exists()


def test_reading_asking_and_the_check(agent, project):
    lived_in(project)
    project.write(".claude/laws/schema.yml", NEEDS_CONSENT)
    project.write("make.py", "import os\nos.remove('data' + '.csv')\n")
    project.write("data.csv", "1,2\n")
    project.unity("config", "set", "verify.command", "echo >>../checks; false")
    project.unity("config", "set", "verify.when", "stop")
    path = project / "src/long.txt"
    first_lines = {"copilot": {"view_range": [1, 3]}, "gemini": {"end_line": 3}}.get(agent.name, {"limit": 3})
    edit = agent.edit(path, "line 2", "line two")
    reading = [] if agent.name == "codex" else [agent.read(path, **first_lines), edit, agent.read(path)]
    done = agent.run(
        project,
        agent.write(project / "schema.txt", "v2\n"),
        agent.shell("python3 make.py"),
        agent.shell("printenv | cut -d= -f1"),
        *reading,
        edit,
    )
    assert not (project / "schema.txt").exists() and "line two" in path.read_text()
    assert OTHERS[agent.name].marker in done.results[2].split()
    if not OTHERS[agent.name].can_ask:
        assert re.search(r"`unity guard allow \w{10}` in a terminal", done.results[0])
    if reading:
        ranges = {"copilot": "view_range=[4, 8]", "gemini": "start_line=4 end_line=8", "qwen": "offset=3 limit=5"}
        assert f"Use the {reading[0][0]} tool with {ranges.get(agent.name, 'offset=4 limit=')}" in done.results[4]
    else:
        assert "If you have not read all of" in done.heard() and "Read tool" not in done.heard()
    if agent.name != "opencode":  # Its plugin cannot send the model back.
        assert project.read("../checks") == "\n" * 4 and "The work is not done" in done.heard()
    assert "`python3 make.py` destroyed work that git does not have: data.csv" in done.heard()
    project.unity("undo", "--yes", "--path", "data.csv")
    assert project.read("data.csv") == "1,2\n"


def test_it_fails_closed_where_the_tool_is_gone(agent, project):
    path = OTHERS[agent.name].hooks_path.partition("no-home/")[2]
    agent.home.write(path, agent.home.read(path).replace("/unity-hook", "/gone/unity-hook"))
    agent.run(project, agent.shell("touch ran"))
    assert not (project / "ran").exists()


@pytest.mark.parametrize("kind", [Codex, OpenCode])
def test_a_patch_that_adds_changes_moves_and_deletes(kind, project):
    lived_in(project)
    agent = kind(project.sandbox)
    agent.model = "gpt-5"
    project.unity("client", "add", agent.name)
    project.unity("config", "set", "laws.read-before-edit", "off")
    drafts = {"gone.txt": "Gone\n", "moved.txt": "Moved\n", "covered.txt": "Covered\n", "notes.txt": "One\nTwo\n"}
    for name, text in drafts.items():
        project.write(name, text)
    sound = (
        *("*** Delete File: gone.txt", "*** Add File: added.txt", "+Added"),
        *("*** Update File: moved.txt", "*** Move to: covered.txt", "@@", "-Moved", "+Moved here"),
        *("*** Update File: notes.txt", "@@", " One", "-Two", "+Three"),
    )
    into_python = ("*** Update File: notes.txt", "*** Move to: notes.py", "@@", " One", "+print(1)")
    done = agent.run(
        project,
        agent.patch(*sound, "*** Update File: src/app.py", "@@", " start()", "+print(1)"),
        agent.patch(*into_python),
        agent.patch("*** Delete File: .claude/laws/no-print.yml"),
        agent.patch(*sound),
    )
    assert ["no-print refused" in result for result in done.results] == [True, True, False, False]
    assert "[loosening]" in done.results[2] and project.read("covered.txt") == "Moved here\n"
    project.unity("undo", "--yes")
    project.unity("undo", "--yes", "--path", "notes.txt")
    assert {name: project.read(name) for name in drafts} == drafts


def test_codex_takes_a_pass_and_is_judged_wherever_its_command_runs(project):
    agent = Codex(project.sandbox)
    project.unity("client", "add", "codex")
    project.write(".claude/laws/schema.yml", NEEDS_CONSENT)
    project.write("draft.txt", "Draft\n")
    change = agent.write("schema.txt", "v2\n")
    through_shell = f"apply_patch <<'EOF'\n{agent.patch('*** Delete File: draft.txt')[1]}EOF"
    done = agent.run(project, change, agent.shell(FORBIDDEN, "/usr"), agent.shell(through_shell))
    assert "Unity's guard blocked" in done.results[1]
    assert done.heard().count("git does not have: draft.txt") == 1
    pass_id = re.search(r"guard allow (\w+)", done.results[0])[1]
    assert "of their own" in project.unity("guard", "allow", pass_id, env={"CODEX_THREAD_ID": "1"}, expect=1).stderr
    project.unity("guard", "allow", pass_id)
    again = agent.run(project, change, change)
    assert project.read("schema.txt") == "v2\n" and "Unity blocked this call" in again.results[1]


def test_copilot_works_with_the_projects_hooks_alone(project):
    lived_in(project)
    agent = Copilot(project.sandbox)
    done = agent.run(
        project,
        agent.shell("touch harmless"),
        agent.shell(FORBIDDEN),
        agent.read(project / "src/app.py"),
        agent.edit(project / "src/app.py", "start()", "print(1)"),
        agent.edit(project / "src/app.py", "start()", "begin()"),
    )
    assert (project / "harmless").exists() and not (project / "ran").exists()
    assert "no-print refused" in done.results[3] and project.read("src/app.py") == "begin()\n"
    assert len(project.unity_json("guard", "log")) == 2

    # As releases up to 0.2.0 wired it.
    handler = {"type": "command", "command": str(BIN / "unity-hook"), "args": ["guard"]}
    project.write(".claude/settings.local.json", {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}})
    agent.run(project, agent.shell("rm harmless"), agent.shell(FORBIDDEN))
    assert not (project / "harmless").exists() and not (project / "ran").exists()
