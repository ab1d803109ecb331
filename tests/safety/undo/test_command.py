"""`unity undo`, as a user types it."""

import json
import os
import shutil

from tests.safety.undo.scene import picture
from tests.support.client import Terminal
from tests.support.sandbox import BIN


def test_it_needs_yes_away_from_a_terminal(scene):
    scene.run("rm -r drafts")
    done = scene.folder.unity("undo", expect=1)
    assert "drafts/chapter.md" in done.stdout
    assert "--yes" in done.stderr
    assert not (scene.folder / "drafts").exists()
    assert "restored  drafts/chapter.md" in scene.folder.unity("undo", "--yes").stdout
    assert "nothing to undo" in scene.folder.unity("undo", "--yes", expect=1).stderr


def test_it_previews_and_asks_on_a_terminal(scene):
    scene.run("rm notes.txt")
    terminal = Terminal(scene.folder.sandbox, scene.folder, ["sh", "-c", f"'{BIN}/unity' undo; cat"])
    try:
        terminal.wait_for("Bring these back?")
        assert "restore   notes.txt" in terminal.screen()
        assert not (scene.folder / "notes.txt").exists()
        terminal.type("y")
        terminal.wait_for("Undid")
    finally:
        terminal.close()
    assert scene.folder.read("notes.txt") == "untracked notes\n"


def test_the_list_and_the_store_show_no_secret_of_a_command(scene):
    scene.run("rm notes.txt")
    scene.other("two").run("echo k3y-0f-the-pr0ject > /dev/null; rm -r drafts")
    scene.before("curl -H 'X-Key: k3y-0f-the-pr0ject' localhost --help | " + scene.hidden("true"))
    latest, earlier = scene.folder.unity_json("undo", "--list")
    assert (latest["session"], latest["files"]) == ("two", ["drafts/chapter.md"])
    assert (earlier["command"], earlier["files"]) == ("rm notes.txt", ["notes.txt"])
    assert "echo [secret]" in scene.folder.unity("undo", "--list").stdout
    state = scene.folder.sandbox.home / ".local/state"
    assert not any(b"k3y-0f" in path.read_bytes() for path in state.rglob("*.json"))


def test_id_and_path_choose(scene):
    scene.run("rm -r drafts src")
    scene.run("rm notes.txt")
    number = scene.losses()[1].id
    (scene.folder / "here").mkdir()
    scene.folder.unity("undo", "--yes", "--path", "../src/main.py", cwd=scene.folder / "here")
    assert [path.name for path in (scene.folder / "src").iterdir()] == ["main.py"]
    scene.folder.unity("undo", number, "--yes")
    assert (scene.folder / "drafts/chapter.md").exists()
    assert not (scene.folder / "notes.txt").exists()
    assert "no checkpoint 99" in scene.folder.unity("undo", 99, "--yes", expect=1).stderr
    assert "has nothing at" in scene.folder.unity("undo", number, "--path", "x", "--yes", expect=1).stderr


def test_a_dry_run_shows_the_diff_without_escapes(scene):
    scene.run(r"printf 'new\033[2J\n' > notes.txt")
    before = picture(scene.folder)
    shown = scene.folder.unity("undo", "--dry-run").stdout
    assert "-new\\x1b[2J\n+untracked notes\n" in shown
    assert picture(scene.folder) == before


def test_later_work_is_saved_and_an_undo_can_be_undone(scene):
    scene.run("rm -r drafts notes.txt")
    scene.folder.write("drafts/chapter.md", "written again\n")
    scene.folder.write("drafts/second.md", "later\n")
    later = picture(scene.folder)
    assert "later changes to drafts/chapter.md" in scene.folder.unity("undo", "--yes", expect=1).stderr
    assert "give the ID" in scene.send("command", "UserPromptExpansion", command_name="undo").notices[0]
    assert picture(scene.folder) == later
    done = json.loads(scene.folder.unity("undo", scene.losses()[0].id, "--yes", "--json").stdout)
    assert {"name": "drafts/chapter.md", "action": "replace", "note": "changed since; that is saved first"} in done[
        "steps"
    ]
    assert scene.folder.read("drafts/chapter.md") == "the only draft\n"
    assert scene.folder.read("drafts/second.md") == "later\n"
    scene.folder.unity("undo", done["saved_as"], "--yes")
    assert picture(scene.folder) == later


def test_the_model_cannot_bring_back_looser_settings(scene):
    scene.folder.unity("config", "add", "guard.protected_paths", "one")
    scene.prompt()
    scene.folder.unity("config", "add", "guard.protected_paths", "two")
    scene.prompt()
    wish = ("undo", "--yes", "--path", ".claude/project-config.json")
    assert "only the user" in scene.folder.unity(*wish, env={"CLAUDECODE": "1"}, expect=1).stderr
    assert "two" in scene.folder.read(".claude/project-config.json")
    scene.folder.unity(*wish)
    assert "two" not in scene.folder.read(".claude/project-config.json")


def test_after_a_move_and_with_claude_gone(scene):
    scene.run("rm -r src")
    shutil.rmtree(scene.folder / ".claude")
    moved = scene.folder.path.rename(scene.folder.path.with_name("renamed"))
    scene.folder.unity("undo", "--yes", cwd=moved)
    assert sorted(path.name for path in (moved / "src").iterdir()) == ["main.py", "util.py"]
    assert not scene.folder.path.exists()


def test_what_only_git_had_comes_back_once_git_does(scene):
    sandbox, spare = scene.folder.sandbox, scene.folder.path.with_name("spare")
    sandbox.run("git", "clone", "-q", scene.folder, spare)
    scene.run("rm -r src")
    number = scene.losses()[0].id
    shutil.rmtree(scene.folder)
    done = scene.folder.unity("undo", number, "--yes", "--project", scene.folder, cwd=sandbox.home, expect=1)
    assert "unavailable src/util.py" in done.stdout
    assert scene.folder.read("src/main.py") == "an edit that took hours\n"
    shutil.move(spare / ".git", scene.folder / ".git")
    scene.folder.unity("undo", number, "--yes")
    assert scene.folder.read("src/util.py") == "committed src/util.py\n"


def test_from_a_shell_whose_folder_was_deleted(scene):
    scene.run("rm -r drafts")
    (scene.folder / "drafts").mkdir()
    scene.folder.sandbox.run("bash", "-c", f"cd drafts && rmdir ../drafts && '{BIN}/unity' undo -y", cwd=scene.folder)
    assert scene.folder.read("drafts/chapter.md") == "the only draft\n"


def test_guard_check_says_what_would_be_saved_and_saves_nothing(scene):
    os.truncate(scene.folder.write("film.mov", ""), 2 << 30)
    assert (
        "Saved first, for `unity undo`: drafts/chapter.md."
        in scene.folder.unity("guard", "check", "rm -r drafts").stdout
    )
    assert "uncommitted work is saved first" in scene.folder.unity("guard", "check", "some-tool").stdout
    assert "aved" not in scene.folder.unity("guard", "check", "rm -r build README.md").stdout
    assert "branch" in scene.folder.unity("guard", "check", "git branch -D feature/unmerged").stdout.splitlines()[1]
    stopped = scene.folder.unity_json("guard", "check", "rm film.mov", expect=1)
    assert (stopped["verdict"], stopped["rule"]) == ("ask", "cannot-save")
    assert not scene.store.exists
