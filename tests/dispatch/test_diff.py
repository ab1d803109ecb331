import os
import random
import shutil
import subprocess

import pytest

from tests.support.api import call
from tests.support.dispatcher import filled_worktree
from tests.support.sandbox import BIN, Folder
from unity_dispatch import api as dispatch_api
from unity_dispatch import records
from unity_dispatch.review import work


def files_below(folder):
    return {
        str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in folder.path.rglob("*")
        if (path.is_file() or path.is_symlink()) and path.name != ".git"
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_diff_applied_to_the_base_gives_the_work_and_nothing_is_touched(finished, repository, sandbox, seed):
    generator = random.Random(seed)
    names = ["a.txt", "b c.txt", "é/ü.md", "-x", "*.py", "deep/er/f", 'q"uote', "new\nline"]
    contents = [b"", b"one\n", b"crlf\r\nends\r\n", b"latin \xe9\n", b"no end", b"\xef\xbb\xbfbom\n", b"\x1b[31m\n"]
    for name in names[:5]:
        repository.write(name, b"base\n")
    repository.commit()
    for key, value in {"diff.noprefix": "true", "color.ui": "always", "diff.external": "false"}.items():
        repository.git("config", key, value)
    folder = finished("job")
    for _ in range(12):
        name, step = generator.choice(names), generator.choice(["write", "write", "delete", "add", "commit", "hide"])
        if step == "write":
            folder.write(name, generator.choice(contents))
        elif step == "delete":
            (folder / name).unlink(missing_ok=True)
        elif step == "hide":
            folder.git("update-index", "--assume-unchanged", "--", name, expect=None)
            folder.write(name, f"hidden {generator.random()}\n")
        else:
            folder.git("add", "-A") if step == "add" else folder.commit()
    (folder / "link").symlink_to("a.txt")
    before = folder.git("status", "--porcelain"), folder.git("ls-files", "-sv"), repository.git("count-objects")
    patch = subprocess.run([BIN / "unity", "dispatch", "diff", "job"], env=sandbox.env, capture_output=True).stdout
    assert before == (
        folder.git("status", "--porcelain"),
        folder.git("ls-files", "-sv"),
        repository.git("count-objects"),
    )
    copy = Folder(sandbox, filled_worktree(repository, "copy")["path"])
    copy.git("apply", sandbox.folder("out").write("patch", patch))
    assert files_below(copy) == files_below(folder)


def test_the_diff_leaves_out_what_the_session_got_from_the_users_branch(finished, repository):
    folder = finished("job", {"mine.txt": "mine\n"})
    repository.write("theirs.txt", "theirs\n")
    repository.commit()
    folder.git("merge", "-q", "main", "-m", "Catch up")
    stat = repository.unity("dispatch", "diff", "job", "--stat").stdout
    assert ["mine.txt | 1 +" in stat, "theirs" in stat] == [True, False]
    repository.unity("dispatch", "merge", "job")
    assert ["+mine" in (patch := dispatch_api.diff("job")["patch"]), "theirs" in patch] == [True, False]


def test_a_session_that_only_caught_up_has_made_no_commit(finished, repository):
    folder = finished("job", status="running")
    repository.commit("The user's")
    folder.git("merge", "-q", "main")
    assert work.summarise(records.load("job"))["commits"] == []


def test_without_a_worktree_the_diff_still_has_the_commits_after_a_switch_to_another_branch(dispatch, repository, api):
    api.script(call("Bash", command="git switch -c fix && echo a > a.txt && git add a.txt && git commit -m Work"))
    dispatch.run("job", "--allow", "Bash")
    repository.git("switch", "-q", "main")
    assert "+++ b/a.txt" in dispatch("diff", "job").stdout
    dispatch("merge", "job")
    assert repository.read("a.txt") == "a\n"


def test_a_record_with_no_base_or_no_worktree_still_gives_its_diff(finished, repository):
    folder = finished("job", {"a.txt": "a\n"}, base=None)
    repository.git("merge", "-q", "worktree-job")
    assert "+a" in dispatch_api.diff("job")["patch"]
    shutil.rmtree(folder)
    assert "+a" in dispatch_api.diff("job")["patch"]
    with records.editing(records.load("job").run_folder) as record:
        record.worktree, record.cwd = None, str(repository)
    assert "No base commit" in repository.unity("dispatch", "diff", "job", expect=1).stderr


def test_work_in_a_repository_with_no_commit_is_all_new(finished, sandbox):
    folder = sandbox.folder("new")
    folder.git("init", "-q")
    record = records.DispatchRecord("job", "run", "", str(folder), base=work.starting_point(str(folder)))
    folder.write("a.txt", "a\n")
    assert work.summarise(record)["diffstat"]["insertions"] == 1
    folder.commit("First")
    assert [commit["subject"] for commit in work.summarise(record)["commits"]] == ["First"]


def test_a_diff_past_the_limit_is_cut_and_says_so(finished, repository):
    folder = finished("job")
    for number in range(3):
        folder.write(f"big-{number}.txt", "A line of a large file.\n" * 150_000)
    done = repository.unity("dispatch", "diff", "job", expect=1)
    assert len(done.stdout) <= work.MAX_PATCH_BYTES
    assert "only its beginning" in done.stderr


def test_without_a_worktree_the_users_earlier_uncommitted_work_is_not_the_sessions(dispatch, repository, api):
    for name in ("edited.txt", "old/deleted.txt", "both.txt", "theirs.txt"):
        repository.write(name, "base\n")
    repository.commit()
    for name in ("edited.txt", "both.txt", "draft.txt", "staged.txt"):
        repository.write(name, "mine\n")
    repository.git("add", "staged.txt")
    (repository / "old/deleted.txt").unlink()
    api.script(call("Bash", command="echo more >> both.txt; echo new > new.txt; rm theirs.txt"))
    assert dispatch.run("job", "--allow", "Bash")["diffstat"]["files"] == 3
    stat = dispatch("diff", "job", "--stat").stdout
    assert [line.split()[0] for line in stat.splitlines() if "|" in line] == ["both.txt", "new.txt", "theirs.txt"]
