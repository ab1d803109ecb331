"""What Unity says before and after a loss, and which command a plain undo takes back."""

import json
import os
import shutil
import time
from datetime import UTC, datetime

import pytest

from tests.safety.undo.scene import picture
from unity_core.errors import UnityError
from unity_safety.undo.checkpoints import listing


def small_store(scene, megabytes):
    scene.folder.unity("config", "set", "undo.max_megabytes", str(megabytes))


def test_neither_a_count_nor_a_size_keeps_a_file_out(scene):
    for number in range(3100):
        scene.folder.write(f"data/uploads/{number}.png", f"image {number}")
    scene.folder.write("data/rows.csv", b"1,2\n" * (8 << 20))
    before = picture(scene.folder)
    scene.run(scene.hidden("rm -r data"))
    assert "data/uploads/ (3,100 files)" in scene.heard[0]
    assert not scene.undo().missing
    assert picture(scene.folder) == before


def test_the_store_is_filled_by_worth_and_what_did_not_fit_is_said_once_and_at_the_undo(scene):
    small_store(scene, 2)
    for number in range(30):
        scene.folder.write(f"dataset/{number}.bin", os.urandom(100_000 + number))
    scene.folder.write("src/billing/api/invoice.py", "#" * 200_000)
    scene.run(scene.hidden("true"))
    scene.run(scene.hidden("rm -r dataset src"))
    warning, loss = scene.heard
    assert "no copy of dataset/ (" in warning
    assert "brings back" in loss and "src/" in loss and "It cannot bring back dataset/ (" in loss
    said = scene.folder.unity("undo", "--yes", expect=1).stdout
    back = sorted(int(path.stem) for path in (scene.folder / "dataset").iterdir())
    assert back == list(range(len(back))) and 10 < len(back) < 30
    assert f"Not brought back: dataset/ ({30 - len(back)} files)" in said
    assert scene.folder.read("src/billing/api/invoice.py") == "#" * 200_000


def test_a_larger_store_takes_what_was_left_out(scene):
    small_store(scene, 1)
    scene.folder.write("film.mov", film := os.urandom(2 << 20))
    scene.run(scene.hidden("true"))
    small_store(scene, 10)
    scene.run(scene.hidden("rm film.mov"))
    scene.undo()
    assert (scene.folder / "film.mov").read_bytes() == film


def test_past_the_limit_of_names_the_folder_is_named_and_deep_source_is_still_listed(scene, monkeypatch):
    monkeypatch.setattr(listing, "MAX_NAMES", 400)
    for number in range(600):
        scene.folder.write(f"work/data/{number // 20}/{number}.bin", "data")
    scene.folder.write("work/src/a/b/c/d/deep.py", "deep\n")
    scene.run(scene.hidden("rm -r work"))
    assert "no copy of work/data/" in scene.heard[0]
    assert {step.note for step in scene.undo().missing} == {"it had too many files to list"}
    assert scene.folder.read("work/src/a/b/c/d/deep.py") == "deep\n"


@pytest.mark.parametrize("is_hidden", [False, True])
def test_the_line_names_all_that_an_undo_would_touch(scene, is_hidden):
    command = "rm README.md notes.txt"
    scene.run(scene.hidden(command) if is_hidden else command)
    [line] = scene.heard
    assert "does not have: notes.txt." in line and "also puts back README.md." in line


def test_a_plain_undo_goes_back_one_command_at_a_time_and_stops_at_later_work(scene):
    scene.run("sed -i s/notes/words/ notes.txt")
    scene.folder.write("notes.txt", "more work\n")
    scene.run(first := scene.hidden("echo one > src/util.py"))
    scene.run(second := scene.hidden("echo two > src/util.py"))
    scene.edit("README.md", "An edit is passed over\n", "Edit")
    assert [scene.undo().loss.command for _ in range(2)] == [second, first]
    with pytest.raises(UnityError, match=r"later changes to notes\.txt"):
        scene.undo()
    assert [scene.folder.read(name) for name in ("src/util.py", "notes.txt")] == [
        "committed src/util.py\n",
        "more work\n",
    ]


def test_path_goes_back_through_a_files_edits(scene):
    for text in ("one\n", "two\n"):
        scene.edit("notes.txt", text, "Edit")
    for text in ("one\n", "untracked notes\n"):
        scene.undo(None, "notes.txt")
        assert scene.folder.read("notes.txt") == text


def test_a_write_that_was_declined_is_no_loss(scene):
    given = {"file_path": str(scene.folder / ".env"), "content": "A=1\n"}
    scene.send("before-edit", "PreToolUse", tool_name="Write", tool_input=given)
    scene.stop()
    assert scene.losses() == []


@pytest.mark.parametrize(
    ("tool", "given", "effect"),
    [
        ("write_file", {"path": "notes.txt", "content": "new"}, "echo new > notes.txt"),
        ("edit_file", {"path": "notes.txt", "edits": [{"oldText": "notes", "newText": "x"}]}, "echo x > notes.txt"),
        ("move_file", {"source": "README.md", "destination": "notes.txt"}, "mv README.md notes.txt"),
        ("deleteFile", {"filePath": "drafts"}, "rm -r drafts"),
        ("tidy_project", {}, "rm -r drafts .env"),
    ],
)
def test_an_mcp_tool_is_undone(scene, tool, given, effect):
    before = picture(scene.folder)
    assert scene.send("guard", "PreToolUse", tool_name=f"mcp__files__{tool}", tool_input=given).decision == ""
    scene.execute(effect)
    scene.stop()
    assert tool in scene.undo().loss.command
    assert picture(scene.folder) == before


