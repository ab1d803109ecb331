"""Commands whose effects can be read from their text."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.safety.undo.scene import picture
from unity_core.errors import UnityError
from unity_safety.undo.checkpoints import saving

DESTROYING = [
    "rm -r src drafts .env data private",
    "cp .env.example .env",
    "sed -i s/hours/days/ src/main.py src/util.py",
    "shred -n1 -z notes.txt",
    "truncate -s0 notes.txt",
    "ln -sf README.md notes.txt",
    "mv README.md notes.txt",
    "mv drafts old && rm -r old",
    "mv notes.txt a && mv a b && rm b",
    "ln -s nowhere link && mv notes.txt link && rm link",
    "rm -r drafts && echo now a file > drafts",
    "rm notes.txt && mkdir notes.txt && echo inside > notes.txt/file",
    "rm -r drafts && ln -s src drafts",
    "find . -name '*.md' -delete",
    "find drafts -type f -delete",
    "git reset -q --hard",
    "git checkout -q -- src",
    "git checkout -q feature/unmerged -- src",
    "git rm -rfq src",
    "git mv -f README.md notes.txt",
    "git clean -fdq",
    "git clean -fdqx private/plan.md",
    "git clean -fdqX data private",
]


@pytest.mark.parametrize("command", DESTROYING)
def test_every_byte_comes_back(scene, command):
    before = picture(scene.folder)
    scene.run(command)
    assert picture(scene.folder) != before
    scene.undo()
    assert picture(scene.folder) == before


def test_only_what_git_lacks_is_copied(scene):
    scene.before("rm -r src node_modules .env.example")
    assert scene.stored() == {b"an edit that took hours\n"}


@pytest.mark.parametrize("command", ["ls -la && cat .env | grep KEY", "git status", "rm missing", "echo > /dev/null"])
def test_a_command_that_risks_nothing_makes_no_store(scene, command):
    scene.before(command)
    assert not scene.store.exists


def test_a_refused_or_rehearsed_command_saves_nothing(scene):
    assert scene.before("rm -rf drafts .git").decision == "deny"
    scene.folder.unity("guard", "check", "rm -rf drafts")
    assert not scene.store.exists


def test_the_loss_is_told_once_and_only_if_it_is_one(scene):
    for harmless in (
        "rm README.md",
        "rm -r build",
        "sed -i s/hours/days/ src/main.py",
        "mv notes.txt a; echo b > notes.txt",
    ):
        scene.run(harmless)
    assert scene.heard == []
    reply = scene.run("rm -r drafts")
    assert scene.heard == reply.context
    assert "drafts/chapter.md" in scene.heard[0]
    assert f"unity undo {scene.losses()[0].id}" in scene.heard[0]


def test_a_command_that_was_declined_is_no_loss(scene):
    scene.run("rm notes.txt")
    assert scene.before("git reset --hard").decision == "ask"
    scene.stop()
    scene.folder.write("src/main.py", "later work\n")
    assert scene.undo().loss.files == ["notes.txt"]
    assert scene.folder.read("src/main.py") == "later work\n"


def test_modes_links_empty_folders_and_odd_names(scene):
    odd = scene.folder / "odd"
    for name in ("-rf", "a b\nc", "é*?[x]", ":(top)", os.fsdecode(b"\xff\xfe"), "x" * 255, "dist/kept.txt"):
        scene.folder.write(f"odd/{name}", os.fsencode(name))
    (odd / "empty/deeper").mkdir(parents=True)
    (odd / "empty").chmod(0o750)
    (odd / "-rf").chmod(0o711)
    (odd / "dangling").symlink_to("nowhere")
    (odd / "to-src").symlink_to("../src")
    os.link(odd / "-rf", odd / "twin")
    scene.folder.write("odd/nothing", "")
    before = picture(scene.folder)
    scene.run("rm -r odd")
    assert all(name.isprintable() for name in scene.undo().loss.files)
    assert picture(scene.folder) == before
    assert (odd / "twin").samefile(odd / "-rf")


def test_writing_through_links_is_undone_for_every_name(scene):
    os.link(scene.folder / "notes.txt", scene.folder / "twin.txt")
    (scene.folder / "link.md").symlink_to("drafts/chapter.md")
    before = picture(scene.folder)
    scene.run("echo gone > twin.txt; echo gone > link.md")
    scene.undo()
    assert picture(scene.folder) == before


def test_a_folder_copied_over_another(scene):
    scene.folder.write("fresh/chapter.md", "a blank page\n")
    scene.run("cp -r fresh/. drafts")
    scene.undo()
    assert scene.folder.read("drafts/chapter.md") == "the only draft\n"


@pytest.mark.parametrize("limit", [saving.MAX_COMPARED, 0], ids=["few files", "many files"])
def test_edits_that_git_status_hides(scene, monkeypatch, limit):
    monkeypatch.setattr(saving, "MAX_COMPARED", limit)
    folder = scene.folder
    folder.git("config", "filter.strip.clean", "grep -v OUTPUT")
    folder.write("lib/.gitattributes", "*.nb filter=strip\n*.bat text eol=crlf\n")
    for name in ("assumed", "skipped", "cell.nb", "clean", "deleted"):
        folder.write(f"lib/{name}", "code\n")
    folder.write("lib/cell.nb", "code\nOUTPUT of a long run\n")
    folder.write("lib/run.bat", "one\r\ntwo\r\n")
    folder.write("lib/tool", "#!/bin/sh\n").chmod(0o755)
    (folder / "lib/link").symlink_to("clean")
    folder.git("add", "lib")
    folder.git("commit", "-qm", "Library")
    folder.git("update-index", "--assume-unchanged", "lib/assumed")
    folder.git("update-index", "--skip-worktree", "lib/skipped")
    for name in ("assumed", "skipped", "new/file"):
        folder.write(f"lib/{name}", f"work in {name}\n")
    (folder / "lib/deleted").unlink()
    (folder / "lib/empty").mkdir()
    before = picture(folder)
    scene.run("rm -r lib")
    assert b"code\n" not in scene.stored()
    scene.undo()
    assert picture(folder) == before


def test_a_tracked_edit_and_a_secret_among_build_output(scene):
    scene.folder.write("build/config.js", "committed\n")
    scene.folder.git("add", "-f", "build/config.js")
    scene.folder.git("commit", "-qm", "Config")
    scene.folder.write("build/config.js", "edited\n")
    scene.folder.write("build/.env", "TOKEN=1\n")
    scene.run("rm -r build")
    scene.undo()
    assert sorted(os.listdir(scene.folder / "build")) == [".env", "config.js", "out.js"]
    assert scene.folder.read("build/config.js") == "edited\n"


def test_an_ignored_folder_is_output_only_where_that_is_plain(scene):
    scene.folder.write(".git/info/exclude", "out/\nvendor/\n")
    for name in ("lab/out/result.csv", "web/out/page.html", "web/package.json", "web/composer.json"):
        scene.folder.write(name, name)
    scene.folder.sandbox.repository("work/app/web/vendor/fork")
    scene.run("rm -rf lab/out web/out web/vendor")
    scene.undo()
    assert (scene.folder / "lab/out/result.csv").exists()
    assert (scene.folder / "web/vendor/fork/.git/HEAD").exists()
    assert not any("web/out" in line.partition("`unity undo")[0] for line in scene.heard)


def test_a_repository_inside_comes_back_with_its_history(scene):
    theme = scene.folder.sandbox.repository("work/app/libs/theme")
    theme.git("branch", "build")
    theme.write("README.md", "edited\n")
    before = picture(theme, without=())
    scene.run("rm -rf libs")
    scene.undo()
    assert picture(theme, without=()) == before


def test_a_submodule_keeps_its_edits(scene):
    upstream = scene.folder.sandbox.repository("work/upstream")
    upstream.write("clean.txt", "in the submodule's history\n")
    upstream.commit()
    scene.folder.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", upstream, "vendor/lib")
    scene.folder.write("vendor/lib/README.md", "patched\n")
    before = picture(scene.folder)
    scene.run("rm -rf vendor")
    assert b"in the submodule's history\n" not in scene.stored()
    scene.undo()
    assert picture(scene.folder) == before


def test_a_database_comes_back_with_its_own_journal_and_no_other(scene):
    path = scene.folder / "data/app.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as live:
        live.executescript("PRAGMA journal_mode=WAL; INSERT INTO accounts VALUES (200);")
        crashed = {name: (scene.folder / f"data/{name}").read_bytes() for name in ("app.db", "app.db-wal")}
    for name, data in crashed.items():
        scene.folder.write(f"data/{name}", data)
    scene.run("sqlite3 data/app.db 'DELETE FROM accounts'")
    scene.undo()
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT sum(balance) FROM accounts").fetchone() == (300,)

    scene.run("rm data/app.db")
    scene.folder.write("data/app.db-wal", crashed["app.db-wal"])
    scene.undo(scene.losses()[0].id)
    assert os.listdir(scene.folder / "data") == ["app.db"]


def test_a_file_outside_the_project(scene):
    home = scene.folder.sandbox.folder(".")
    home.write(".ssh/config", "Host work\n")
    scene.run("cp README.md ~/.ssh/config")
    scene.undo()
    assert home.read(".ssh/config") == "Host work\n"


def test_a_folder_with_no_git(scene):
    shutil.rmtree(scene.folder / ".git")
    before = picture(scene.folder)
    scene.run("rm -r src")
    scene.run(scene.hidden("rm README.md"))
    scene.undo()
    scene.undo()
    assert picture(scene.folder) == before
    with pytest.raises(UnityError, match="nothing to undo"):
        scene.undo()


def test_a_delete_of_many_clean_files_keeps_their_modes(scene, monkeypatch):
    monkeypatch.setattr("unity_safety.undo.checkpoints.saving.MAX_COMPARED", 1)
    scene.folder.write("src/keys/deploy", "committed, and private\n").chmod(0o600)
    (scene.folder / "src/keys").chmod(0o700)
    scene.folder.git("add", "src/keys")
    scene.folder.git("commit", "-qm", "Keys")
    (scene.folder / "src").chmod(0o750)
    before = picture(scene.folder)
    scene.run("rm -r src")
    scene.undo()
    assert picture(scene.folder) == before


def test_clearing_away_what_is_empty_is_not_asked_about(scene):
    os.truncate(scene.folder.write("data/huge.bin", ""), 2 << 30)
    assert scene.before("find data -type d -empty -delete").decision == ""
    assert scene.before("find data ! -empty -mtime +3 -delete").decision == "ask"
