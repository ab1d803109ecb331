"""The guard as a process: its replies, its log and its commands. What is run here would be harmless anywhere."""

import json
import stat
import sys

import pytest

from tests.support.sandbox import BIN, require
from unity_core.project import Project
from unity_core.session import Session
from unity_safety.action import RUN, Action, Actor
from unity_safety.guard.messages import paste_line
from unity_workflow import yolo

LOG = ".claude/.unity-state/guard-log.jsonl"


def verdict(project, command, tool="Bash", **fields):
    event = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": {"command": command}, **fields}
    reply = json.loads(project.hook("guard", event).stdout or "{}").get("hookSpecificOutput", {})
    return reply.get("permissionDecision"), reply.get("permissionDecisionReason")


def test_a_harmless_command_gets_no_reply_and_no_log(project):
    assert verdict(project, "rm -rf build && npm test") == (None, None)
    assert not (project / LOG).exists()


def test_a_denial_gives_the_rule_the_target_and_the_line_to_paste(project):
    project.write("my src/a.py", "")
    decision, reason = verdict(project, "rm -rf ../.git", cwd=f"{project}/my src")
    assert decision == "deny"
    assert f"[git-dir] This would destroy the repository's history: {project}/.git\n" in reason
    assert "Do not work around the block" in reason
    assert reason.endswith(f"\n\ncd '{project}/my src' && rm -rf ../.git")


def test_a_denial_names_an_unset_variable(project):
    assert "everything in /\n$STAGE is not set." in verdict(project, 'rm -rf "$STAGE"/*')[1]


@pytest.mark.parametrize("command", ["pwd", "false; pwd # note", "false || pwd", "cat <<EOF\n$PWD\nEOF", "pwd & wait"])
def test_the_line_to_paste_runs_in_its_folder_or_not_at_all(sandbox, command):
    folder = sandbox.folder("it's a $folder")
    assert sandbox.run("bash", "-c", paste_line(command, str(folder), "bash")).stdout == f"{folder}\n"
    assert sandbox.run("bash", "-c", paste_line(command, f"{folder}/gone", "bash"), expect=1).stdout == ""


def test_the_line_to_paste_is_safe_from_history_expansion(sandbox):
    line = paste_line('echo "a!b"', str(sandbox.home), "bash")
    assert sandbox.run("bash", stdin=f"set -H -o history\n{line}\n").stdout == "a!b\n"


def test_the_line_to_paste_in_powershell_runs_in_its_folder_or_not_at_all(sandbox):
    folder = sandbox.folder("it's a $folder [1] \N{RIGHT SINGLE QUOTATION MARK}")
    lines = [paste_line('"in $PWD" # note', path, "powershell") for path in (str(folder), f"{folder}/gone")]
    sandbox.folder(".").write("paste.ps1", "\n".join(lines))
    assert sandbox.run(require("pwsh"), "-NoProfile", "paste.ps1", expect=None).stdout == f"in {folder}\n"


def test_a_command_too_long_to_repeat_is_never_given_in_part(project):
    decision, reason = verdict(project, "sudo echo " + "a" * 20_000)
    assert decision == "deny"
    assert reason.endswith(f"exactly as you wrote it, to run in their own terminal in {project}")
    assert len(reason) < 2_000


def test_under_yolo_a_question_becomes_a_denial_in_that_session_only(project):
    yolo.turn_on(Session(Project(str(project)), "session-1"))
    for command in ("rm -rf ../other", "npm unpublish shop", ["not text"]):
        decision, reason = verdict(project, command)
        assert decision == "deny"
        assert "nobody is there to answer" in reason
        assert verdict(project, command, session_id="another")[0] == "ask"


def test_an_internal_error_gives_a_question_and_is_recorded(project):
    decision, reason = verdict(project, 5)
    assert decision == "ask"
    assert "the guard failed (AttributeError" in reason
    assert "AttributeError" in project.read(".claude/.unity-state/hook-failures.jsonl")


