import subprocess

import pytest

from tests.support.sandbox import BIN, CHECKOUT
from tests.support.upstream import GUIDE, picture
from unity_installer.source import hook_code

PATH = ".claude/GUIDE.md"


def test_an_edit_is_merged_with_the_update(app, upstream):
    app.write(PATH, ("\ufeff" + GUIDE.replace("line 2\n", "mine\n")).replace("\n", "\r\n")).chmod(0o600)
    upstream.publish({"GUIDE.md": GUIDE.replace("line 20\n", "theirs\n")})
    assert "merged   .claude/GUIDE.md" in app.unity("update").stdout
    assert app.read(PATH) == GUIDE.replace("line 2\n", "mine\n").replace("line 20\n", "theirs\n")
    assert (app / PATH).stat().st_mode & 0o777 == 0o600


def test_on_a_conflict_the_users_file_stays_beside_the_fresh_one(app, upstream):
    for version, name in (("first", "GUIDE.md.mine"), ("second", "GUIDE.md.2.mine")):
        app.write(PATH, f"my {version}\n")
        upstream.publish({"GUIDE.md": f"their {version}\n"})
        assert f"yours is now .claude/{name}" in app.unity("update").stdout
        assert app.read(PATH) == f"their {version}\n"
    assert (app.read(f"{PATH}.mine"), app.read(f"{PATH}.2.mine")) == ("my first\n", "my second\n")
    assert ".claude/GUIDE.md.2.mine holds your version" in app.unity("doctor", expect=1).stdout


def test_resaving_is_no_edit(app, upstream):
    for name in (PATH, ".claude/commands/go.md"):
        app.write(name, "\ufeff" + app.read(name).replace("\n", "\r\n"))
    assert app.unity_json("update")["files"] == []
    upstream.publish({"GUIDE.md": "all new\n", "commands/go.md": None})
    app.unity("update")
    assert app.read(PATH) == "all new\n"
    assert not (app / ".claude/commands").exists() and not list(app.path.rglob("*.mine"))


def test_a_retired_file_stays_if_edited_and_a_deleted_one_comes_back(app, upstream):
    app.write(PATH, "mine\n")
    (app / ".claude/commands/go.md").unlink()
    upstream.publish({"GUIDE.md": None})
    assert "retired from the template, but you edited it" in app.unity("update").stdout
    assert (app.read(PATH), app.read(".claude/commands/go.md")) == ("mine\n", "Go.\n")


def test_personal_files_are_not_touched(app, upstream, sandbox):
    names = ["commands/own.md", "skills/a/SKILL.md", "unity/note", "agent-memory/x", ".env", "user-context/é.bin"]
    for name in names:
        app.write(f".claude/{name}", b"\xff\r\n" + name.encode()).chmod(0o750)
    app.git("worktree", "add", "-q", ".claude/worktrees/live")
    names.append("worktrees/live/README.md")
    before = picture(app / ".claude", times=True)
    upstream.publish({"commands/go.md": None, "GUIDE.md": "new\n"})
    app.unity("update")
    after = picture(app / ".claude", times=True)
    assert [after[name] for name in names] == [before[name] for name in names]
    assert not list((sandbox.home / ".local").rglob("worktrees"))


def test_a_hand_copy_is_adopted_and_uninstall_puts_it_back(repository, upstream):
    repository.write(PATH, "an older guide\n").chmod(0o600)
    repository.write(".claude/hooks/old.py", "print()\n")
    before = picture(repository)
    repository.unity("install")
    assert (repository.read(PATH), repository.read(f"{PATH}.mine")) == (GUIDE, "an older guide\n")
    repository.unity("uninstall")
    after = picture(repository)
    assert after.pop(".claude/.gitignore") and after == before


