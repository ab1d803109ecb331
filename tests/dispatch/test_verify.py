import pytest

from tests.support.api import call, say
from tests.support.dispatcher import commit_file, find_process, processes_under, report, settings
from tests.support.sandbox import Folder, wait_for

CHECK = "test -f fixed.txt || { seq 5000; echo 'fixed.txt is missing'; exit 3; }"
ALLOW = ("--allow", "Bash")


def test_a_failed_check_goes_back_trimmed_into_the_same_conversation(dispatch, repository, api, gateway):
    base = repository.git("rev-parse", "HEAD")
    api.script(commit_file("a.txt", "one\ntwo\n"), report(summary="First claim."), say("Bye."))
    api.script(commit_file("fixed.txt", "yes\n"), report(summary="Now really."))
    entry = dispatch.run("job", "--worktree", "--verify", CHECK, *ALLOW, task="Remember kiwi.")
    handed_back = api.requests[3]
    assert "Remember kiwi." in handed_back.text
    assert "fixed.txt is missing" in handed_back.latest
    assert "\n100\n" not in handed_back.latest
    assert (entry["status"], entry["summary"], entry["base"]) == ("succeeded", "Now really.", base)
    assert (entry["check"]["passed"], entry["check"]["attempt"], entry["branch"]) == (True, 2, "worktree-job")
    assert [commit["subject"] for commit in entry["commits"]] == ["Write fixed.txt", "Write a.txt"]
    assert entry["diffstat"] == {"files": 2, "insertions": 3, "deletions": 0}
    assert dispatch.entry("job") | {"notification": None} == entry | {"notification": None}
    for text in (dispatch("wait", "job").stdout, wait_for(lambda: gateway.runs)[0]["message"]):
        for part in ("Branch: worktree-job", "2 commits, 2 files, +3 -0", "Write a.txt", "passed (try 2)"):
            assert part in text


def test_a_run_whose_check_fails_is_failed_whatever_it_claims_and_the_name_keeps_its_check(dispatch, api):
    api.script(report(), say("Bye."))
    entry = dispatch.run("job", "--verify", CHECK)
    assert (entry["status"], entry["check"]["attempt"], entry["check"]["exit_code"]) == ("failed", 4, 3)
    assert entry["summary"].startswith("The check failed with exit code 3.\n\nAll done.")
    assert dispatch.run("job", "--verify-retries", "0")["check"]["attempt"] == 1
    api.script(report("failed", "Cannot."))
    assert dispatch.run("job")["check"]["attempt"] == 1
    assert dispatch.run("job", "--verify", "")["status"] == "succeeded"


def test_the_projects_check_runs_at_its_top_and_the_session_may_run_it_but_not_replace_it(dispatch, repository, api):
    check = "python3 -c 'open(\"README.md\")' && python3 -c 'print(6 * 7)'"
    settings(repository, verify={"command": f"cd . && {check}"})
    repository.write("src/a.py", "")
    repository.commit()
    api.script(call("Bash", command=f"cd . && {check}"), report())
    assert dispatch.run("top")["check"]["tail"] == "42"
    assert api.requests[1].tool_results[0][0].startswith("42")
    assert dispatch.run("below", "-w", "src", "--worktree")["check"]["passed"]
    folder = Folder(repository.sandbox, dispatch.entry("below")["worktree"])
    settings(folder, verify={"command": "true"})
    (folder / "README.md").unlink()
    assert dispatch.run("below", "--verify-retries", "0")["status"] == "failed"


def test_a_check_that_hangs_is_ended(dispatch, sandbox, repository):
    settings(repository, verify={"command": "sleep 7771", "timeout_seconds": 1})
    entry = dispatch.run("job", "--verify-retries", "0")
    assert (entry["status"], entry["check"]["exit_code"]) == ("failed", None)
    wait_for(lambda: not processes_under(sandbox.root))


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_a_claim_that_was_never_checked_is_no_success(dispatch, sandbox, api, how):
    api.script(report())
    dispatch.start("job", "--verify", "sleep 7771")
    find_process(sandbox.root, "7771")
    assert "running the check" in dispatch("list").stdout
    if how == "stop":
        dispatch("stop", "job")
    else:
        find_process(sandbox.root, "unity_dispatch.run.runner").kill()
    entry = dispatch.wait("job")
    assert (entry["status"], entry["check"]) == ("exited", None)
    wait_for(lambda: not processes_under(sandbox.root))


def test_the_check_gates_a_loop(dispatch, api):
    api.script(say("One task done."), report(), say("Bye."), commit_file("fixed.txt", ""), report(summary="Green."))
    entry = dispatch.run("loop", "--ralph", "5", "--verify", CHECK, "--verify-retries", "0", *ALLOW)
    assert (entry["status"], entry["summary"], entry["round"]) == ("succeeded", "Green.", 3)
    assert entry["check"]["attempt"] == 2
    assert "fixed.txt is missing" in api.requests[3].text
    assert "Bye." not in api.requests[3].text


def test_an_interactive_session_gets_its_failed_check_back_too(dispatch, repository, client, api):
    client.trust(repository)
    api.script(report(), say("Bye."), commit_file("fixed.txt", ""), report(summary="Now really."))
    entry = dispatch.run("chat", "--interactive", "--verify", CHECK, *ALLOW)
    assert (entry["status"], entry["summary"], entry["check"]["attempt"]) == ("succeeded", "Now really.", 2)
    assert "fixed.txt is missing" in api.requests[2].latest


def test_a_new_worktree_is_set_up_once_and_what_that_leaves_is_nobodys_work(dispatch, repository, api):
    repository.write(".gitignore", "vendor/\n")
    setup = 'mkdir -p vendor && cp "$UNITY_ORIGIN/key" vendor/ && echo x >> set-up.log && echo x >> README.md'
    settings(repository, dispatch={"setup": setup})
    repository.commit()
    entry = dispatch.run("job", "--worktree", "--verify", "test -f vendor/key", task="Remember kiwi.")
    assert (entry["status"], api.requests) == ("failed", [])
    assert "No such file" in entry["summary"]
    repository.write("key", "")
    dispatch.shell(entry["summary"].partition("Fix it, then:")[2].splitlines()[0])
    assert dispatch.wait("job")["status"] == "succeeded"
    assert "Remember kiwi." in api.requests[0].text
    entry = dispatch.run("job")
    assert Folder(repository.sandbox, entry["cwd"]).read("set-up.log") == "x\n"
    assert (entry["uncommitted"], dispatch("diff", "job").stdout) == (False, "")
    assert dispatch("clean", "job").stdout == "Cleaned job.\n"