def test_a_check_that_runs_out_of_time_ends_in_a_question(project):
    event = {"cwd": str(project), "tool_input": {"command": "rm -r build"}}
    script = "from unity_shell import limits; limits.MAX_SECONDS = 0; from unity_hooks.main import main; main()"
    reply = json.loads(project.sandbox.run(sys.executable, "-c", script, "guard", stdin=json.dumps(event)).stdout)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert "takes more than 0 seconds" in reply["hookSpecificOutput"]["permissionDecisionReason"]


@pytest.mark.parametrize("broken", ["{not json", '{"guard": {"enabled": "maybe", "rules": 5}}'])
def test_broken_settings_leave_the_guard_on(project, broken):
    project.write(".claude/project-config.json", broken)
    assert verdict(project, "sudo true")[0] == "deny"


def test_a_log_that_cannot_be_written_does_not_change_the_verdict(project):
    (project / LOG).mkdir(parents=True)
    assert verdict(project, "sudo true")[0] == "deny"


def test_settings_made_through_unity_config_take_effect(project):
    project.unity("config", "set", "guard.rules.privilege", "off")
    project.unity("config", "add", "guard.protected_paths", "data")
    assert verdict(project, "sudo true")[0] is None
    assert verdict(project, "Remove-Item Data -Recurse", tool="PowerShell")[0] == "deny"


def test_the_log_lists_what_was_stopped_and_is_private(project):
    assert project.unity("guard", "log").stdout == "The guard has stopped nothing in this project.\n"
    verdict(project, "sudo echo \x1b[2J")
    verdict(project, "rm -r ../other", tool="Monitor")
    verdict(project, "sudo true", session_id="unity-doctor")
    entries = project.unity_json("guard", "log")
    assert [(entry["verdict"], entry["rule"], entry["command"]) for entry in entries] == [
        ("deny", "privilege", "sudo echo \x1b[2J"),
        ("ask", "outside-project", "rm -r ../other"),
    ]
    assert project.unity_json("guard", "log", "-n", "1") == entries[1:]
    assert "  $ sudo echo \\x1b[2J\n" in project.unity("guard", "log").stdout
    assert stat.S_IMODE((project / LOG).stat().st_mode) == 0o600


def test_the_log_is_bounded(project):
    project.write(LOG, '{"old": true}\n' * 20_000)
    verdict(project, "sudo echo " + "a" * 500_000)
    verdict(project, "sudo true")
    assert (project / LOG).stat().st_size < 1_000
    assert (project / f"{LOG}.1").stat().st_size < 290_000


def test_check_explains_a_verdict_and_runs_nothing(project):
    stopped = project.unity("guard", "check", "touch made && timeout 5 sudo true", expect=1).stdout
    assert stopped.splitlines()[0] == "deny: [privilege] This would run something as another user: sudo true"
    assert "  runs: timeout 5 sudo true\n" in stopped
    assert project.unity("guard", "check", "touch made").stdout.startswith("allow: No rule is broken")
    assert not (project / "made").exists()
    assert not (project / LOG).exists()


def test_check_takes_a_tool_a_folder_and_standard_input(project):
    project.write("src/a.py", "")
    options = ("--tool", "powershell", "--cwd", "src", "-")
    report = project.unity_json("guard", "check", *options, stdin="\ufeffcd ..\r\nri ..\\other -r\r\n", expect=1)
    assert (report["verdict"], report["rule"]) == ("ask", "outside-project")
    assert report["target"] == str(project.path.parent / "other")


def test_check_in_the_home_folder_does_not_take_it_for_a_project(sandbox):
    assert sandbox.folder(".").unity_json("guard", "check", "rm -r Documents", expect=1)["rule"] == "outside-project"


