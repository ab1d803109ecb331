from pathlib import Path

import pytest

from tests.support.api import call
from tests.support.dispatcher import Hold, filled_worktree
from tests.support.sandbox import Folder
from unity_core.errors import UnityError
from unity_dispatch import byproducts, worktree


@pytest.fixture
def made(sandbox, repository):
    """A worktree of a project that ignores some files, and has one of them copied."""
    repository.write(".gitignore", "*.csv\n.env\n__pycache__/\n")
    repository.write(".worktreeinclude", "\ufeff.env\r\n")
    repository.commit()
    repository.write(".env", "KEY=1\n")
    repository.git("config", "status.showUntrackedFiles", "no")
    made = filled_worktree(repository, "job")
    return made, Folder(sandbox, made["path"])


def test_a_worktree_starts_from_the_local_head_and_its_commits_outlive_it(dispatch, sandbox, repository, api):
    origin = sandbox.folder("origin.git")
    origin.git("clone", "-q", "--bare", repository, ".")
    repository.git("remote", "add", "origin", origin)
    repository.git("fetch", "-q")
    repository.write("src/unpushed.py", "")
    head = repository.commit("Unpushed")
    inside = repository / ".claude/worktrees/job/src"
    api.script(
        call("Write", file_path=str(inside / "new.py"), content="new"),
        call("Bash", command="git add new.py && git commit -q -m Work"),
    )
    entry = dispatch.run("job", "--worktree", "-w", "src")
    assert (entry["status"], entry["cwd"], entry["project"]) == ("succeeded", str(inside), str(repository))
    assert repository.git("rev-parse", f"{entry['branch']}~") == head
    assert repository.git("status", "--porcelain") == ""
    assert dispatch.run("job", "--worktree", "-w", "src")["session"] == entry["session"]

    assert "The branch worktree-job stays" in repository.unity("dispatch", "--clean", "job").stdout
    assert not inside.exists()
    assert repository.git("log", "-1", "--format=%s", "worktree-job") == "Work"
    again = dispatch.run("job", "--worktree")
    assert repository.git("rev-parse", again["branch"]) == head
    assert again["session"] != entry["session"]


def test_clean_keeps_running_tasks_and_uncommitted_work(dispatch, repository, api):
    dispatch.run("plain")
    shared, dirty = (Path(dispatch.run(name, "--worktree")["cwd"]) for name in ("shared", "dirty"))
    (dirty / "draft.txt").write_text("Draft")
    api.script(Hold())
    dispatch.start("busy", "-w", shared)
    assert "still running" in dispatch("clean", "busy", expect=1).stdout
    assert "uncommitted work (draft.txt)" in repository.unity("dispatch", "-n", "dirty", "--clean", expect=1).stdout
    assert "busy is running in its worktree" in repository.unity("dispatch", "--clean-all").stdout
    assert sorted(entry["name"] for entry in dispatch.json("list")) == ["busy", "dirty", "shared"]
    assert (dirty / "draft.txt").read_text() == "Draft"


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("README.md", "uncommitted"),
        ("new/draft.txt", "uncommitted"),
        ("fixtures/node_modules/a.js", "uncommitted"),
        ("results.csv", "ignores"),
        (".env", "ignores"),
    ],
)
def test_a_worktree_with_any_file_of_its_own_is_kept(made, name, reason):
    made, folder = made
    folder.write(name, "Work")
    with pytest.raises(UnityError, match=reason):
        worktree.remove(made)
    assert folder.read(name) == "Work"


def test_a_worktree_with_commits_on_no_branch_is_kept(made):
    made, folder = made
    folder.git("switch", "-q", "--detach")
    folder.commit()
    with pytest.raises(UnityError, match="on no branch"):
        worktree.remove(made)


def test_a_worktree_of_a_worktree_can_outlast_it(made):
    parent, folder = made
    child = filled_worktree(folder, "child")
    Folder(folder.sandbox, child["path"]).commit()
    assert [worktree.remove(parent), worktree.remove(child)] == [None, "worktree-child"]


def test_caches_and_copies_do_not_keep_a_worktree(made, repository):
    made, folder = made
    assert folder.read(".env") == "KEY=1\n"
    folder.write("src/__pycache__/main.pyc", "")
    assert worktree.remove(made) is None
    assert not folder.path.exists()
    assert repository.git("branch", "--format=%(refname:short)") == "main"


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_keeps_a_worktree(made, mark):
    made, folder = made
    folder.git("update-index", mark, "README.md")
    folder.write("README.md", "Work")
    with pytest.raises(UnityError, match=r"uncommitted work \(README.md\)"):
        worktree.remove(made)
    folder.write("README.md", "# App\n")
    assert worktree.remove(made) is None


def test_what_the_set_up_left_keeps_a_worktree_once_somebody_has_changed_it(made):
    made, folder = made
    watch = byproducts.Watch(made, ignored_too=True)
    folder.write("data/seed.csv", "Seed")
    made["from_setup"] = watch.left()
    folder.write("data/seed.csv", "Work")
    with pytest.raises(UnityError, match="ignores"):
        worktree.remove(made)


def test_a_worktree_whose_checkout_never_ran_is_removed_unless_it_was_given_work(repository, sandbox):
    empty, used = (worktree.create(str(repository), name) for name in ("empty", "used"))
    assert worktree.remove(empty) is None
    Folder(sandbox, used["path"]).write("README.md", "Work")
    with pytest.raises(UnityError, match="uncommitted"):
        worktree.remove(used)
    worktree.fill(str(repository), used["path"])
    assert Folder(sandbox, used["path"]).read("README.md") == "Work"


def test_the_users_post_checkout_hook_runs_as_for_any_new_worktree(repository, sandbox):
    script = '#!/bin/sh\necho "$@" "$(cat README.md)" "$GIT_DIR" > seen.txt\n'
    repository.write("my hooks/post-checkout", script).chmod(0o755)
    repository.git("config", "core.hooksPath", "my hooks")
    repository.git("worktree", "add", "-q", "../plain")
    ours = Folder(sandbox, filled_worktree(repository, "job")["path"])
    assert ours.read("seen.txt") == repository.read("../plain/seen.txt")


def test_start_does_not_wait_for_a_slow_checkout(dispatch, repository, sandbox):
    hook = f"#!/bin/sh\nuntil test -e {sandbox.home}/go; do sleep 0.1; done\n"
    repository.write(".git/hooks/post-checkout", hook).chmod(0o755)
    assert dispatch.start("job", "--worktree")["stage"] == "checking out"
    assert dispatch("diff", "job").stdout == ""
    (sandbox.home / "go").touch()
    assert dispatch.wait("job")["status"] == "succeeded"