@pytest.mark.parametrize("obstacle", ["linked folder", "linked file", "folder", "file", "loop", "repository"])
def test_unity_does_not_write_through_or_over_the_users_arrangements(repository, upstream, sandbox, obstacle):
    outside = sandbox.folder("outside")
    outside.write("go.md", "shared by my projects\n")
    commands = sandbox.folder("work/app/.claude") / "commands"
    if obstacle == "linked folder":
        commands.symlink_to(outside)
    elif obstacle == "loop":
        commands.symlink_to(commands)
    elif obstacle == "repository":
        outside = sandbox.repository("work/app/.claude/commands")
    elif obstacle == "file":
        commands.write_text("a file\n")
    else:
        commands.mkdir()
        (commands / "go.md").mkdir() if obstacle == "folder" else (commands / "go.md").symlink_to(outside / "go.md")
    before = picture(outside)
    assert "skipped  .claude/commands/go.md" in repository.unity("install").stdout
    assert picture(outside) == before


def test_runs_in_parallel_take_turns(repository, upstream, sandbox):
    repository.write(PATH, "mine\n")
    options = {"cwd": repository, "env": sandbox.env, "stdout": subprocess.PIPE, "text": True}
    runs = [subprocess.Popen([BIN / "unity", "install"], **options) for _ in range(4)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0] * 4
    assert sum("conflict" in output for output in outputs) == 1
    assert [path.name for path in repository.path.rglob("*.mine")] == ["GUIDE.md.mine"]
    assert not repository.unity_json("update")["changed"]


def test_update_says_when_the_source_has_newer_hooks(app, upstream, sandbox):
    sandbox.run("cp", "-r", *(CHECKOUT / name for name in hook_code.PATHS), upstream)
    upstream.commit()
    assert app.unity_json("update")["warnings"] == []
    upstream.write("hooks/unity_hooks/newer.py", "")
    upstream.commit()
    assert "newer hooks than this tool" in app.unity("update").stdout
    assert "unity upgrade --source" in app.unity("update", "--shared").stdout
    assert app.unity_json("install")["warnings"] == []  # A team's recorded commit says nothing of what is newer.
    upstream.git("commit", "-q", "--allow-empty", "-m", "Older", env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    assert app.unity_json("update")["warnings"] == []
    upstream.write("pyproject.toml", '[project]\nversion = "99.0"\n')
    upstream.git("commit", "-qam", "Later", env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    assert "newer hooks than this tool" in app.unity("update").stdout
    upstream.write("pyproject.toml", '[project]\nversion = "0.0.1"\n')
    upstream.commit()
    assert app.unity_json("update")["warnings"] == []


def test_a_file_becomes_a_folder_and_a_folder_a_file_in_one_update_and_back(app, upstream):
    before = picture(app)
    upstream.git("rm", "-q", "template/.claude/GUIDE.md", "template/.claude/commands/go.md")
    upstream.publish({"GUIDE.md/part.md": "part\n", "commands": "none\n"})
    assert "skipped" not in app.unity("update").stdout
    assert (app.read(".claude/GUIDE.md/part.md"), app.read(".claude/commands")) == ("part\n", "none\n")
    app.unity("rollback")
    assert picture(app) == before

    app.write(".claude/commands/own.md", "own\n")
    assert "skipped  .claude/commands (it is not a file)" in app.unity("update").stdout
    assert app.read(".claude/commands/own.md") == "own\n"


def test_seeded_memory_follows_its_templates_unless_it_was_edited(repository, upstream, sandbox):
    upstream.publish({"memory-templates/a.md": "A.\n", "memory-templates/b.md": "B.\n"})
    repository.unity("install")
    (memory,) = sandbox.home.glob(".claude/projects/*/memory")
    (memory / "b.md").write_text("Mine.\n")
    upstream.publish({f"memory-templates/{name}.md": "New.\n" for name in "abc"})
    repository.unity("update")
    assert [(memory / f"{name}.md").read_text() for name in "abc"] == ["New.\n", "Mine.\n", "New.\n"]
    repository.unity("rollback")
    assert (memory / "a.md").read_text() == "A.\n"
