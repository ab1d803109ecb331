"""What a session is told at its start, on a prompt and with a command."""

import json
import os

import pytest

from tests.support.harness import PlayedSession
from tests.support.sandbox import BIN, Folder

LAW = "exact words into each task"


@pytest.fixture
def session(project):
    return PlayedSession(project)


def test_a_fresh_project_costs_about_200_tokens(project, session):
    project.unity("memory", "sync")
    context = session.start() + session.prompt()
    for fact in (
        "System: ",
        "shell bash",
        "branch main, clean",
        "Git Flow: off",
        "Ledger: empty",
        "Persona: ",
        "YOLO: off",
    ):
        assert fact in context
    assert LAW not in context
    assert len(context.encode()) / 4 < 200


def test_the_start_gives_the_projects_state_and_saves_it(project, session):
    project.write("docs/TODO.md", "- [~] Add a retry\n- [ ] Log the failure\n")
    project.write("docs/FINALIZED.md", "- [x] Older\n- [x] Upload files\n")
    project.write(".claude/user.json", {"role": "Backend developer"})
    project.unity("config", "set", "laws.git-flow", "enforce")
    earlier = PlayedSession(project, "earlier")
    earlier.prompt("Why does it fail?")
    earlier.stop("The socket times out.")
    context = session.start()
    for fact in ("uncommitted changes: 1", "main is protected", "1 in progress, 1 pending", "In progress: Add a retry"):
        assert fact in context
    for fact in ("Last finalized: Upload files", "Memory drift", "Backend", "Why does it fail?", "socket times out"):
        assert fact in context
    saved = project.read_json(".claude/.session-env.json")
    assert (saved["git"]["branch"], saved["active_tasks"], saved["persona"]) == ("main", ["Add a retry"], "unity")


def test_a_resumed_session_is_not_told_again_what_its_history_holds(session):
    session.start()
    session.stop("My own last words")
    context = session.start("resume")
    assert "branch main" in context and "Persona" not in context and "last words" not in context


@pytest.mark.parametrize("law", ["verbatim", "ip-boundary"])
def test_laws_changed_by_hand_are_given_and_then_withdrawn(project, session, law):
    project.write(".claude/project-config.json", {"laws": {law: "off"}})
    context = session.start()
    assert "stale" in context and "- read-before-edit (enforced):" in context and f"- {law}" not in context
    assert session.prompt() == ""
    project.write(".claude/project-config.json", {})
    assert "in force again" in session.prompt()


@pytest.mark.parametrize(("config", "problem"), [('{"laws": ', "not valid JSON"), ({"laws.verbatim": "no"}, "one of")])
def test_a_broken_config_is_named_with_the_laws_in_force(project, session, config, problem):
    project.write(".claude/project-config.json", config)
    context = session.start()
    assert problem in context and LAW in context


def test_a_prompt_hears_of_each_change_once(project, session):
    session.start()
    assert session.prompt() == ""
    project.write("docs/TODO.md", "- [~] Add a retry\n")
    assert "In progress: Add a retry" in session.prompt()
    assert session.prompt() == ""
    project.git("switch", "-qc", "feature/x")
    project.write("docs/TODO.md", "- [x] Add a retry\n- [ ] Log it\n")
    project.write(".claude/.persona-state", "OFF\r\n")
    update = session.prompt()
    for fact in ("Branch: feature/x", "In progress: nothing", "Next task: Log it", "Persona: off"):
        assert fact in update
    assert session.prompt() == ""


def test_the_banner_comes_when_the_band_changes(session):
    session.start()
    heard = [session.turn(counts) for counts in [(9000, 100, 900, 1), (10, 0, 90, 1), (30, 0, 70, 1), (6, 1, 3, 1)]]
    assert heard[0] == heard[3] == ""
    assert "Cache: cold, 9% hits in the last turn, 9% in this session" in heard[1]
    assert "Cache: warm, 90% hits in the last turn, 10% in this session" in heard[2]
    assert "Cache: partial, 30%" in session.prompt()


def test_commands_get_their_reminders_and_the_yolo_state(project, session):
    reminder = project.read_json(".claude/unity/reminders.json")["workflow"]
    session.start()
    assert session.command("workflow") == f"YOLO: off\n\n{reminder}"
    assert "act, verify" in session.command("yolo")
    assert session.command("workflow") == f"YOLO is on for this session.\n\n{reminder}"
    assert "Persona: " in session.command("kittycat")
    assert session.prompt() == ""
    project.write("docs/TODO.md", "- [ ] Add a retry\n")
    assert "Next task: Add a retry\nYOLO is on. `unity tasks next` gives the next task." in session.prompt()
    assert "YOLO: off" in PlayedSession(project, "other").start()
    assert "YOLO: off" in session.prompt("stop")


def test_a_worktree_entered_later_has_its_own_ledger_and_branch(project, session, sandbox):
    session.start()
    project.git("worktree", "add", "-q", "-b", "side", ".claude/worktrees/side")
    worktree = Folder(sandbox, project / ".claude/worktrees/side")
    worktree.write("docs/TODO.md", "- [~] Only here\n")
    update = session.send("prompt", "UserPromptSubmit", prompt="go", cwd=str(worktree))
    assert "Branch: side" in update and "Only here" in update and LAW not in update


def test_the_model_gets_unity_and_nothing_else(project, sandbox):
    links = sandbox.folder("it's a $tool \xe9/bin")
    for name in ("unity", "unity-hook"):
        (links / name).symlink_to(BIN / name)
    env_file = sandbox.folder("env 'of' `this` \xe9").write("hook.sh", "export KEPT=yes")
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(project)})
    for _ in range(2):
        sandbox.run(links / "unity-hook", "session-start", stdin=event, env={"CLAUDE_ENV_FILE": str(env_file)})
    script = '. "$1"; echo "$KEPT"; echo "$PATH"; unity --version'
    kept, path, version = sandbox.run("sh", "-c", script, "sh", env_file).stdout.splitlines()
    added, _, rest = path.partition(":")
    assert (kept, rest, os.listdir(added)) == ("yes", sandbox.env["PATH"], ["unity"])
    assert version.startswith("unity ")
    (links / "unity").unlink()
    (links / "unity").symlink_to("/bin/echo")
    assert sandbox.run(f"{added}/unity", "upgraded").stdout == "upgraded\n"
