"""Verdicts that depend on what is really on the disk and in git. No command here is run."""

from tests.support.guard import Setting
from tests.support.sandbox import Folder


def test_a_clean_tree_with_no_stash_has_nothing_to_lose(own_setting):
    own_setting.project.commit()
    own_setting.project.git("stash", "clear")
    for command in ("git reset --hard HEAD~1", "git checkout -- .", "git clean -fd", "git stash clear"):
        assert own_setting.rule(command) == "allow"


def test_staged_work_is_lost_only_to_commands_that_reset_the_index(own_setting):
    own_setting.project.git("add", "src/main.py")
    assert own_setting.rule("git checkout -- src && git restore .") == "allow"
    assert own_setting.rule("git commit -m wip && git reset --hard") == "allow"
    assert own_setting.rule("git checkout HEAD -- src") == "git-discard"
    assert own_setting.rule("git reset --hard") == "git-discard"


def test_work_that_is_popped_from_a_stash_can_be_lost(own_setting):
    own_setting.project.commit()
    assert own_setting.rule("git stash pop && git reset --hard") == "git-stash"


def test_bringing_back_a_deleted_file_loses_nothing(own_setting):
    (own_setting.project / "README.md").unlink()
    assert own_setting.rule("git checkout -- README.md") == "allow"


def test_a_branch_wins_over_a_folder_of_its_name(own_setting):
    assert own_setting.rule("git checkout src") == "git-discard"
    own_setting.project.git("branch", "src")
    assert own_setting.rule("git checkout src") == "allow"


def test_the_question_names_the_files_at_stake(own_setting):
    own_setting.project.write("new/draft é.md", "draft")
    own_setting.project.write(".git/info/exclude", ".env\n")
    own_setting.project.write(".env", "KEY=1")
    project = own_setting.project
    assert own_setting.findings("git clean -f")[0].target == f"notes.txt in {project}"
    assert own_setting.findings("git clean -fd -e '*.txt'")[0].target == f"new/draft é.md in {project}"
    assert own_setting.findings("git clean -fX .env build")[0].target == f".env in {project}"


def test_the_users_git_aliases_are_followed(own_setting):
    own_setting.project.git("config", "alias.undo", "reset --hard")
    own_setting.project.git("config", "alias.wipe", "!git stash clear")
    own_setting.project.git("config", "alias.st", "status")
    assert [own_setting.rule(f"git {name}") for name in ("undo", "wipe", "st")] == ["git-discard", "git-stash", "allow"]


def test_a_forced_push_with_no_refspec_is_judged_by_where_it_lands(own_setting):
    own_setting.project.git("branch", "--set-upstream-to", "origin/main")
    assert own_setting.rule("git push -f") == "allow"
    own_setting.project.git("config", "push.default", "upstream")
    assert own_setting.rule("git push -f") == "protected-branch"


def test_a_broken_repository_gives_a_question(own_setting):
    own_setting.project.write(".git/index", "torn")
    assert "git could not say" in own_setting.findings("git reset --hard")[0].target


def test_links_are_resolved_as_the_command_would(own_setting):
    project = own_setting.project
    (project / "docs").symlink_to("../../Documents")
    (project / "build/up").symlink_to(project.path)
    (project / "loop").symlink_to("loop")
    rules = {
        "rm -rf docs": "allow",
        "rm -rf docs/": "outside-project",
        "rm -rf docs/*": "outside-project",
        "rm docs/thesis.txt": "outside-project",
        "rm -rf docs/../work": "project-root",
        "cd docs/.. && rm -rf build": "allow",
        "cd docs && rm -rf ../work": "project-root",
        "rm -rf build": "allow",
        "rm -rf build/up/.git": "git-dir",
        "rm -rf loop/x": "allow",
    }
    assert {command: own_setting.rule(command) for command in rules} == rules


def test_a_link_in_a_temp_folder_does_not_make_the_project_scratch(own_setting):
    (own_setting.sandbox.root / "tmp/link").symlink_to(own_setting.project.path)
    assert own_setting.rule('rm -rf "$TMPDIR/link"') == "allow"
    assert own_setting.rule('rm -rf "$TMPDIR/link/"') == "project-root"


def test_a_project_and_a_home_under_the_temp_folder_are_still_protected(setting):
    env = {"TMPDIR": str(setting.sandbox.root)}
    rules = {"scratch": "allow", "home/Documents": "outside-project", "home/work/app": "project-root", "*": "home"}
    assert {name: setting.rule(f'rm -rf "$TMPDIR"/{name}', env=env) for name in rules} == rules


def test_in_a_worktree_both_checkouts_are_protected(own_setting):
    main = own_setting.project
    main.git("worktree", "add", "-q", ".claude/worktrees/one", "-b", "one")
    worktree = Folder(main.sandbox, main / ".claude/worktrees/one")
    rules = {
        "rm -rf build && git reset --hard": "allow",
        "rm -rf ../one": "project-root",
        "rm .git": "git-dir",
        f"rm -rf {main}/.git": "git-dir",
        f"rm -rf {main}/src": "outside-project",
    }
    assert {command: own_setting.rule(command, cwd=worktree.path) for command in rules} == rules
    assert own_setting.rule("git worktree remove --force .claude/worktrees/one") == "allow"
    worktree.write("draft.md", "draft")
    assert own_setting.rule("git worktree remove --force .claude/worktrees/one") == "git-discard"


def test_a_folder_with_spaces_and_pattern_characters_is_protected(sandbox, monkeypatch):
    monkeypatch.setenv("HOME", str(sandbox.home))
    setting = Setting(sandbox)
    setting.project.path = setting.project.path.rename(sandbox.home / "work/my [é] app")
    rules = {
        'rm -rf "$PWD"/*': "project-root",
        'rm -rf "$PWD/build"': "allow",
        "rm -rf $PWD/build": "outside-project",
        "rm -rf '../my [e\u0301] app'": "project-root",
        "git restore src": "git-discard",
        "git restore tests": "allow",
    }
    assert {command: setting.rule(command) for command in rules} == rules
