"""The store's limits, its privacy, and what kills, full disks and other sessions do to it."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import time
from hashlib import sha256
from pathlib import Path

import pytest

from tests.safety.undo.scene import picture
from tests.support.harness import PlayedSession
from tests.support.sandbox import BIN, unavailable
from unity_core.errors import UnityError
from unity_core.system import platforms
from unity_safety.undo.checkpoints import own_files, standing, store
from unity_safety.undo.checkpoints.running import all_running
from unity_shell import limits

DAY = 86400


def on_disk(scene):
    return sum(path.stat().st_size for path in Path(scene.store.folder).rglob("*") if path.is_file())


def test_it_is_the_owners_alone_and_holds_each_content_once(scene):
    data = os.urandom(300_000)
    for name in ("a.bin", "b.bin"):
        scene.folder.write(name, data)
        scene.run(f"rm {name}")
    assert len(data) < on_disk(scene) < 2 * len(data)
    assert store.size(scene.project.root) > len(data)
    assert not [path for path in (Path(store.home()), *Path(store.home()).rglob("*")) if path.stat().st_mode & 0o077]
    assert store.forget(scene.project.root)
    assert not scene.store.exists


def test_the_oldest_give_way_but_not_within_a_day(scene, monkeypatch):
    scene.folder.unity("config", "set", "undo.max_megabytes", "2")
    now, versions = time.time(), [os.urandom(700_000) for _ in range(3)]
    for number in (0, 1):
        scene.folder.write(f"{number}.bin", versions[number])
        assert scene.run(f"rm {number}.bin").decision == ""
    scene.folder.write("2.bin", versions[2])
    for command in ("rm 2.bin", scene.hidden("rm 2.bin")):
        reply = scene.before(command)
        assert reply.decision == "ask" and "2.bin cannot be saved, as losses of the last 24 hours" in reply.reason
    assert scene.stored() >= set(versions[:2])
    monkeypatch.setattr(time, "time", lambda: now + DAY + 60)
    assert scene.run("rm 2.bin").decision == ""
    assert on_disk(scene) <= 2 << 20
    assert [loss.files for loss in scene.losses()] == [["2.bin"], ["1.bin"]]


def test_what_does_not_fit_is_asked_about_and_pushes_nothing_out(scene):
    scene.folder.unity("config", "set", "undo.max_megabytes", "1")
    scene.run("rm notes.txt")
    scene.folder.write("drafts/film.mov", os.urandom(2 << 20))
    reply = scene.run("rm -r drafts")
    assert reply.decision == "ask"
    assert "drafts/film.mov" in reply.reason
    assert "undo.max_megabytes" in reply.reason
    assert [loss.files for loss in scene.losses()] == [["drafts/chapter.md", "drafts/film.mov"], ["notes.txt"]]
    assert [step.name for step in scene.undo().missing] == ["drafts/film.mov"]


def test_under_yolo_the_question_is_a_refusal(scene):
    scene.folder.unity("config", "set", "undo.max_megabytes", "1")
    scene.folder.write("film.mov", os.urandom(2 << 20))
    PlayedSession(scene.folder, scene.session).command("yolo")
    assert scene.before("rm film.mov").decision == "deny"


def test_later_work_that_cannot_be_saved_is_not_overwritten(scene):
    scene.folder.unity("config", "set", "undo.max_megabytes", "1")
    scene.run("rm notes.txt")
    scene.folder.write("notes.txt", later := os.urandom(2 << 20))
    with pytest.raises(UnityError, match="cannot be saved"):
        scene.undo(scene.losses()[0].id)
    assert (scene.folder / "notes.txt").read_bytes() == later


def test_out_of_time_it_asks(scene, monkeypatch):
    monkeypatch.setattr(limits.Budget, "seconds_left", lambda _: 1.4)
    reply = scene.before("rm -r drafts")
    assert (reply.decision, "time ran out" in reply.reason) == ("ask", True)


def test_on_a_full_disk_it_names_the_file_and_lets_output_go(scene, monkeypatch):
    scene.prompt()

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(store.Store, "create", full)
    assert scene.before("rm -r build").decision == ""
    assert "notes.txt cannot be saved" in scene.before("rm notes.txt").reason


def test_switched_off_it_saves_nothing(scene):
    scene.folder.unity("config", "set", "undo.enabled", "false")
    scene.run("rm notes.txt")
    assert not scene.store.exists


def test_old_checkpoints_go_also_those_of_a_project_that_is_gone(scene, monkeypatch):
    gone = scene.other("two", scene.folder.sandbox.repository("work/gone"))
    gone.folder.write("old.txt", "old\n")
    gone.before("rm old.txt")
    gone_store = gone.store
    shutil.rmtree(gone.folder)
    scene.run("rm notes.txt")
    now = time.time()
    for days, kept in ((13, True), (15, False)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        scene.send("session-start", "SessionStart", source="startup")
        assert (bool(scene.losses()), b"untracked notes\n" in scene.stored(), gone_store.exists) == (kept,) * 3


def test_a_newer_format_is_left_alone(scene):
    scene.run("rm notes.txt")
    path = Path(scene.store.path("store.json"))
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 3}))
    assert "newer Unity" in scene.before("rm -r drafts").reason


def test_a_damaged_copy_is_never_written_over_a_file(scene):
    scene.run("echo later > notes.txt")
    for path in Path(scene.store.path("objects")).glob("*/*"):
        path.write_bytes(path.read_bytes().replace(b"untracked", b"UNTRACKED"))
    assert "Undo cannot read" in scene.folder.unity("doctor", expect=1).stdout
    assert [step.action for step in scene.undo().steps] == ["unavailable"]
    assert scene.folder.read("notes.txt") == "later\n"


def in_a_child_that_fails_at(step, failure, action):
    """Tells whether the action got through before its `step`th rename, which is where each write takes effect."""
    if not (child := os.fork()):
        replace, count = platforms.replace, itertools.count()

        def failing(source, destination):
            if next(count) < step:
                return replace(source, destination)
            if failure == "kill":
                os._exit(1)
            raise OSError(errno.ENOSPC, "No space left on device")

        platforms.replace = failing
        try:
            os._exit(0 if action() else 1)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("failure", ["kill", "full disk"])
def test_a_failure_at_any_write_leaves_it_usable(scene, failure):
    start = picture(scene.folder)
    scene.run("rm .env")
    command = f"rm -r drafts; echo new > notes.txt; {scene.hidden('rm src/main.py')}"
    for step in itertools.count():
        if in_a_child_that_fails_at(step, failure, lambda: not scene.before(command).decision and all_running()):
            break
    assert step > 2
    (scene.folder / ".claude/.unity-state/hook-failures.jsonl").unlink(missing_ok=True)
    scene.execute(command)
    scene.stop()
    number = scene.losses()[0].id
    for step in itertools.count():
        if in_a_child_that_fails_at(step, failure, lambda: scene.undo(number)):
            break
    scene.undo(None, ".env")
    assert picture(scene.folder) == start
    assert b"new\n" in scene.stored()
    assert not list(Path(scene.store.folder).rglob("*.unity-tmp"))


def test_sessions_save_at_once_while_the_store_is_pruned(scene):
    scene.folder.unity("config", "set", "undo.max_megabytes", "3")
    scene.folder.write("old.bin", os.urandom(2_000_000))
    scene.run("rm old.bin")
    heading = Path(scene.store.path("checkpoints", f"{scene.losses()[0].id}.json"))
    heading.write_text(json.dumps(json.loads(heading.read_text()) | {"time": time.time() - 2 * DAY}))
    shared, hooks = os.urandom(300_000), []
    for number in range(4):
        scene.folder.write(f"part{number}/shared", shared)
        scene.folder.write(f"part{number}/own", os.urandom(300_000))
        hooks.append(subprocess.Popen([BIN / "unity-hook", "guard"], stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    before = picture(scene.folder)
    for number, hook in enumerate(hooks):
        call = {"tool_name": "Bash", "tool_input": {"command": f"rm -r part{number}"}, "session_id": str(number)}
        hook.stdin.write(json.dumps(call | {"hook_event_name": "PreToolUse", "cwd": str(scene.folder)}).encode())
        hook.stdin.flush()
    assert not any(b"permissionDecision" in hook.communicate()[0] for hook in hooks)
    scene.execute("rm -r part?")
    for _ in hooks:
        scene.undo()
    assert picture(scene.folder) == before


def own(root):
    return {file.name: file.link or Path(file.source).read_text() for file in own_files.before_wipe(str(root))}


def test_the_users_files_in_claude_outlive_a_wipe_a_reinstall_and_a_move(scene):
    scene.folder.write(".claude/.env", "A=1\n")
    scene.prompt()
    scene.folder.write(".claude/.env", "A=2\n")
    scene.stop()
    assert own(scene.folder) == {}
    shutil.rmtree(scene.folder / ".claude")
    assert own(scene.folder)[".env"] == "A=2\n"
    scene.folder.unity("install")
    scene.prompt()
    moved = scene.folder.path.rename(scene.folder.path.with_name("moved"))
    assert own(moved)[".env"] == "A=2\n"
    assert own_files.earlier_root(str(moved)) == str(scene.folder)


def test_another_project_never_takes_over_a_store(scene):
    scene.run("rm .env")
    clone = scene.folder.path.with_name("clone")
    scene.folder.sandbox.run("git", "clone", "-q", scene.folder, clone)
    shutil.rmtree(scene.folder)
    assert not store.Store(str(clone)).exists


DAMAGE = {
    "garbage": lambda lines: [b"\xff{not json\n", *lines[1:]],
    "another form": lambda lines: [b'["a list"]\n', b'{"path": 3, "kind": "file"}\n', *lines[1:]],
    "cut short": lambda lines: lines[1:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_list_breaks_nothing_else_and_is_named(scene, damage):
    scene.run("rm .env")
    scene.run("rm notes.txt private/plan.md")
    number = scene.losses()[0].id
    path = Path(scene.store.path("checkpoints", f"{number}.entries"))
    path.write_bytes(b"".join(DAMAGE[damage](path.read_bytes().splitlines(keepends=True))))
    listing = scene.folder.unity("undo", "--list").stdout
    assert "its list is damaged" in listing and "rm .env" in listing
    assert f"checkpoints: {number}." in scene.folder.unity("doctor", expect=1).stdout
    assert "its list is damaged" in scene.folder.unity("undo", "--yes", expect=1).stdout
    assert (scene.folder / "private/plan.md").exists()
    assert scene.undo().loss.files == [".env"]


def damage_objects(scene):
    for path in Path(scene.store.path("objects")).glob("*/*"):
        path.write_bytes(path.read_bytes().replace(b"untracked", b"UNTRACKED"))


def test_a_damaged_copy_is_not_used_for_a_new_save(scene):
    scene.prompt()
    damage_objects(scene)
    scene.run("rm notes.txt")
    scene.undo()
    assert scene.folder.read("notes.txt") == "untracked notes\n"


def test_a_damaged_copy_is_not_promised(scene):
    scene.before(tool := scene.hidden("rm notes.txt"))
    damage_objects(scene)
    scene.execute(tool)
    assert "cannot be brought back" in scene.before("ls").context[0]


def test_on_a_full_disk_a_missing_file_comes_back(project):
    script = f"""
        set -e
        mount -t tmpfs -o size=4m tmpfs disk
        cp -a '{project}' disk/app && cd disk/app
        export XDG_STATE_HOME="$PWD/../state" TMPDIR="$PWD/.."
        head -c 300000 /dev/urandom > film.mov && sha256sum film.mov
        printf '{{"cwd": "%s", "tool_name": "Bash", "tool_input": {{"command": "rm film.mov"}}}}' "$PWD" |
            '{BIN}/unity-hook' guard >/dev/null
        rm film.mov
        cat /dev/zero > ../filler || true
        '{BIN}/unity' undo --yes >&2 && sha256sum film.mov
    """
    project.sandbox.folder("disk")
    if project.sandbox.run("unshare", "-rm", "true", expect=None).returncode:
        unavailable("this machine allows no mount namespace")
    before, after = project.sandbox.run("unshare", "-rm", "bash", "-c", script).stdout.splitlines()
    assert before == after


def test_uninstall_says_that_copies_remain_and_how_to_remove_them(scene):
    scene.prompt()
    said = scene.folder.unity("uninstall").stdout
    assert ".env" in said and scene.store.folder in said and "unity uninstall --purge" in said
    scene.folder.unity("uninstall", "--purge", "--yes")
    assert not scene.store.exists


def test_a_standing_copy_of_format_1_still_gives_back_a_file(scene):
    scene.prompt()
    path, data = Path(standing.file_of(scene.store, str(scene.folder), "json")), b"untracked notes\n"
    entry = {"path": "notes.txt", "kind": "file", "content": sha256(data).hexdigest(), "mode": 0o644, "size": len(data)}
    path.write_text(json.dumps({"listed": 1, "changed": [], "announced": [], "saved": [entry | {"stamp": 7}]}))
    (scene.folder / "notes.txt").unlink()
    scene.undo(None, "notes.txt")
    assert scene.folder.read("notes.txt") == data.decode()
