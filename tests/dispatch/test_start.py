import json
import random
import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import call, say
from tests.support.dispatcher import Dispatcher, Hold, report
from unity_dispatch.request import MAX_SPEC_BYTES


def test_plain_dispatch_prints_the_session_the_folder_and_how_to_resume(dispatch, repository, api):
    api.script(hold := Hold(say("Finished.")))
    printed = repository.unity("dispatch", "-p", "Do it.", "-n", "first").stdout
    entry = dispatch.entry("first")
    assert entry["status"] == "running"
    assert f"cd {repository} && claude --resume {entry['session']}" in printed
    hold.release()
    entry = dispatch.wait("first")
    assert (entry["status"], entry["summary"]) == ("succeeded", "Finished.")
    assert repository.git("status", "--porcelain", "--ignored") == ""
    assert {path.stat().st_mode & 0o077 for path in dispatch.store.rglob("*") if not path.is_symlink()} == {0}


def test_the_largest_task_arrives_byte_for_byte(dispatch, repository, api):
    pieces = ["'", '"', "$(x)", "`y`", "\\", "\r\n", "\0", "\x1b[0m", "{{ z }}", "{% a %}", "é", "😀", "\u2028", ";\n"]
    generator = random.Random(7)
    spec = ("\ufeff/clear -x " + "".join(generator.choices(pieces, k=20_000))).encode()
    spec = spec.ljust(MAX_SPEC_BYTES - 3, b".") + b" \n\n"
    dispatch("start", "-n", "big", "--spec-file", repository.write("spec.md", spec))
    assert dispatch.wait("big")["status"] == "succeeded"
    assert spec.decode() in api.requests[0].text


@pytest.mark.parametrize("task", ["/clear", "--help"])
def test_a_task_is_never_taken_for_a_command(dispatch, api, task):
    assert dispatch.run("plain", task=task)["summary"] == "done"
    assert f"<task>\n{task}\n</task>" in api.requests[0].text


def test_a_name_resumes_its_session_in_its_folder_and_another_name_is_isolated(dispatch, sandbox, repository, api):
    first = dispatch.run("login", "--group", "auth", "--model", "claude-sonnet-4-5", task="Remember kiwi.")
    api.script(call("Bash", command="pwd"))
    started = dispatch.start("login", task="Now mango.", cwd=sandbox.home)
    second = dispatch.wait("login")
    assert (second["session"], second["cwd"], second["group"]) == (first["session"], str(repository), "auth")
    assert "its own folder" in started["notes"][0]
    assert "Remember kiwi." in api.requests[-1].text
    assert api.requests[-1].tool_results[0][0].splitlines()[0] == str(repository)
    assert api.requests[-1].body["model"].startswith("claude-sonnet-4-5")
    assert second["cost"] == pytest.approx(3 * first["cost"], abs=1e-5)

    assert dispatch.run("other")["session"] != first["session"]
    assert "kiwi" not in api.requests[-1].text
    assert "works in" in dispatch.error("start", "-n", "login", "-p", "x", "-w", sandbox.home)


def test_a_task_never_slips_into_another_project_that_has_the_name(dispatch, sandbox, repository, api):
    office, stranger = sandbox.repository("work/office"), sandbox.repository("work/stranger")
    first = dispatch.run("fix", "-w", repository, cwd=office)
    refusal = dispatch.error("start", "-n", "fix", "-p", "Delete the old tests.", cwd=stranger)
    assert f"add:  --cwd {repository}" in refusal
    assert len(api.requests) == 1
    for flags, caller in (((), repository), ((), office), (("--cwd", repository), stranger)):
        assert dispatch.run("fix", *flags, cwd=caller)["session"] == first["session"]
    assert dispatch.run("fix", "--new", cwd=stranger)["cwd"] == str(stranger)


