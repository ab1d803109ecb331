"""Programs that Unity cannot see into, and the standing copy that covers them."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.safety.undo.scene import picture
from tests.support.sandbox import Folder
from unity_core import worktree
from unity_safety.undo.checkpoints import entries


def test_what_a_script_destroys_comes_back(scene):
    before = picture(scene.folder)
    scene.prompt()
    tool = scene.hidden("rm -r src drafts data private node_modules; echo > .env")
    scene.before(tool)
    scene.execute(tool)
    told = scene.before("ls").context
    assert len(told) == 1
    assert f"`{tool}` destroyed" in told[0]
    scene.undo()
    assert picture(scene.folder) == before
    assert not {b"from the registry\n", b"compiled\n", b"committed src/util.py\n"} & scene.stored()


def test_work_of_this_very_turn_is_covered(scene):
    scene.prompt()
    scene.edit("src/util.py", "by the Edit tool\n")
    scene.edit("new/file.py", "by the Write tool\n")
    for command in ("echo by the shell > shell.txt", "mv drafts moved", "cp -r private copied"):
        scene.before(command)
        scene.execute(command)
    before = picture(scene.folder)
    scene.run(scene.hidden("rm -r src new shell.txt moved copied"))
    scene.undo()
    assert picture(scene.folder) == before


def test_the_users_work_between_turns_is_covered_and_is_no_commands_doing(scene):
    scene.prompt()
    scene.run(scene.hidden("true"))
    scene.folder.write("notes.txt", "rewritten by hand\n")
    scene.folder.write("README.md", "so is this\n")
    scene.prompt()
    assert (scene.losses(), scene.heard) == ([], [])
    before = picture(scene.folder)
    scene.run(scene.hidden("rm notes.txt README.md"))
    scene.undo()
    assert picture(scene.folder) == before


def test_what_one_program_makes_is_safe_from_the_next(scene):
    make, wipe = scene.hidden("echo made > made.txt; echo formatted > README.md"), scene.hidden("rm made.txt README.md")
    scene.before(make)
    scene.execute(make)
    before = picture(scene.folder)
    scene.run(wipe)
    scene.undo()
    assert picture(scene.folder) == before


def test_a_change_within_one_tick_of_a_coarse_clock_is_seen(scene, monkeypatch):
    monkeypatch.setattr(worktree, "hash", lambda facts: hash((facts[0], facts[3])), raising=False)
    monkeypatch.setattr(entries, "TICK_NS", 10**12)
    scene.run(scene.hidden("true"))
    (scene.folder / "notes.txt").write_text("UNTRACKED NOTES\n")
    scene.run(scene.hidden("rm notes.txt"))
    scene.undo()
    assert scene.folder.read("notes.txt") == "UNTRACKED NOTES\n"


def test_routine_changes_are_not_told(scene):
    scene.run(scene.hidden("echo more >> notes.txt; mv drafts renamed; sed -i s/an/one/ src/main.py; rm -r build"))
    assert scene.heard == []
    assert "notes.txt" not in scene.losses()[0].files


def test_known_and_unknown_parts_of_a_line_are_undone_together(scene):
    before = picture(scene.folder)
    scene.run(f"rm notes.txt && {scene.hidden('rm -r drafts README.md')}")
    scene.undo()
    assert picture(scene.folder) == before


def test_an_overwrite_at_the_turns_end_reaches_the_model_with_the_next_prompt(scene):
    scene.run(scene.hidden("echo other > notes.txt"))
    assert scene.heard[0] in scene.prompt().context
    assert scene.heard[0] not in scene.prompt().context


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_command_in_the_background_that_strikes_later(scene, is_hidden):
    before = picture(scene.folder)
    command = scene.hidden("rm -r drafts") if is_hidden else "rm -r drafts"
    scene.before(command, run_in_background=True)
    scene.before("ls")
    scene.execute(command)
    assert scene.undo().loss.command == command
    assert picture(scene.folder) == before


def test_another_sessions_edit_is_saved_while_a_program_runs(scene):
    tool = scene.hidden("rm -r drafts")
    scene.before(tool)
    scene.other("two").edit("drafts/second.md", "written meanwhile\n")
    scene.other("two").edit("notes.txt", "not the program's doing\n", "Edit")
    scene.execute(tool)
    scene.stop()
    scene.undo()
    assert sorted(os.listdir(scene.folder / "drafts")) == ["chapter.md", "second.md"]
    assert scene.folder.read("notes.txt") == "not the program's doing\n"


def test_each_worktree_and_session_undoes_its_own(scene):
    scene.folder.git("worktree", "add", "-q", ".claude/worktrees/side", "feature/unmerged")
    side = scene.other("two", Folder(scene.folder.sandbox, scene.folder / ".claude/worktrees/side"))
    side.folder.write("side.txt", "edited in the worktree\n")
    side.run(side.hidden("rm side.txt"))
    scene.run("rm notes.txt")
    scene.other("three").run("rm -r drafts")
    assert side.undo().loss.files == ["side.txt"]
    assert side.folder.read("side.txt") == "edited in the worktree\n"
    scene.send("command", "UserPromptExpansion", command_name="undo", command_args="")
    assert (scene.folder / "notes.txt").exists()
    assert not (scene.folder / "drafts").exists()


def test_a_servers_database_does_not_come_back_torn(scene):
    path = scene.folder / "data/app.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as server:
        server.executescript("PRAGMA journal_mode=WAL; INSERT INTO accounts VALUES (200);")
        scene.before(scene.hidden("true"))
        server.execute("DELETE FROM accounts")
        scene.stop()
    scene.undo(scene.losses()[0].id)
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT sum(balance) FROM accounts").fetchone() == (300,)


def test_a_project_that_holds_the_store_does_not_save_it(scene, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(scene.folder / "state"))
    scene.run(scene.hidden("true"))
    first = scene.stored()
    scene.run(scene.hidden("true"))
    assert scene.stored() == first


def test_work_that_is_too_large_is_named_once(scene):
    scene.folder.unity("config", "set", "undo.max_megabytes", "4")
    scene.folder.write("video.mov", os.urandom(5 << 20))
    for _ in range(2):
        assert scene.run(scene.hidden("true")).decision == ""
    assert len(scene.heard) == 1
    assert "video.mov" in scene.heard[0]


def test_after_the_whole_project_is_gone(scene):
    sandbox, clone = scene.folder.sandbox, scene.folder.path.parent / "clone"
    sandbox.run("git", "clone", "-q", scene.folder, clone)
    before = picture(scene.folder)
    scene.before(scene.hidden("true"))
    shutil.rmtree(scene.folder)
    assert "src/util.py" in scene.folder.unity("undo", "--yes", cwd=clone.parent, expect=1).stdout
    after = picture(scene.folder)
    assert after.items() <= before.items()
    assert {".env", "src/main.py", "drafts/chapter.md", "data/app.db"} <= after.keys()


def test_work_that_no_hook_saw_is_covered(scene):
    scene.prompt()
    scene.run(scene.hidden("true"))
    for name in ("by-hand.txt", "src/util.py", "drafts/second.md", "fresh/plan.md"):
        scene.folder.write(name, f"{name}, in the middle of a turn\n")
        before = picture(scene.folder)
        scene.run(scene.hidden(f"rm {name}"))
        scene.undo()
        assert picture(scene.folder) == before


def test_clean_files_come_back_with_the_modes_that_git_does_not_keep(scene):
    scene.folder.write("keys/deploy", "committed, and private\n").chmod(0o600)
    scene.folder.write("keys/run.sh", "true\n").chmod(0o750)
    (scene.folder / "keys").chmod(0o700)
    scene.folder.git("add", "keys")
    scene.folder.git("commit", "-qm", "Keys")
    before = picture(scene.folder)
    scene.prompt()
    scene.run(scene.hidden("rm -r keys"))
    scene.undo()
    assert picture(scene.folder) == before
