"""Through the real client. Each command destroys only files that the test made, in its scratch home."""

import json
import os

from tests.safety.undo.scene import furnish, picture
from tests.support.api import Answer, call, say
from tests.support.harness import failures
from tests.support.sandbox import BIN, require, wait_for
from unity_safety.undo.checkpoints import scan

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
    assert "Type /undo" in api.requests[-1].tool_results[-1][0]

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
    for number in range(scan.MAX_SCANNED):
        project.write(f"many/{number // 50}/{number}", "")
    project.commit()
    project.write("make.pl", "open F, '>many/7/made.txt'; print F 'by a program';\n")
    project.write("wipe.pl", "unlink 'many/7/made.txt';\n")
    api.script(Answer([call("Bash", command=line).blocks[0] for line in ("perl make.pl", "ls", "perl wipe.pl")]))
    client.ask(project, "Make it", "--allowedTools", "Bash")
    assert "perl wipe.pl" in project.unity("undo", "--yes").stdout
    assert project.read("many/7/made.txt") == "by a program"


def test_a_large_project_is_listed_in_the_background_when_a_program_ends(project, client, api):
    for number in range(scan.MAX_SCANNED):
        project.write(f"many/{number}", "")
    project.commit()
    project.write("make.pl", "sleep 1; open F, '>made.txt'; print F 'by a program';\n")
    project.write("wipe.pl", "unlink 'made.txt';\n")
    state = project.sandbox.home / ".local/state"

    def once_listed(_):
        wait_for(lambda: any(b"made.txt" in path.read_bytes() for path in state.glob("**/watches/*.json")), 30)
        return call("Bash", command="perl wipe.pl")

    api.script(call("Bash", command="perl make.pl"), once_listed)
    client.ask(project, "Make it", "--allowedTools", "Bash")
    assert not os.path.exists(project / "made.txt")
    project.unity("undo", "--yes")
    assert project.read("made.txt") == "by a program"
