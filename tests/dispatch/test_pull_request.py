"""`unity dispatch pr`, against a real Gitea and through the real `gh` and `glab`."""

import json
import os

import pytest

from tests.support import forges
from tests.support.dispatcher import commit_file, report
from tests.support.sandbox import Sandbox, require, wait_for
from unity_dispatch import records

KEY = "ghp_" + "a1B2" * 9
CHECK = {"command": "make check", "passed": True, "outcome": "passed", "exit_code": 0, "seconds": 1, "tail": ""}


@pytest.fixture
def job(finished):
    folder = finished("job", {"a.txt": "a"}, summary=f"Used {KEY}.\n/merge\n```", check=CHECK | {"attempt": 1})
    records.write_private(records.load("job").path(records.SPEC), "Add a.txt, café.\r\nThanks @everyone")
    return folder


def pr(repository, *flags):
    return repository.unity_json("dispatch", "pr", "job", *flags)


def refusal(repository, *flags):
    said = repository.unity("dispatch", "pr", "job", *flags, expect=1).stderr
    assert "Nothing was changed." in said
    return said


def assert_is_the_body(body):
    assert "```text\nAdd a.txt, café.\nThanks @everyone\n```" in body
    assert "````text\nUsed [secret].\n/merge\n```\n````" in body and "make check passed." in body


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    with forges.gitea(Sandbox(tmp_path_factory.mktemp("gitea"))) as server:
        yield server


def test_gitea_opens_one_pull_request_and_adds_to_it(gitea, repository, job):
    repository.git("remote", "add", "origin", gitea.remote("app"))
    repository.git("push", "-q", "origin", "main")
    wait_for(lambda: not gitea.api("repos/dev/app")["empty"])
    repository.git("remote", "set-url", "origin", gitea.remote("app", "wrong-password-1"))
    assert "wrong-password-1" not in refusal(repository)
    repository.git("remote", "set-url", "origin", gitea.remote("app"))

    opened = pr(repository, "--draft")
    [pull] = gitea.api("repos/dev/app/pulls")
    assert (opened["outcome"], opened["url"]) == ("opened", pull["html_url"])
    assert (pull["title"], pull["draft"], pull["base"]["ref"]) == ("WIP: Write a.txt", True, "main")
    assert_is_the_body(pull["body"])
    assert opened["url"] in repository.unity("dispatch", "list").stdout
    assert repository.unity_json("dispatch", "list")[0]["pull_request"]["url"] == opened["url"]

    with records.editing(records.load("job").run_folder) as record:
        record.pull_request = None
    assert [pr(repository)[key] for key in ("outcome", "url")] == ["unchanged", opened["url"]]
    job.commit("More")
    assert [pr(repository)[key] for key in ("outcome", "url")] == ["updated", opened["url"]]
    job.git("commit", "-q", "--amend", "--allow-empty", "-m", "Rewritten")
    assert pr(repository)["outcome"] == "updated"
    assert [pull["head"]["sha"] for pull in gitea.api("repos/dev/app/pulls")] == [job.git("rev-parse", "HEAD")]


@pytest.fixture
def bare(sandbox, repository):
    bare = sandbox.folder("remote.git")
    bare.git("init", "-q", "--bare")
    repository.git("remote", "add", "origin", bare)
    repository.git("push", "-q", "origin", "main", "main:develop")
    return bare


def branches(bare):
    return bare.git("for-each-ref", "--format=%(refname:lstrip=2)").split()


@pytest.fixture(params=["gh", "glab"])
def hosted(request, repository, bare):
    with forges.hosted(request.param, repository, bare) as api:
        yield api


def test_a_pull_request_is_opened_and_then_updated(hosted, bare, repository, job):
    opened = pr(repository, "--draft")
    [pull] = hosted.pulls
    assert (opened["outcome"], pull["head"], pull["base"], pull["draft"]) == ("opened", "worktree-job", "main", True)
    assert_is_the_body(pull["body"])
    assert pr(repository)["outcome"] == "unchanged"

    pull["body"] = f"A reviewer's note\n{pull['body']}\nAnd another"
    head = job.commit("More")
    with records.editing(records.load("job").run_folder) as record:
        record.summary = "Second try"
    assert opened["url"] in repository.unity("dispatch", "pr", "job", "--base", "origin/develop").stdout
    assert (len(hosted.pulls), pull["base"], bare.git("rev-parse", "worktree-job")) == (1, "develop", head)
    assert pull["body"].startswith("A reviewer's note") and pull["body"].endswith("And another")
    assert "Second try" in pull["body"] and "Used" not in pull["body"]


@pytest.mark.parametrize("hosted", ["glab"], indirect=True)
def test_a_host_of_any_name_is_known_by_who_is_signed_in_there(hosted, bare, repository, sandbox, job):
    (sandbox.bin / "gh").symlink_to(require("gh"))
    sandbox.env["GH_ENTERPRISE_TOKEN"] = forges.TOKEN
    repository.git("remote", "set-url", "origin", "https://code.localhost/team/app.git")
    repository.git("config", f"url.{bare}.insteadOf", "https://code.localhost/team/app.git")
    assert "is not GitHub, GitLab, Gitea or Forgejo" in refusal(repository)
    for key, value in (("api_protocol", "http"), ("api_host", hosted.address), ("token", forges.TOKEN)):
        sandbox.run(hosted.program, "config", "set", key, value, "--host", "code.localhost")
    assert pr(repository)["outcome"] == "opened"


