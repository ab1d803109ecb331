from pathlib import Path

import pytest

from tests.support.api import call
from tests.support.dispatcher import Hold, filled_worktree, settings
from tests.support.sandbox import Folder
from unity_core.errors import UnityError
from unity_dispatch import byproducts, workplace
from unity_dispatch.cleaning import remove_worktree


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
        remove_worktree(made)
    assert folder.read(name) == "Work"


def test_a_worktree_with_commits_on_no_branch_is_kept(made):
    made, folder = made
    folder.git("switch", "-q", "--detach")
    folder.commit()
    with pytest.raises(UnityError, match="on no branch"):
        remove_worktree(made)


def test_a_worktree_of_a_worktree_can_outlast_it(made):
    parent, folder = made
    child = filled_worktree(folder, "child")
    Folder(folder.sandbox, child["path"]).commit()
    assert [remove_worktree(parent), remove_worktree(child)] == [None, "worktree-child"]


def test_caches_and_copies_do_not_keep_a_worktree(made, repository):
    made, folder = made
    assert folder.read(".env") == "KEY=1\n"
    folder.write("src/__pycache__/main.pyc", "")
    assert remove_worktree(made) is None
    assert not folder.path.exists()
    assert repository.git("branch", "--format=%(refname:short)") == "main"


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_keeps_a_worktree(made, mark):
    made, folder = made
    folder.git("update-index", mark, "README.md")
    folder.write("README.md", "Work")
    with pytest.raises(UnityError, match=r"uncommitted work \(README.md\)"):
        remove_worktree(made)
    folder.write("README.md", "# App\n")
    assert remove_worktree(made) is None


@pytest.mark.parametrize("name", ["data/seed.csv", "README.md"])
def test_what_the_set_up_left_keeps_a_worktree_once_somebody_has_changed_it(made, name):
    made, folder = made
    watch = byproducts.Byproducts(made, is_setup=True)
    folder.write(name, "Seed")
    made["from_setup"] = watch.left()
    folder.write(name, "Work")
    with pytest.raises(UnityError, match="holds"):
        remove_worktree(made)


def test_a_worktree_whose_checkout_never_ran_is_removed_unless_it_was_given_work(repository, sandbox):
    empty, used = (workplace.create(str(repository), name) for name in ("empty", "used"))
    assert remove_worktree(empty) is None
    Folder(sandbox, used["path"]).write("README.md", "Work")
    with pytest.raises(UnityError, match="uncommitted"):
        remove_worktree(used)
    workplace.fill(str(repository), used["path"])
    assert Folder(sandbox, used["path"]).read("README.md") == "Work"


def test_the_users_post_checkout_hook_runs_as_for_any_new_worktree(repository, sandbox):
    script = '#!/bin/sh\necho "$@" "$(cat README.md)" "$GIT_DIR" > seen.txt\n'
    repository.write("my hooks/post-checkout", script).chmod(0o755)
    repository.git("config", "core.hooksPath", "my hooks")
    repository.git("worktree", "add", "-q", "../plain")
    ours = Folder(sandbox, filled_worktree(repository, "job")["path"])
    assert ours.read("seen.txt") == repository.read("../plain/seen.txt")


def test_start_waits_for_a_slow_checkout_but_not_for_the_set_up(dispatch, repository, sandbox):
    repository.write(".git/hooks/post-checkout", "#!/bin/sh\nsleep 1; touch last\n").chmod(0o755)
    settings(repository, dispatch={"setup": f"until test -e {sandbox.home}/go; do sleep 0.1; done"})
    assert Path(dispatch.start("job", "--worktree")["cwd"], "last").exists()
    (sandbox.home / "go").touch()
    assert dispatch.wait("job")["status"] == "succeeded"


@pytest.fixture
def with_submodule(sandbox, repository):
    sandbox.run("git", "config", "--global", "protocol.file.allow", "always")
    repository.git("submodule", "add", "-q", sandbox.repository("lib"), "vendor/lib")
    repository.commit()
    made = filled_worktree(repository, "job")
    return made, Folder(sandbox, made["path"])


@pytest.mark.parametrize(
    ("afterwards", "reason"),
    [
        ("echo work >> README.md", r"uncommitted work \(vendor/lib/README.md"),
        ("echo work > new.txt", "uncommitted"),
        ("git update-index --assume-unchanged README.md; echo work >> README.md", "uncommitted"),
        ("echo work >> README.md; git stash", "only copy"),
        ("git commit --allow-empty -m Work; cd ../..; git commit -am Move", "only copy"),
        ("git switch -c x; git commit --allow-empty -m Work; cd ../..; git submodule deinit -f --all", "only copy"),
        ("cd ../..; git submodule deinit --all; echo work > vendor/lib/new.txt", r"uncommitted work \(vendor/lib\)"),
        ("cd ../..; git init own; git -C own commit --allow-empty -m Work; git add own; git commit -m Own", "its own"),
    ],
)
def test_work_in_a_submodule_keeps_a_worktree(with_submodule, sandbox, afterwards, reason):
    made, folder = with_submodule
    sandbox.run("bash", "-ec", f"git submodule update --init; cd vendor/lib; {afterwards}", cwd=folder)
    with pytest.raises(UnityError, match=reason):
        remove_worktree(made)


def test_a_file_in_a_submodule_that_was_never_filled_keeps_a_worktree_and_a_filled_one_does_not(with_submodule):
    made, folder = with_submodule
    draft = folder.write("vendor/lib/new.py", "Work")
    with pytest.raises(UnityError, match="uncommitted"):
        remove_worktree(made)
    draft.unlink()
    folder.git("submodule", "update", "--init")
    assert remove_worktree(made) is None
    assert not folder.path.exists()


def test_a_locked_worktree_is_kept(made):
    made, folder = made
    folder.git("worktree", "lock", folder)
    with pytest.raises(UnityError, match="locked"):
        remove_worktree(made)
