"""What only git held: branches, stashes, staged content; and what git overwrites."""

from tests.safety.undo.scene import picture
from tests.support.sandbox import Folder


def collect(folder):
    folder.git("reflog", "expire", "--expire=now", "--all")
    folder.git("gc", "-q", "--prune=now")


def test_a_deleted_branch_outlives_garbage_collection(scene):
    tip = scene.folder.git("rev-parse", "feature/unmerged")
    scene.run("git branch -D feature/unmerged")
    assert "branch feature/unmerged" in scene.heard[0]
    collect(scene.folder)
    scene.undo()
    assert scene.folder.git("rev-parse", "feature/unmerged") == tip
    assert scene.folder.git("show", "feature/unmerged:side.txt") == "only on this branch"


def test_a_branch_whose_name_is_taken_comes_back_beside_it(scene):
    tip = scene.folder.git("rev-parse", "feature/unmerged")
    scene.folder.git("branch", "twin", tip)
    scene.run("git branch -D feature/unmerged twin && git branch feature/unmerged main")
    scene.undo()
    assert scene.folder.git("rev-parse", "feature/unmerged-restored", "twin").split() == [tip, tip]
    assert scene.folder.git("rev-parse", "feature/unmerged") == scene.folder.git("rev-parse", "main")


def test_a_merged_branch_is_no_loss(scene):
    scene.folder.git("branch", "done")
    scene.run("git branch -D done")
    assert (scene.losses(), scene.heard) == ([], [])


def test_only_the_dropped_stash_comes_back(scene):
    scene.folder.git("stash", "push", "-qum", "first")
    scene.folder.write("src/util.py", "second\n")
    scene.folder.git("stash", "push", "-qm", "second")
    scene.run("git stash drop -q 'stash@{1}'")
    scene.folder.git("gc", "-q", "--prune=now")
    assert scene.undo().loss.files == ["stash (On feature/x: first)"]
    scene.folder.git("stash", "pop", "-q")
    assert scene.folder.read("drafts/chapter.md") == "the only draft\n"
    assert scene.folder.git("stash", "list").count("\n") == 0


def test_content_that_was_only_staged_comes_back_beside_the_file(scene):
    scene.folder.git("add", "src/main.py")
    scene.folder.write("src/main.py", "edited again\n")
    scene.run("git reset -q --hard")
    collect(scene.folder)
    scene.undo()
    assert scene.folder.read("src/main.py") == "edited again\n"
    assert scene.folder.read("src/main.py.staged") == "an edit that took hours\n"


def test_a_file_that_stands_where_git_needs_a_folder(scene):
    scene.execute("rm -r src; echo a file now > src")
    scene.run("git checkout -q -- src/util.py")
    scene.undo()
    assert scene.folder.read("src") == "a file now\n"


def test_a_reset_to_an_earlier_commit(scene):
    scene.folder.write("src/util.py", "committed later\n")
    scene.folder.git("commit", "-qm", "Later", "src/util.py")
    before, tip = picture(scene.folder), scene.folder.git("rev-parse", "HEAD")
    scene.run("git reset -q --hard HEAD~1")
    scene.undo()
    assert picture(scene.folder) == before
    assert scene.folder.git("rev-parse", "feature/x-restored") == tip


def test_an_ignored_file_that_a_merge_overwrites(scene):
    folder = scene.folder
    folder.git("worktree", "add", "-q", "-b", "theirs", "../theirs")
    theirs = Folder(folder.sandbox, folder / "../theirs")
    for name in (".env", "build/out.js", ".claude/commands/mine.md"):
        theirs.write(name, "theirs\n")
        theirs.git("add", "-f", name)
    theirs.git("commit", "-qm", "Theirs")
    folder.write(".claude/commands/mine.md", "my own command\n")
    scene.run("git merge -q theirs")
    assert folder.read(".env") == "theirs\n"
    assert ".env" in scene.heard[0]
    scene.undo()
    assert folder.read(".env") == "API_KEY=k3y-0f-the-pr0ject\n"
    assert folder.read(".claude/commands/mine.md") == "my own command\n"


def test_a_removed_worktree_is_a_worktree_again(scene):
    scene.folder.git("worktree", "add", "-q", "../side", "feature/unmerged")
    side = Folder(scene.folder.sandbox, scene.folder.path.parent / "side")
    side.write("new.py", "untracked\n")
    before = picture(side)
    scene.run("git worktree remove --force ../side")
    assert not side.path.exists()
    scene.undo()
    assert picture(side) == before
    assert side.git("status", "--short") == "?? new.py"


def test_saving_and_restoring_files_leave_the_repository_alone(scene):
    before = picture(scene.folder / ".git", without=())
    scene.run("rm -r src")
    scene.run(scene.hidden("rm README.md notes.txt"))
    scene.undo()
    scene.undo()
    assert picture(scene.folder / ".git", without=()) == before