def test_new_resume_and_session_id_override_the_name(dispatch, sandbox, repository, api):
    chosen = str(uuid.uuid4())
    assert dispatch.run("job", "--session-id", chosen.upper(), task="Remember kiwi.")["session"] == chosen
    assert "already exists" in dispatch.error("start", "-n", "twin", "-p", "x", "--session-id", chosen)

    started = dispatch.start("job", "--new")
    assert dispatch.wait("job")["session"] != chosen
    assert "kiwi" not in api.requests[-1].text
    assert f"claude --resume {chosen}" in started["notes"][0]

    adopted = dispatch.run("adopted", "--resume", chosen, cwd=sandbox.home)
    assert (adopted["session"], adopted["cwd"]) == (chosen, str(repository))
    assert "Remember kiwi." in api.requests[-1].text
    assert "no session" in dispatch.error("start", "-n", "job", "-p", "x", "--resume", uuid.uuid4())


def test_a_session_whose_transcript_is_gone_starts_fresh_and_says_so(dispatch, sandbox):
    first = dispatch.run("old")
    shutil.rmtree(sandbox.home / ".claude/projects")
    assert "is gone, so this is a fresh session" in dispatch("start", "-n", "old", "-p", "More.").stderr
    second = dispatch.wait("old")
    assert second["status"] == "succeeded"
    assert second["session"] != first["session"]


def test_a_follow_up_keeps_the_account_that_began_the_session(dispatch, sandbox, api):
    first = dispatch.run("work", task="Remember kiwi.", env={"CLAUDE_CONFIG_DIR": str(sandbox.home / "account")})
    assert dispatch.run("work")["session"] == first["session"]
    assert "Remember kiwi." in api.requests[-1].text
    assert f"CLAUDE_CONFIG_DIR={sandbox.home}/account claude" in first["resume"]


def test_of_simultaneous_starts_under_one_name_only_one_runs(dispatch, api):
    api.fallback = hold = Hold()
    with ThreadPoolExecutor(4) as pool:
        starts = list(pool.map(lambda _: dispatch("start", "-n", "one", "-p", "x", expect=None), range(4)))
    assert sorted(start.returncode for start in starts) == [0, 1, 1, 1]
    assert all("already running" in start.stderr for start in starts if start.returncode)
    session = dispatch.entry("one")["session"]
    hold.wait()
    assert "one is already running" in dispatch.error("start", "-n", "two", "-p", "x", "--resume", session)
    hold.release()
    assert dispatch.wait("one")["status"] == "succeeded"
    assert len(api.requests) == 1


def test_a_session_that_the_user_has_open_is_not_resumed_twice(dispatch, repository, client):
    client.open(repository, "--resume", dispatch.run("job")["session"])
    assert "open in another client" in dispatch.error("start", "-n", "job", "-p", "More.")


def test_each_run_gets_its_callers_environment_less_the_calling_sessions(dispatch, api):
    api.script(hold := Hold())
    dispatch.start("first", env={"FLAVOUR": "kiwi"})
    hold.wait()
    api.script(call("Bash", command="env"))
    calling = {"CLAUDE_CODE_SESSION_ID": "parent-id", "CLAUDE_CODE_SIMPLE": "1", "GIT_DIR": "/nowhere"}
    entry = dispatch.run("second", "--allow", "Bash(env)", env={"FLAVOUR": "mango", **calling})
    seen = dict(line.split("=", 1) for line in api.requests[-1].tool_results[0][0].splitlines() if "=" in line)
    assert (seen["FLAVOUR"], seen["CLAUDE_CODE_SESSION_ID"]) == ("mango", entry["session"])
    assert not seen.keys() & {"CLAUDE_CODE_SIMPLE", "GIT_DIR", "TMUX"}
    assert entry["parent"] == "parent-id"


