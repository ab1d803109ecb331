"""Repositories that are not the usual kind, and other ways to name a file."""

import os

import pytest

from tests.safety.undo.scene import Scene, picture


def unborn(sandbox):
    folder = sandbox.folder("work/new")
    folder.git("init", "-q")
    folder.write("src/staged.py", "staged\n")
    folder.git("add", "-A")
    return folder


def sha256(sandbox):
    folder = sandbox.folder("work/new")
    folder.git("init", "-q", "--object-format=sha256")
    folder.write("src/clean.py", "clean\n")
    folder.commit()
    return folder


def converted_line_endings(sandbox):
    folder = sandbox.repository("work/new")
    folder.git("config", "core.autocrlf", "true")
    folder.write("src/windows.py", "one\r\ntwo\r\n")
    folder.commit()
    return folder


def part_of_a_larger_repository(sandbox):
    whole = sandbox.repository("work/mono")
    whole.write("packages/app/src/clean.py", "clean\n")
    whole.commit()
    return sandbox.folder("work/mono/packages/app")


def ignored_by_the_repository_around_it(sandbox):
    sandbox.repository("work").write(".gitignore", "*\n")
    return sandbox.folder("work/new")


def damaged(sandbox):
    folder = sha256(sandbox)
    folder.write(".git/index", "garbage")
    folder.write(".git/config", "[garbage")
    return folder


def in_a_conflict(sandbox):
    folder = sandbox.repository("work/new")
    for branch in ("ours", "theirs"):
        folder.git("switch", "-qc", branch, "main")
        folder.write("src/both.py", f"{branch}\n")
        folder.commit()
    folder.git("merge", "ours", expect=1)
    folder.write("src/both.py", "resolved by hand\n")
    return folder


KINDS = [
    unborn,
    sha256,
    converted_line_endings,
    part_of_a_larger_repository,
    ignored_by_the_repository_around_it,
    damaged,
    in_a_conflict,
]


@pytest.mark.parametrize("make", KINDS)
def test_known_and_unknown_commands_are_undone(sandbox, monkeypatch, make):
    scene = Scene(make(sandbox), monkeypatch)
    scene.folder.write("src/work.py", "unsaved\n")
    before = picture(scene.folder)
    for command in ("rm -r src", scene.hidden("rm -r src")):
        assert scene.run(command).decision == ""
        scene.undo()
        assert picture(scene.folder) == before


def test_powershell(scene):
    call = {"tool_name": "PowerShell", "tool_input": {"command": r"Remove-Item -Recurse -Force .\drafts"}}
    assert "drafts/chapter.md" in scene.send("guard", "PreToolUse", **call).context[0]


def test_a_pipe_among_the_files_stalls_nothing(scene):
    os.mkfifo(scene.folder / "drafts/pipe")
    os.mkfifo(scene.folder / "drafts/chapter.md-wal")
    scene.run(scene.hidden("rm notes.txt; mkfifo notes.txt"))
    scene.run("rm -r drafts")
    scene.undo()
    assert scene.folder.read("drafts/chapter.md") == "the only draft\n"


def test_a_script_on_the_disk_and_a_commit_hook(scene):
    scene.folder.write("tidy.sh", 'rm -r drafts\nrm "$(cat list.txt | rev | rev)"\n')
    scene.folder.write("list.txt", "notes.txt\n")
    scene.folder.write(".git/hooks/pre-commit", "#!/bin/sh\ngit checkout -q src\n").chmod(0o755)
    before = picture(scene.folder)
    for command in ("sh tidy.sh", "git commit -q --allow-empty -m Empty"):
        scene.run(command)
        assert picture(scene.folder) != before
        scene.undo()
        assert picture(scene.folder) == before
