"""A dispatch's branch, base and permissions, its denied calls, and the line that the user gets."""

import pytest

from tests.support.api import call, say
from tests.support.dispatcher import commit_file, report, settings

DENIED = call("Bash", command="python3 -c 'print(6 * 7)'")


def test_branch_and_base_and_the_projects_rules(dispatch, repository, api, inbox):
    repository.git("switch", "-qc", "release")
    base = repository.commit("Release")
    repository.git("switch", "-q", "main")
    settings(repository, dispatch={"allow": ["Bash(python3 -c:*)"]})
    api.script(DENIED)
    entry = dispatch.run("job", "--branch", "fix/login", "--base", "release", task="Log in with password=hunter22")
    assert [entry[key] for key in ("status", "branch", "base", "denied")] == ["succeeded", "fix/login", base, []]
    assert inbox.wait_for("job") == "app: dispatch job succeeded. Task: Log in with password=[secret]"
    assert "already has a worktree" in dispatch.error("start", "-n", "job", "-p", "x", "--branch", "other")
    dispatch("clean", "job")
    assert repository.git("branch", "--list", "fix/*") == ""


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [("--branch", "Main", "already exists"), ("--branch", "a..b", "does not take"), ("--base", "nil", "no commit")],
)
def test_a_bad_branch_or_base_starts_nothing(dispatch, repository, flag, value, cause):
    assert cause in dispatch.error("start", "-n", "job", "-p", "x", flag, value)
    assert (dispatch.json("list"), repository.git("branch")) == ([], "* main")


def test_a_commit_and_a_passing_check_outweigh_a_denied_call(dispatch, api):
    api.script(call("Bash", command="git commit --allow-empty -m Work"), DENIED, say("Done."))
    entry = dispatch.run("job", "--worktree", "--verify", "true")
    assert (entry["status"], entry["denied"]) == ("succeeded", ["Bash(python3 -c 'print(6 * 7)')"])
    api.script(DENIED, say("Nothing new."))
    assert dispatch.run("job")["status"] == "failed"
    api.script(DENIED, report())
    assert dispatch.run("job")["status"] == "succeeded"
    assert "Denied: Bash(python3" in dispatch("wait", "job").stdout


def test_a_checkout_that_fails_leaves_nothing(dispatch, repository, api):
    repository.write("secret.txt", "s")
    repository.write(".gitattributes", "secret.txt filter=lock\n")
    repository.commit()
    for key, value in (("clean", "cat"), ("smudge", "false"), ("required", "true")):
        repository.git("config", f"filter.lock.{key}", value)
    assert "its worktree was removed" in dispatch.error("start", "-n", "job", "-p", "x", "--worktree")
    assert (repository.git("worktree", "list").count("\n"), repository.git("branch")) == (0, "* main")
    repository.git("config", "filter.lock.smudge", "cat")
    api.script(commit_file("a.txt", "a"), report())
    assert dispatch.run("job", "--worktree")["branch"] == "worktree-job"


def test_the_user_is_told_when_a_session_waits(dispatch, client, repository, api, inbox):
    client.trust(repository)
    api.script(DENIED)
    dispatch.start("job", "--interactive")
    assert inbox.wait_for("waits") == "app: dispatch job waits for permission to use Bash. Task: Do the task."
