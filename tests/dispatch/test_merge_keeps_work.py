"""The user's uncommitted work, whatever becomes of a merge."""

import random

import pytest

from tests.support.dispatcher import merge, state
from unity_dispatch import api

LINES = "".join(f"line {number}\n" for number in range(30))
MINE, THEIRS = f"{LINES}mine\n", f"theirs\n{LINES}"


@pytest.fixture
def shared(finished, repository):
    """The dispatch `job` and the user have each edited shared.txt, and the user has staged some of it."""
    repository.write("shared.txt", LINES)
    repository.commit()
    finished("job", {"shared.txt": THEIRS, "new.txt": "New"})
    repository.write("shared.txt", f"{LINES}staged\n")
    repository.git("add", "shared.txt")
    return repository.write("shared.txt", MINE)


def hook(repository, name, script):
    repository.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def when_the_branch_moves(repository, script):
    hook(repository, "reference-transaction", f"if [ $1 = prepared ] && grep -q refs/heads/main; then {script}; fi")


def test_the_users_uncommitted_work_is_kept_even_in_a_file_that_the_merge_changes(finished, repository):
    for name in ("sh*red.txt", "shared.txt", "other.txt"):
        repository.write(name, LINES)
    repository.commit()
    repository.write("other.txt", "Stashed")
    repository.git("stash")
    finished("job", {"sh*red.txt": LINES.replace("line 15", "merged")})
    staged = LINES.replace("line 2\n", "staged\n")
    for name in ("sh*red.txt", "shared.txt"):
        repository.write(name, staged)
        repository.git("--literal-pathspecs", "add", name)
        repository.write(name, f"{staged}unstaged\n")
    repository.write("draft.txt", "Draft")
    (repository / "other.txt").unlink()
    before = repository.git("status", "--porcelain"), repository.git("stash", "list")
    merge(repository, "job")
    assert (repository.git("status", "--porcelain"), repository.git("stash", "list")) == before
    assert repository.read("sh*red.txt") == staged.replace("line 15", "merged") + "unstaged\n"
    assert repository.git("show", ":sh*red.txt") == staged.replace("line 15", "merged").strip()
    assert repository.read("shared.txt") == f"{staged}unstaged\n"


@pytest.mark.parametrize(
    ("kind", "with_another_edit"),
    [
        *((kind, True) for kind in ("edited", "staged", "untracked", "ignored", "assume-unchanged")),
        *((kind, False) for kind in ("ignored", "skip-worktree")),
    ],
)
def test_a_file_of_the_users_that_is_in_the_way_is_never_overwritten(finished, repository, kind, with_another_edit):
    name = "new.txt" if kind in ("untracked", "ignored") else "README.md"
    repository.write("shared.txt", LINES)
    repository.commit()
    finished("job", {name: "Theirs\n", "shared.txt": f"first\n{LINES}"})
    repository.write(name, "Mine\n")
    if with_another_edit:
        repository.write("shared.txt", f"{LINES}last\n")
    if kind == "staged":
        repository.git("add", name)
    elif kind == "ignored":
        repository.write(".git/info/exclude", name)
    elif "-" in kind:
        repository.git("update-index", f"--{kind}", name)
    before = state(repository)
    [landing] = merge(repository, "job", expect=1)
    assert (landing["outcome"], name in landing["detail"]) == ("refused", True)
    assert (repository.read(name), state(repository)) == ("Mine\n", before)


def test_a_merge_that_is_killed_as_the_branch_moves_leaves_the_work_in_place_and_can_be_run_again(shared, repository):
    when_the_branch_moves(repository, "rm $0; kill -9 $(ps -o ppid= $PPID) $PPID")
    repository.unity("dispatch", "merge", "job", expect=-9)
    assert shared.read_text().endswith("mine\n")
    assert repository.git("show", "stash^2:shared.txt").endswith("staged")
    for lock in ("HEAD.lock", "refs/heads/main.lock"):
        (repository / ".git" / lock).unlink(missing_ok=True)
    merge(repository, "job")
    assert (shared.read_text(), repository.git("status", "--porcelain")) == (f"theirs\n{MINE}", "M shared.txt")


@pytest.mark.parametrize("obstacle", ["hook", "lock", "unfinished merge"])
def test_a_branch_that_cannot_move_leaves_every_file_as_it_was(shared, repository, obstacle):
    if obstacle == "hook":
        when_the_branch_moves(repository, "exit 1")
    elif obstacle == "lock":
        repository.write(".git/refs/heads/main.lock", "")
    else:
        repository.write(".git/MERGE_HEAD", repository.git("rev-parse", "HEAD"))
    before = state(repository)
    assert merge(repository, "job", expect=1)[0]["outcome"] == "refused"
    assert (shared.read_text(), state(repository)) == (MINE, before)


def test_a_post_merge_hook_sees_the_work_and_what_is_written_meanwhile_stays(shared, repository):
    hook(repository, "post-merge", "grep -q mine shared.txt && echo meanwhile >> shared.txt")
    merge(repository, "job")
    assert shared.read_text() == f"theirs\n{MINE}meanwhile\n"
    assert repository.git("show", ":shared.txt") == f"{THEIRS}staged"


def test_work_is_carried_over_with_crlf_a_private_mode_and_a_file_that_is_only_announced(shared, repository):
    repository.git("config", "core.autocrlf", "true")
    shared.write_bytes(MINE.replace("\n", "\r\n").encode())
    shared.chmod(0o600)
    repository.write("announced.txt", "Draft")
    repository.git("add", "--intent-to-add", "announced.txt")
    before = repository.git("status", "--porcelain")
    merge(repository, "job")
    assert repository.read("shared.txt") == f"theirs\n{MINE}".replace("\n", "\r\n")
    assert (shared.stat().st_mode & 0o777, repository.git("status", "--porcelain")) == (0o600, before)


def test_what_a_filter_keeps_out_of_git_is_not_lost(shared, repository):
    repository.git("config", "filter.strip.clean", "grep -v output")
    repository.write(".git/info/attributes", "shared.txt filter=strip\n")
    shared.write_text(f"{MINE}output of a notebook\n")
    assert "filter" in merge(repository, "job", expect=1)[0]["detail"]
    assert shared.read_text() == f"{MINE}output of a notebook\n"


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_edits_to_oddly_named_files_ends_with_both_sides(finished, repository, seed):
    generator = random.Random(seed)
    names = ["-rf", ":colon", "new\nline", "tab\t", "caf\udce9", "a b/[c]*", 'é"\\', "plain"]
    for name in names:
        repository.write(name, LINES)
    repository.commit()
    folder, expected = finished("job"), {}
    for name in names:
        theirs, staged, unstaged = (generator.choice(["", word, word]) for word in ("theirs\n", "staged\n", "mine\n"))
        folder.write(name, theirs + LINES)
        repository.write(name, LINES + staged)
        repository.git("--literal-pathspecs", "add", "--", name)
        repository.write(name, LINES + staged + unstaged)
        expected[name] = (theirs + LINES + staged + unstaged, (theirs + LINES + staged).strip())
    folder.commit()
    assert api.merge(["job"], str(repository))[0]["outcome"] == "merged"
    assert {name: (repository.read(name), repository.git("show", f":0:{name}")) for name in names} == expected
    assert repository.git("stash", "list") == ""
