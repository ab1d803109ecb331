import os
import random

import pytest

from unity_core import paths, worktree
from unity_core.errors import UnityError

NAMES = ["a.txt", "two words.txt", "é/ü.txt", "line\nbreak", "# hash", "? mark", "deep/er/file"]


def short_status(repository, *options):
    said = repository.sandbox.run("git", "status", "--porcelain", "-z", "--no-renames", *options, cwd=repository).stdout
    return sorted(said.split("\0")[:-1])


@pytest.mark.parametrize("seed", range(4))
def test_it_says_what_gits_short_form_says(repository, seed):
    chance = random.Random(seed)
    repository.write(".git/info/exclude", "deep/\n")
    for number in range(30):
        name = chance.choice(NAMES)
        match chance.choice(["write", "write", "delete", "add", "intend", "forget", "commit"]):
            case "write":
                repository.write(name, f"{number}\n")
            case "delete":
                (repository / name).unlink(missing_ok=True)
            case "add":
                repository.git("add", "-f", "--", name, expect=None)
            case "intend":
                repository.git("add", "-N", "--", name, expect=None)
            case "forget":
                repository.git("rm", "--cached", "--", name, expect=None)
            case "commit":
                repository.git("commit", "-m", "Change", expect=None)
        status = worktree.status(str(repository), untracked="all", ignored=True)
        found = sorted(f"{change.code} {change.name}" for change in status.changes)
        assert found == short_status(repository, "-uall", "--ignored=matching")


def test_a_conflict_and_the_distance_from_the_upstream(repository):
    repository.git("switch", "-qc", "side", "--track", "main")
    repository.write("README.md", "side\n")
    head = repository.commit()
    repository.git("switch", "-q", "main")
    for text in ("one\n", "two\n"):
        repository.write("README.md", text)
        repository.commit()
    repository.git("switch", "-q", "side")
    repository.git("merge", "main", expect=1)
    status = worktree.status(str(repository), ahead_behind=True)
    assert (status.commit, status.upstream, status.ahead_behind) == (head, "main", (1, 2))
    assert status.paths_with("UU") == [str(repository / "README.md")]


def test_outside_git_it_says_why(sandbox):
    with pytest.raises(UnityError, match=r"git status failed .* not a git repository"):
        worktree.status(str(sandbox.folder("plain")), git_options=("-c", "core.fsmonitor=false"))


def test_a_file_that_is_saved_as_it_was_has_not_moved(sandbox):
    folder = sandbox.folder("app")
    file = str(folder.write("a.txt", "one"))
    before = worktree.fingerprint([file], "commit"), worktree.stamp(file)
    os.utime(file, (1, 1))
    assert worktree.fingerprint([file], "commit") == before[0] and worktree.stamp(file) != before[1]
    assert worktree.fingerprint([file], "another commit") != before[0]
    folder.write("a.txt", "two")
    assert worktree.fingerprint([file], "commit") != before[0]


def test_what_a_command_left_is_apart_from_all_that_was_there():
    after = ["drafts", "drafts/new.md", "data", "database", "out/report.xml"]
    assert worktree.newly_changed(["drafts", "data/rows.csv"], after) == ["database", "out/report.xml"]


@pytest.mark.parametrize(
    ("path", "folder", "is_within"),
    [("/a/b", "/a", True), ("/a", "/a", True), ("/ab", "/a", False), ("/a", "/", True), ("/a", "/a/b", False)],
)
def test_where_a_path_lies(path, folder, is_within):
    assert paths.is_within(path, folder) == paths.is_within_any(path, {folder}) == is_within
