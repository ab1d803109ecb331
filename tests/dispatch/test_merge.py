import shlex

import pytest

from tests.support.api import call
from tests.support.dispatcher import commit_file, merge, settings, state
from unity_core.system import locks
from unity_dispatch import records


def test_each_merged_result_is_checked_before_the_branch_moves(finished, repository):
    repository.write(".gitignore", "ready\n")
    check = (
        'test -f ready && ! { test -f a.txt -a -f b.txt; } && test "$(git rev-parse main)" != "$(git rev-parse HEAD)"'
    )
    settings(repository, verify={"command": check}, dispatch={"setup": "touch ready"})
    repository.commit()
    for name in "abc":
        finished(name, {f"{name}.txt": name})
    landings = merge(repository, "a", "b", "c", expect=1)
    assert [landing["outcome"] for landing in landings] == ["merged", "check-failed", "merged"]
    assert repository.git("ls-files", "*.txt").split() == ["a.txt", "c.txt"]
    assert shlex.split(landings[1]["follow_up"])[-2:] == ["-p", landings[1]["task"]]
    before = state(repository)
    assert "b: not merged, and nothing changed" in repository.unity("dispatch", "merge", "a", "b", expect=1).stdout
    assert state(repository) == before
    assert merge(repository, "b", "--verify", "test -f b.txt")[0]["checked"] == ["test -f b.txt"]


def test_a_dispatch_with_no_commit_is_not_called_merged(finished, repository):
    finished("job")
    assert "It has made no commit." in repository.unity("dispatch", "merge", "job").stdout
    assert records.load("job").merged is None


def test_a_project_in_a_subfolder_is_set_up_and_checked_there(finished, repository, sandbox):
    web = sandbox.folder("work/app/pkg/web")
    web.write(".claude/unity/record.json", {})
    web.write("top.txt", "")
    settings(web, verify={"command": "test -f ready -a -f top.txt"}, dispatch={"setup": "touch ready"})
    repository.write(".gitignore", ".claude/\n")
    repository.commit()
    finished("job", {"a.txt": "a"})
    assert merge(web, "job")[0]["checked"] == ["test -f ready -a -f top.txt"]


def test_a_conflict_changes_nothing(finished, repository):
    finished("job", {"README.md": "Theirs\n", "other.txt": "x"})
    repository.write("README.md", "Mine\n")
    repository.commit()
    repository.write("draft.txt", "Draft")
    before = state(repository)
    [landing] = merge(repository, "job", expect=1)
    assert (landing["outcome"], landing["detail"]) == ("conflict", "It conflicts with main in README.md.")
    assert "`git merge main`" in landing["task"]
    assert state(repository) == before


def test_a_squash_is_one_commit_and_clean_then_deletes_the_branch(finished, repository):
    finished("job", {"a.txt": "a", "b.txt": "b"}, own_verify="test -f a.txt")
    assert merge(repository, "job", "--squash")[0]["checked"] == ["test -f a.txt"]
    assert repository.git("log", "--format=%B", "-1") == "Write a.txt\n\nWrite b.txt"
    assert repository.git("rev-list", "--count", "HEAD") == "2"
    assert merge(repository, "job", "--squash")[0]["outcome"] == "already-merged"
    assert "(merged)" in repository.unity("dispatch", "list").stdout
    assert repository.unity("dispatch", "clean", "job").stdout == "Cleaned job.\n"
    assert repository.git("branch", "--format=%(refname:short)") == "main"


@pytest.mark.parametrize("options", [["--squash"], []])
def test_feedback_after_a_squash_lands_as_what_it_changed(dispatch, repository, api, options):
    api.script(commit_file("a.txt", "a"), commit_file("b.txt", "b"))
    dispatch.run("job", "--worktree", "--allow", "Bash")
    merge(repository, "job", "--squash")
    api.script(call("Bash", command="echo again > a.txt && git rm -q b.txt && git commit -qam Again"))
    dispatch.run("job", "--keep-options")
    merge(repository, "job", *options)
    assert (repository.git("ls-files", "*.txt"), repository.read("a.txt")) == ("a.txt", "again\n")
    assert repository.git("log", "-1", "--format=%B", "HEAD" if options else "HEAD^2") == "Again"
    assert "Taken" not in repository.git("log", "--format=%s")