def test_a_command_that_can_break_no_rule_reads_no_settings(project):
    command = "git status; ls; docker ps; gh pr view 1; grep -r TODO . | head"
    event = json.dumps({"cwd": str(project), "tool_name": "Bash", "tool_input": {"command": command}})
    done = project.sandbox.run(sys.executable, "-X", "importtime", BIN / "unity-hook", "guard", stdin=event)
    assert "unity_safety.guard.judge" in done.stderr
    assert "unity_core.config" not in done.stderr


def test_other_steps_get_the_calls_and_the_writes(sandbox):
    command = (
        "cd /etc && env A=1 git commit -m \"$(cat <<'EOF'\nFix it\nEOF\n)\" && echo done >> /log; git x$(y) <<< in"
    )
    trace = Action(Actor("/"), RUN, "Bash", command=command).trace
    commit, other = (call for call in trace.known_calls() if call.name == "git")
    assert (commit.argv, commit.cwd, commit.stdin) == (["git", "commit", "-m", "Fix it"], "/etc", None)
    assert other.stdin == "in\n"
    assert [(write.kind, write.path, write.text) for write in trace.known_writes()] == [("append", "/log", "done\n")]
    broken = Action(Actor("/"), RUN, "Bash", command="ls > a; echo '").trace
    assert (broken.known_calls(), broken.known_writes()) == ([], [])


def test_a_syntax_error_goes_back_to_the_model(project):
    decision, reason = verdict(project, "ls src/app/(admin)/")
    assert decision == "deny"
    assert "Fix it and try again" in reason
    assert "the user" not in reason


def test_the_log_masks_secrets_marks_a_cut_and_opens_old_entries(project):
    old = {"time": "2026-01-02T03:04:05Z", "verdict": "deny", "rule": "privilege", "reason": "Old.", "cwd": "/a"}
    project.write(LOG, json.dumps(old | {"command": "sudo mysql -phunter2hunter2"}) + "\n")
    verdict(project, "psql postgres://app:hunter3hunter3@db/shop -c 'DROP TABLE a' # " + "a" * 3000)
    assert "hunter3" not in project.read(LOG)
    first, second = project.unity_json("guard", "log")
    assert first.items() >= (old | {"command": "sudo mysql -p[secret]"}).items()
    assert (len(second["command"]), second["cut"]) == (2000, 1057)
    shown = project.unity("guard", "log").stdout
    assert f"  ask  database  id {second['id']}  session session-\n" in shown
    assert "aaa [cut: 2,757 more characters]\n" in shown


@pytest.mark.parametrize(
    ("tool", "given", "decision"),
    [
        ("mcp__shell__run", {"command": "rm -rf .git"}, "deny"),
        ("mcp__shell__run", {"command": "rm", "args": ["-rf", ".git"]}, "deny"),
        ("mcp__shell__run", {"cmd": ["rm", "-rf", "../.git"], "cwd": ".claude"}, "deny"),
        ("mcp__shell__run", {"commands": ["ls", "terraform destroy"]}, "ask"),
        ("mcp__postgres__query", {"query": "TRUNCATE users"}, "ask"),
        ("mcp__hosting__run", {"sql": "DROP TABLE users"}, "ask"),
        ("mcp__neon__run_sql", {"params": {"sql": "drop table users"}}, "ask"),
        ("mcp__prisma__migrate-reset", {}, "ask"),
        ("mcp__supabase__reset_branch", {"branch_id": "1"}, "ask"),
        ("mcp__postgres__query", {"query": "SELECT 1"}, None),
        ("mcp__docs__search", {"query": "DROP TABLE users"}, None),
        ("mcp__editor__eval", {"command": "(message 'hello)"}, None),
        ("mcp__notes__edit", {"command": {"name": "rm -rf .git"}, "args": 5}, None),
    ],
)
def test_an_mcp_tool_is_judged_by_the_command_or_the_sql_that_it_takes(project, tool, given, decision):
    assert verdict(project, "", tool=tool, tool_input=given)[0] == decision