def test_another_checkout_that_a_command_enters(scene):
    api = scene.folder.sandbox.repository("work/api")
    api.write("draft.py", "unsaved\n")
    before = picture(api)
    scene.run(f"cd ../api && {scene.hidden('rm draft.py README.md')}")
    scene.undo()
    assert picture(api) == before


def test_a_hard_reset_that_goes_into_a_submodule(scene):
    library = scene.folder.sandbox.repository("work/library")
    scene.folder.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    scene.folder.git("commit", "-qm", "Library")
    scene.folder.git("config", "submodule.recurse", "true")
    scene.folder.write("lib/README.md", "patched\n")
    scene.run("git reset -q --hard")
    assert scene.folder.read("lib/README.md") == "# App\n"
    scene.undo()
    assert scene.folder.read("lib/README.md") == "patched\n"


def test_a_script_that_resets_a_branch_and_clears_the_stash(scene):
    scene.folder.git("stash", "push", "-qm", "kept aside")
    scene.folder.write("src/util.py", "committed later\n")
    scene.folder.git("commit", "-qm", "Later", "src/util.py")
    tip = scene.folder.git("rev-parse", "HEAD")
    scene.run(scene.hidden("git reset -q --hard HEAD~1; git stash clear"))
    assert "branch feature/x" in scene.heard[0] and "kept aside" in scene.heard[0]
    scene.undo()
    assert scene.folder.git("rev-parse", "feature/x-restored") == tip
    assert scene.folder.read("src/util.py") == "committed later\n"
    assert "kept aside" in scene.folder.git("stash", "list")


@pytest.mark.parametrize(
    "command",
    ["git stash -qu", "git add -A && git commit -qm Work && git switch -q main", "git commit -qam Work --amend"],
)
def test_what_git_takes_in_is_no_loss(scene, command):
    scene.run(command)
    assert (scene.heard, scene.losses()) == ([], [])


@pytest.mark.parametrize(
    ("hook", "command"), [("pre-commit", "git commit -qm x --allow-empty"), ("post-checkout", "git switch -qc y")]
)
def test_a_hook_under_hooks_path(scene, hook, command):
    scene.folder.sandbox.folder("hooks").write(hook, "#!/bin/sh\nrm notes.txt\n").chmod(0o755)
    scene.folder.git("config", "core.hooksPath", "~/hooks")
    scene.run(command)
    assert scene.undo().loss.files == ["notes.txt"]


def test_a_script_that_deletes_the_repository(scene):
    scene.run(scene.hidden("rm -rf .git src"))
    assert "It cannot bring back .git, src/util.py" in scene.heard[0]
    said = scene.folder.unity("undo", "--yes", expect=1).stdout
    assert "Not brought back: .git (" in said and "Not brought back: src/util.py (only git had it)" in said
    assert scene.folder.read("src/main.py") == "an edit that took hours\n"


def test_a_script_that_removes_another_worktree(scene):
    scene.folder.git("worktree", "add", "-q", ".claude/worktrees/side", "feature/unmerged")
    side = scene.folder.sandbox.folder("work/app/.claude/worktrees/side")
    side.write("draft.md", "unsaved\n")
    scene.other("two", side).stop()
    scene.before(scene.hidden("true"))
    shutil.rmtree(side)
    scene.stop()
    scene.undo()
    assert side.read("draft.md") == "unsaved\n"


def test_a_large_table_that_is_overwritten_is_a_loss(scene):
    rows = range(60_000)
    scene.folder.write("data/labels.csv", "".join(f"{row},{row % 7}\n" for row in rows))
    scene.folder.sandbox.folder(".").write("new.csv", "".join(f"{row},{row % 7 + 1}\n" for row in rows))
    scene.run(scene.hidden("cp ~/new.csv data/labels.csv"))
    assert "data/labels.csv" in scene.heard[0]


def test_a_command_that_replaces_its_own_output_gets_no_line(scene):
    tests = scene.hidden("date +%N > data/report.xml")
    for _ in range(3):
        scene.run(tests)
    assert scene.heard == []
    scene.run(scene.hidden("echo other > data/report.xml"))
    assert "data/report.xml" in scene.heard[0]


@pytest.mark.parametrize(
    "commands",
    [
        ["git stash -q", "git stash pop -q"],
        ["git mv src/util.py src/tools.py"],
        ["git merge -q --squash feature/unmerged"],
    ],
)
def test_a_plain_undo_passes_over_what_git_merges_or_renames(scene, commands):
    scene.folder.write("src/util.py", "work\n")
    scene.run("rm notes.txt")
    for command in commands:
        scene.run(command)
    assert scene.undo().loss.files == ["notes.txt"]


def test_what_the_user_saves_after_a_command_has_ended_is_not_its_doing(scene):
    transcript = scene.folder.sandbox.folder(".").write("session.jsonl", "")
    given = {"command": scene.hidden("true")}
    scene.send(
        "guard", "PreToolUse", tool_name="Bash", tool_input=given, tool_use_id="call", transcript_path=str(transcript)
    )
    result = {
        "message": {"content": [{"tool_use_id": "call"}]},
        "timestamp": datetime.fromtimestamp(time.time() - 2, UTC).isoformat(),
    }
    transcript.write_text(json.dumps(result, separators=(",", ":")) + "\n")
    scene.folder.write(".env", "OTHER=1\n")
    scene.stop()
    assert (scene.heard, scene.losses()) == ([], [])
