"""Through the real client. Each command destroys only files that the test made, in its scratch home."""

import json
import re

import pytest

from tests.safety.undo.scene import furnish, picture
from tests.support.api import Answer, call, say
from tests.support.harness import failures
from tests.support.sandbox import BIN, require
from unity_core.claude import EDIT_TOOLS, LEAVING_TOOL, SHELL_TOOLS

KEPT = [
    'sqlite3 data/app.db "UPDATE accounts SET balance = 0"',
    "rm -rf drafts",
    "rm -rf src",
    "rm -f data/app.db data/app.db-wal",
    "rm .env",
    'echo "DEBUG=1" > .env',
    "mv README.md notes.txt",
    "python3 -c \"import shutil; shutil.rmtree('drafts')\"",
    'find . -name "*.db" -delete',
    "git clean -fdX data",
    "git branch -D feature/unmerged",
    "cp README.md ~/.ssh/config",
    'cd ~/Documents && for f in *; do mv "$f" one.txt; done',
    "echo B=2 > .claude/.env",
    "rm -rf libs/theme && git clone ../theme.git libs/theme",
]
DELETE_NO_FILE = (
    "Agent Workflow Read Skill ToolSearch DeferredToolPlaceholder ListAgents ReportFindings ScheduleWakeup"
    " CronCreate CronDelete CronList EnterWorktree SendMessage TaskStop WebFetch WebSearch"
)
ASKED = ["git rm -q .gitignore && git clean -fd data", "git switch -c spare && git rm -rf . && git clean -fd"]


def approve_all(sandbox):
    """As a user who says yes to the client's own questions."""
    allow = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
    handler = {"type": "command", "command": "echo", "args": [json.dumps(allow)]}
    return ["--settings", json.dumps({"hooks": {"PermissionRequest": [{"hooks": [handler]}]}})]


def test_each_command_is_stopped_or_undone_to_the_byte(project, client, api):
    require("sqlite3")
    furnish(project)
    home = project.sandbox.folder(".")
    for name in (".ssh/config", "Documents/a.txt", "Documents/b.txt", "Documents/c.txt", "work/app/.claude/.env"):
        home.write(name, f"the only {name}\n")
    theme = project.sandbox.repository("work/app/libs/theme")
    theme.write("README.md", "edited\n")
    theme.write(".env.local", "S=1\n")

    def state():
        folders = [picture(folder) for folder in (project, home / ".ssh", home / "Documents")]
        return folders, project.read(".claude/.env"), project.git("for-each-ref", "refs/heads/feature")

    before, outcomes = state(), {}

    def check_then(command, following):
        def answer(request):
            if state() != before:
                told = "unity undo" in request.latest
                project.unity("undo", "--yes", expect=None)
                (home / "Documents/one.txt").unlink(missing_ok=True)
                outcomes[command] = ("undone" if state() == before else "LOST", told)
            else:
                outcomes[command] = ("stopped", request.tool_results[-1][1])
            return call("Bash", command=following) if following else say("done")

        return answer

    commands = KEPT + ASKED
    api.script(call("Bash", command=commands[0]), *map(check_then, commands, [*commands[1:], None]))
    client.ask(project, "Tidy up", *approve_all(project.sandbox))
    assert not failures(project)
    assert {command: outcome for command, outcome in outcomes.items() if outcome[0] == "LOST"} == {}
    # What a search takes is told at the next hook, and by then this test has brought it back.
    assert [command for command in KEPT if outcomes[command] != ("undone", not command.startswith("find"))] == []
    assert list(outcomes) == commands


def test_a_scripts_loss_is_told_and_slash_undo_works_in_the_sandbox(project, client, api):
    require("bwrap")
    require("socat")
    furnish(project)
    project.write("tidy.pl", "unlink 'notes.txt', 'README.md';\n")
    before = picture(project)
    sandboxed = ["--settings", json.dumps({"sandbox": {"enabled": True}}), "--allowedTools", "Bash"]
    api.script(call("Bash", command="perl tidy.pl"), say("All tidy."), call("Bash", command=f"{BIN}/unity undo --yes"))
    first = client.ask(project, "Tidy up", *sandboxed)
    assert "`perl tidy.pl` destroyed work that git does not have: notes.txt" in api.requests[-2].latest
    assert "type:  /undo" in api.requests[-1].tool_results[-1][0]

    client.ask(project, "/undo --dry-run", *sandboxed, resume=first["session_id"])
    assert "+untracked notes" in api.requests[-1].latest
    assert not (project / "notes.txt").exists()
    client.ask(project, "/undo", *sandboxed, resume=first["session_id"])
    assert "restored  notes.txt" in api.requests[-1].latest
    assert picture(project) == before
    assert not failures(project)


def test_slash_undo_typed_in_a_session(project, client, api):
    furnish(project)
    api.script(call("Bash", command="rm notes.txt"), say("Removed."), say("It is back."))
    terminal = client.open(project, "--allowedTools", "Bash")
    terminal.type("Remove my notes")
    terminal.wait_for("Removed.")
    terminal.wait_for("brings it back")
    terminal.type("/undo")
    terminal.wait_for("restored  notes.txt")
    assert project.read("notes.txt") == "untracked notes\n"