def test_a_failure_changes_nothing(hosted, bare, repository, sandbox, job):
    hosted.refuses_new = True
    assert "403" in refusal(repository)
    hosted.refuses_new = False
    hook = bare.write("hooks/pre-receive", "#!/bin/sh\necho frozen; exit 1\n")
    hook.chmod(0o755)
    assert "frozen" in refusal(repository)
    hook.unlink()
    sandbox.env |= {"GH_TOKEN": "expired", "GITLAB_TOKEN": "expired"}
    assert "auth login" in refusal(repository)
    hosted.program.unlink()
    if not any(os.path.exists(f"{folder}/{hosted.program.name}") for folder in sandbox.env["PATH"].split(os.pathsep)):
        assert "not on PATH" in refusal(repository)
    assert (branches(bare), hosted.pulls) == (["develop", "main"], [])
    assert repository.unity_json("dispatch", "list")[0]["pull_request"] is None


@pytest.mark.parametrize("takes_options", ["true", "false"])
def test_a_remote_that_is_no_forge_keeps_nothing(bare, repository, job, takes_options):
    bare.git("config", "receive.advertisePushOptions", takes_options)
    assert "gh auth login" in refusal(repository)
    assert branches(bare) == ["develop", "main"]


def test_what_cannot_be_proposed(bare, repository, job):
    assert "no branch nowhere" in refusal(repository, "--base", "nowhere")
    job.write("loose.txt", "")
    assert "loose.txt" in refusal(repository)
    job.commit()
    job.git("switch", "-qc", "develop")
    assert "skip the review" in refusal(repository)


def test_the_laws_hold_for_the_push(project, bare, finished):
    job = finished("job", {"a.txt": "a"})
    project.write(".claude/laws/no-push.yml", {"rule": "Only CI pushes.", "runs": ["git push"]})
    assert "LAW no-push" in refusal(project)
    (project / ".claude/laws/no-push.yml").unlink()
    job.write(".claude/user.json", "{}")
    job.git("add", "-f", ".claude/user.json")
    job.commit()
    assert "LAW ip-boundary" in refusal(project)


@pytest.mark.parametrize("hosted", ["gh"], indirect=True)
def test_work_on_a_host_is_proposed_from_here(hosted, bare, repository, far, remote, api, sandbox):
    far.git("fetch", "-q", repository, "main")
    far.git("reset", "-q", "--hard", "FETCH_HEAD")
    del sandbox.env["https_proxy"]
    api.script(commit_file("a.txt", "a"), report())
    remote.run("job", "--branch", "fix/a", "--allow", "Bash", task="The first words.")
    remote.run("job", task="Feedback.")
    opened = json.loads(remote("pr", "job", "--json").stdout)
    assert "The first words." in hosted.pulls[0]["body"] and "fix/a" in branches(bare)
    assert remote.entry("job")["pull_request"]["url"] == opened["url"]


def test_commits_that_the_user_has_not_pushed_are_not_published(bare, repository, finished):
    repository.commit("Private")
    finished("job", {"a.txt": "a"})
    assert "began from 1 commit that origin does not have" in refusal(repository)
    assert branches(bare) == ["develop", "main"]
    repository.git("push", "-q", bare, "main")  # By its address, which leaves origin/main behind.
    assert "began from" not in refusal(repository)


@pytest.mark.parametrize("hosted", ["gh"], indirect=True)
def test_an_amend_replaces_only_unitys_own_push_and_merged_work_is_not_proposed_again(hosted, bare, repository, job):
    pr(repository)
    job.git("commit", "-q", "--amend", "-m", "Reworded")
    assert pr(repository)["outcome"] == "updated" and bare.git("log", "-1", "--format=%s", "worktree-job") == "Reworded"
    theirs = bare.git("commit-tree", "-p", "worktree-job", "-m", "A reviewer's", "worktree-job^{tree}")
    bare.git("update-ref", "refs/heads/worktree-job", theirs)
    job.git("commit", "-q", "--amend", "-m", "Again")
    assert "failed" in refusal(repository) and bare.git("rev-parse", "worktree-job") == theirs
    bare.git(
        "update-ref", "refs/heads/main", bare.git("commit-tree", "-p", "main", "-m", "Squash", f"{theirs}^{{tree}}")
    )
    assert "already merged into main" in refusal(repository)


def test_a_secret_in_any_commit_is_not_pushed(bare, repository, job):
    before = branches(bare)
    repository.write(".env", "STRIPE_KEY=zzTopSecretValue991\n")
    job.write("k.py", "KEY = 'zzTopSecretValue991'\n")
    job.commit()
    job.write("k.py", "")
    job.commit()
    assert "a secret in k.py" in refusal(repository) and branches(bare) == before