def test_a_submodule_that_moves_is_named(finished, repository):
    folder = finished("job")
    (folder / "lib").mkdir()
    folder.git("update-index", "--add", "--cacheinfo", f"160000,{repository.git('rev-parse', 'HEAD')},lib")
    folder.git("commit", "-m", "Add lib")
    assert "moves the submodule lib" in merge(repository, "job")[0]["notes"][0]


def test_clean_keeps_a_squashed_branch_once_the_squash_is_taken_back(finished, repository):
    finished("job", {"a.txt": "a", "b.txt": "b"})
    merge(repository, "job", "--squash")
    repository.git("reset", "-q", "--hard", "HEAD~")
    assert "stays" in repository.unity("dispatch", "clean", "job").stdout


def test_a_commit_made_during_the_check_is_kept_and_the_merge_is_checked_again(finished, repository):
    finished("job", {"a.txt": "a"})
    meanwhile = f"cd {repository} && touch late.txt && git add late.txt && git commit -qm Late"
    merge(repository, "job", "--verify", f"test -f late.txt || ({meanwhile})")
    assert repository.git("ls-files", "*.txt").split() == ["a.txt", "late.txt"]


def test_uncommitted_work_of_the_session_is_not_left_behind_in_silence(finished, repository):
    folder = finished("job", {"a.txt": "a"})
    folder.write("forgotten.py", "")
    folder.write("__pycache__/a.pyc", "")
    [landing] = merge(repository, "job", expect=1)
    assert landing["detail"] == "It has uncommitted changes: forgotten.py"
    assert "Commit" in landing["follow_up"]


def test_a_hook_of_the_users_that_refuses_the_commit_changes_nothing(finished, repository):
    finished("job", {"a.txt": "a"})
    repository.commit("Moved on")
    repository.write(".git/hooks/commit-msg", "#!/bin/sh\necho 'Name a ticket.' >&2; exit 1\n").chmod(0o755)
    before = state(repository)
    assert "Name a ticket." in merge(repository, "job", expect=1)[0]["detail"]
    assert state(repository) == before


def test_the_laws_hold(finished, project):
    project.unity("config", "set", "laws.no-attribution", "enforce")
    folder = finished("job")
    folder.write("a.txt", "a")
    folder.commit("Work\n\nCo-Authored-By: Claude <noreply@anthropic.com>")
    assert "LAW no-attribution refused" in merge(project, "job", expect=1)[0]["detail"]
    merge(project, "job", "--squash")
    assert project.git("log", "-1", "--format=%B") == "Work"

    finished("upper", {"Guide.md": "a"})
    finished("lower", {"guide.md": "b"})
    upper, lower = merge(project, "upper", "lower", expect=1)
    assert (upper["outcome"], lower["outcome"], "LAW case-" in lower["detail"]) == ("merged", "refused", True)


def test_a_merge_that_makes_no_sense_is_refused_before_any_lands(finished, repository, sandbox):
    def refusal(folder, *names):
        return folder.unity("dispatch", "merge", *names, expect=1).stderr

    folder = finished("job", {"a.txt": "a"})
    finished("busy", status="running")
    before = state(repository)
    assert "no dispatch named typo" in refusal(repository, "job", "typo")
    with locks.exclusive(records.load("busy").path(records.RUNNER_LOCK)):
        assert "busy is still running" in refusal(repository, "job", "busy")
    assert f"worked on {repository}" in refusal(sandbox.repository("other"), "job")
    assert "This is the worktree of job" in refusal(folder, "job")
    with locks.exclusive(str(repository / ".git/unity-merge.lock")):
        assert "Another merge" in refusal(repository, "job")
    assert state(repository) == before
    repository.git("switch", "-q", "--detach")
    assert "not on a branch" in refusal(repository, "job")


def test_a_merge_that_was_killed_does_not_hold_up_the_next(finished, repository):
    finished("job", {"a.txt": "a"})
    repository.unity("dispatch", "merge", "job", "--verify", "kill -9 $PPID", expect=-9)
    repository.unity("dispatch", "merge", "job", "--verify", "kill $PPID; sleep 60", expect=1)
    assert "unity_merge" not in repository.git("worktree", "list")
    assert merge(repository, "job", "--verify", "true")[0]["outcome"] == "merged"
    assert "unity_merge" not in repository.git("worktree", "list")