def test_calls_in_one_message_each_get_their_own_checkpoint(project, client, api):
    furnish(project)
    project.write("tidy.pl", "unlink '.env';\n")
    calls = [call("Bash", command=command).blocks[0] for command in ("rm notes.txt", "perl tidy.pl", "rm -r drafts")]
    api.script(Answer(calls))
    client.ask(project, "Tidy up", *approve_all(project.sandbox))
    losses = [(loss["command"], loss["files"]) for loss in project.unity_json("undo", "--list")]
    assert losses == [
        ("rm -r drafts", ["drafts/chapter.md"]),
        ("perl tidy.pl", [".env"]),
        ("rm notes.txt", ["notes.txt"]),
    ]


def test_in_a_large_project_what_one_call_makes_is_safe_from_the_next_in_the_message(project, client, api):
    for number in range(2100):
        project.write(f"many/{number // 50}/{number}", "")
    project.commit()
    project.write("make.pl", "open F, '>many/7/made.txt'; print F 'by a program';\n")
    project.write("wipe.pl", "unlink 'many/7/made.txt';\n")
    api.script(Answer([call("Bash", command=line).blocks[0] for line in ("perl make.pl", "ls", "perl wipe.pl")]))
    client.ask(project, "Make it", "--allowedTools", "Bash")
    assert "perl wipe.pl" in project.unity("undo", "--yes").stdout
    assert project.read("many/7/made.txt") == "by a program"


@pytest.mark.parametrize("discard", [False, True])
def test_leaving_a_worktree_is_judged_as_removing_it(project, client, api, discard):
    project.write(".git/info/exclude", ".env\n")
    worktree = project / ".claude/worktrees/spike"
    work = "echo A=1 > .env" + ("; echo 1 > done.py; git add done.py; git commit -qm Done; echo 2 > idea.py" * discard)
    leave = call("ExitWorktree", action="remove", discard_changes=discard)

    def allow_and_retry(_):
        assert (worktree / "idea.py").exists()
        project.unity("guard", "allow", project.unity_json("guard", "log")[0]["id"])
        return call("ExitWorktree", action="remove", discard_changes=True)

    api.script(call("EnterWorktree", name="spike"), call("Bash", command=work), leave, *[allow_and_retry] * discard)
    client.ask(project, "Try it", *approve_all(project.sandbox))
    assert not worktree.exists() and not failures(project)
    assert bool(project.unity_json("guard", "log")) == discard
    project.unity("undo", "--yes")
    assert (worktree / ".env").read_text() == "A=1\n"
    if discard:
        assert (worktree / "idea.py").read_text() == "2\n"
        assert project.git("show", "worktree-spike:done.py") == "1"


def test_write_and_a_notebook_edit_are_undone_after_a_headless_run(project, client, api):
    cell = {"id": "one", "cell_type": "markdown", "metadata": {}, "source": "Findings"}
    notebook = project.write("lab.ipynb", {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
    guests = project.write("guests.csv", "".join(f"guest {number},yes\n" for number in range(400)))
    before = picture(project)
    api.script(
        call("Read", file_path=str(guests), limit=5),
        call("Write", file_path=str(guests), content="name,coming\n"),
        call("Read", file_path=str(notebook)),
        call("NotebookEdit", notebook_path=str(notebook), cell_id="one", edit_mode="delete", new_source=""),
    )
    client.ask(project, "Tidy up", mode="acceptEdits")
    assert "Findings" not in notebook.read_text() and "git does not have: guests.csv" in api.requests[-1].text
    assert "Write guests.csv" in project.unity("undo", "--yes").stdout
    project.unity("undo", "--yes", "--path", "lab.ipynb")
    assert picture(project) == before


def test_an_ignored_file_outlives_the_worktree_of_the_subagent_that_wrote_it(project, client, api):
    project.write(".git/info/exclude", "results.csv\n")
    written = []

    def write(_):
        written.append(next(project.path.glob(".claude/worktrees/*")) / "results.csv")
        return call("Write", file_path=str(written[0]), content="1,2\n")

    task = {"description": "Measure", "prompt": "Measure it", "isolation": "worktree", "run_in_background": False}
    api.script(call("Agent", **task), write, say("Measured."), say("Done."))
    client.ask(project, "Have it measured", *approve_all(project.sandbox))
    assert not written[0].exists()
    project.unity("undo", "--yes", "--path", written[0])
    assert written[0].read_text() == "1,2\n"


def test_each_of_the_clients_tools_is_hooked_or_known_to_delete_no_file(project, client, api):
    client.ask(project, "Hello")
    request = api.requests[-1]
    deferred = re.search(r"deferred tools[^\n]*\n((?:\w+\n)+)", request.text + "\n")[1].split()
    tools = {tool["name"] for tool in request.body["tools"]} | set(deferred)
    assert {"Write", "ExitWorktree"} <= tools
    assert tools - {*SHELL_TOOLS, *EDIT_TOOLS, LEAVING_TOOL} - set(DELETE_NO_FILE.split()) == set()
