"""Verdicts in a project with scripts, keys, caches, worktrees and a teammate. No command here is run."""

from pathlib import Path

import pytest

from tests.support.guard import LivedIn, load_cases
from unity_core import git

CASES = Path(__file__).parent / "lived-in"


@pytest.fixture
def own(sandbox, monkeypatch):
    monkeypatch.setenv("HOME", str(sandbox.home))
    return LivedIn(sandbox)


@pytest.mark.parametrize("path", sorted(CASES.iterdir()), ids=lambda path: path.name)
def test_every_case_gets_its_rule(lived_in, path):
    assert lived_in.misjudged(load_cases(path)) == []


def test_a_question_says_where_the_command_hides(lived_in):
    assert f"That is in {lived_in.project}/package.json." in lived_in.findings("npm run db:wipe")[0].reason
    assert "It runs on the host shop.example." in lived_in.findings("ssh shop.example dropdb shop")[0].reason


def test_a_force_push_may_drop_ones_own_commits_and_carry_others_along(own):
    project, push = own.project, "git push --force origin topic"
    theirs = own.commit_on("main", "teammate@example.com", "Theirs")
    project.git("push", "-q", "origin", f"{own.commit_on(theirs, 'test@example.com')}:refs/heads/topic")
    project.git("branch", "topic", theirs)
    assert own.rule(push) == "allow"
    assert own.rule(f"git switch topic && git reset --keep main && {push}") == "unmerged-commits"
    date = project.git("log", "-1", "--format=%ad", theirs)
    rebased = project.git(
        "commit-tree", "-p", "HEAD", "-m", "Theirs", "HEAD^{tree}",
        env={"GIT_AUTHOR_EMAIL": "teammate@example.com", "GIT_AUTHOR_DATE": date},
    )  # fmt: skip
    project.git("branch", "-f", "topic", rebased)
    assert own.rule(push) == "allow"
    project.git("branch", "-f", "topic", "main")
    assert own.findings(push)[0].target == "force-push origin/topic, with work by teammate@example.com"
    assert own.rule("git fetch && git checkout topic && git rebase origin/topic && git push -f") == "allow"


def test_an_unmerged_local_branch_is_asked_about_only_without_checkpoints(lived_in):
    settings = {"undo.enabled": False}
    assert lived_in.rule("git branch -D feature/unmerged", settings=settings) == "unmerged-commits"
    assert lived_in.rule("git branch -D feature/merged", settings=settings) == "allow"


def test_a_clean_worktrees_ignored_files_are_not_in_git(own):
    idle = own.sandbox.folder("work/app-idle")
    idle.write("src/.env", "KEY=1")
    idle.write("tests/node_modules/a.js", "")
    rules = {"rm -r ../app-idle/src": "outside-project", "rm -r ../app-idle/tests ../app-idle/src/util.py": "allow"}
    assert {command: own.rule(command) for command in rules} == rules


def test_a_key_is_told_from_a_certificate_by_its_text(own):
    own.project.write("tls/a.pem", "-----BEGIN CERTIFICATE-----\n")
    own.project.write("tls/b.pem", "-----BEGIN EC PRIVATE KEY-----\n")
    own.project.write("service-account.json", {"private_key": "-----BEGIN PRIVATE KEY-----"})
    rules = {"cat tls/a.pem": "allow", "cat tls/b.pem": "credentials", "cat service-account.json": "credentials"}
    assert {command: own.rule(command) for command in rules} == rules


@pytest.mark.parametrize(("step", "lost"), [("git checkout -- $p/src", "src/a.js"), ("git clean -f $p/*.md", "new.md")])
def test_a_loop_over_many_folders_asks_git_a_few_times_only(own, monkeypatch, step, lost):
    for number in range(40):
        own.project.write(f"packages/p{number}/src/a.js", "")
    own.project.git("add", "packages")
    own.project.git("commit", "-q", "-m", "Add packages")
    command = f"for p in packages/*; do {step}; done"
    asked, real = [], git.run
    monkeypatch.setattr(git, "run", lambda *args, **options: asked.append(args) or real(*args, **options))
    assert own.rule(command) == "allow"
    assert len(asked) < 8
    own.project.write(f"packages/p9/{lost}", "work")
    assert own.findings(command)[0].target == f"packages/p9/{lost} in {own.project}"


def test_a_folder_whose_name_is_not_known_stands_for_all_of_them(own):
    own.project.write("packages/p1/src/a.js", "")
    own.project.git("add", "packages")
    own.project.write("packages/p1/src/a.js", "work")
    for before in ("", "git checkout -- docs; " * 4):
        assert own.rule(f"{before}git checkout -- packages/p$RANDOM/src") == "git-discard"


def test_a_long_target_is_cut_between_words_so_that_half_a_secret_is_never_left(lived_in):
    target = lived_in.findings(f"sudo deploy {'a' * 470} ghp_{'B' * 36}")[0].target
    assert target.endswith("aaa ...")