def test_a_session_dispatches_a_child_that_outlives_it(dispatch, api):
    hold = Hold(say("Child done."))
    parent_answers = iter([call("Bash", command="unity dispatch -n child -p child-task"), say("Handed over.")])
    api.fallback = lambda request: next(parent_answers) if "parent-task" in request.text else hold(request)
    assert dispatch.run("parent", "--allow", "Bash(unity dispatch:*)", task="parent-task")["status"] == "succeeded"
    dispatch("stop", "parent")
    assert (dispatch.entry("child")["status"], dispatch.entry("child")["parent_name"]) == ("running", "parent")
    hold.release()
    assert dispatch.wait("child")["summary"] == "Child done."


def test_a_folder_with_any_name_and_any_python_files_will_do(dispatch, sandbox, api):
    folder = sandbox.folder("it's #{a} 100% $(b) é;")
    folder.write("json.py", "raise SystemExit('imported')")
    api.script(report())
    entry = dispatch.run("odd", "-w", folder)
    assert (entry["summary"], entry["cwd"]) == ("All done.", str(folder))


def test_unitys_guard_holds_in_a_worktree_and_lets_a_report_through(dispatch, client, project, api):
    api.script(call("Bash", command="git push --force origin main"), report())
    assert Dispatcher(client, project).run("here", "--worktree", "--allow", "Bash")["summary"] == "All done."
    assert "guard" in api.requests[-1].tool_results[0][0].lower()
    assert dispatch("clean", "here").stdout == "Cleaned here.\n"


def test_a_run_can_ask_the_session_that_the_task_names(dispatch, repository, client, api):
    boss = client.open(repository, "--name", "boss")
    question = call("SendMessage", to="boss", message="Which database?", summary="A question")
    answers = iter([call("ToolSearch", query="select:SendMessage"), question])
    api.fallback = lambda request: next(answers, say("Asked.")) if "Ask boss." in request.text else say("Postgres.")
    assert dispatch.run("worker", task="Ask boss.")["status"] == "succeeded"
    boss.wait_for("@worker: Which database?")


def test_modes_reach_the_model(dispatch, api):
    dispatch.run("mode", "--plan", "--progress", "--teams", "--", "--append-system-prompt", "Passed through.")
    phrases = [
        *("Orient", "Create IMPLEMENTATION_PLAN.md", "most important", "Commit it", "Update the plan"),
        *("Read PROGRESS.md first", "errors", "decisions", "patterns", "warnings"),
        *("no confirmation gates", "in parallel", "one reviewer", "Passed through."),
    ]
    assert [phrase for phrase in phrases if phrase not in api.requests[0].text] == []


def test_a_client_that_cannot_start_is_an_error_and_the_task_is_saved(dispatch):
    message = dispatch.error("start", "-n", "bad", "-p", "Precious words.", "--", "--no-such-flag")
    assert "unknown option '--no-such-flag'" in message
    with open(message.rpartition("saved in ")[2].strip().rstrip(".")) as saved:
        assert saved.read() == "Precious words."
    entry = dispatch.run("bad")
    assert entry["status"] == "succeeded"

    message = dispatch.error("start", "-n", "bad", "-p", "x", "--new", "--", "--append-system-prompt")
    assert "argument missing" in message
    assert entry["resume"] in message


def test_what_is_missing_is_named_and_nothing_is_recorded(dispatch, sandbox, repository):
    def error(*flags, **options):
        return dispatch.error("start", "-n", "job", "-p", "x", *flags, **options)

    assert f"The folder {repository}/nowhere does not exist" in error("-w", "nowhere")
    assert "needs a git repository" in error("--worktree", "-w", sandbox.home)
    assert "needs a git remote" in error("--ralph", "2", "--push")
    assert "tmux is not on PATH" in error(env={"PATH": str(sandbox.bin)})
    assert "sbatch is not on PATH" in error("--slurm", env={"PATH": str(sandbox.bin)})
    (sandbox.bin / "claude").unlink()
    (sandbox.bin / "tmux").symlink_to(shutil.which("tmux"))
    assert "`claude` is not on PATH" in error(env={"PATH": str(sandbox.bin)})
    assert json.loads(dispatch("list", "--json").stdout) == []
