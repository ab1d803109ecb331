"""Stops the installer at each of its writes in turn, and checks what is left and what the next run makes of it."""

import errno
import itertools
import json
import os
import shutil
import signal
import sys

import pytest

from tests.support.upstream import GUIDE, picture
from unity_core.errors import UnityError
from unity_installer import (
    flow,
    uninstall,
)
from unity_installer.apply import rollback
from unity_installer.target import open_target

WRITES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.symlink"}
USERS_TEXT = [b"KEY=1", b"my own command", b"my way", b"my line", b'"opus"']


def update(project):
    flow.install(flow.InstallRequest("update", ["guard", "statusline"], print, target=str(project)))


COMMANDS = {
    "install": update,
    "update": update,
    "rollback": lambda project: rollback.rollback(str(project)),
    "uninstall": lambda project: uninstall.uninstall(open_target(str(project))),
}


def stop_at(step, disaster, home, command):
    """Run a command in a child that meets disaster at that write under `home`. False if it never got there."""
    if child := os.fork():
        _, status = os.waitpid(child, 0)
        assert os.waitstatus_to_exitcode(status) in (0, 3, -signal.SIGKILL)
        return status != 0
    writes, struck = itertools.count(), []

    def watch(event, arguments):
        opens = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if not (opens or event in WRITES) or not str(arguments[0]).startswith(str(home)):
            return
        if event == "os.mkdir" and os.path.isdir(arguments[0]):
            return
        if disaster == "full disk" and not (opens or event == "os.mkdir"):
            return
        if next(writes) >= step:
            struck.append(event)
            if disaster == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    code = 1
    try:
        sys.addaudithook(watch)
        try:
            command()
        except (UnityError, OSError):
            assert struck
        code = 3 if struck else 0
    finally:
        os._exit(code)


def prepare(project, upstream, name):
    upstream.publish({"memory-templates/note.md": "A note.\n"})
    if name != "install":
        update(project)
    else:  # Over the original template, which leaves the project in the same run.
        for old in ("CLAUDE.md", "ImHanddicapped.txt", "hooks/usage-track.cjs"):
            project.write(f".claude/{old}", "my edit of the original\n")
        project.write(".claude/project-config.json", {"git_flow": {"main_branch": "trunk"}})
    project.write(".claude/.env", "KEY=1\n")
    project.write(".claude/commands/own.md", "my own command\n")
    project.write(".claude/commands/go.md", "my way\n")
    project.write(".claude/GUIDE.md", GUIDE + "my line\n")
    local = project.read_json(".claude/settings.local.json") if name != "install" else {}
    project.write(".claude/settings.local.json", local | {"model": "opus"})
    upstream.publish(
        {"GUIDE.md": "new\n" + GUIDE, "commands/go.md": "Go on.\n", "unity/privacy.json": None, "NEW.md": "new\n"}
    )
    if name in ("rollback", "uninstall"):
        update(project)


@pytest.mark.parametrize(("name", "disaster"), [*((name, "kill") for name in COMMANDS), ("update", "full disk")])
def test_no_interruption_loses_anything_and_the_next_run_finishes(
    repository, upstream, sandbox, in_sandbox, name, disaster
):
    prepare(repository, upstream, name)
    saved = shutil.copytree(sandbox.home, sandbox.root / "saved")
    command = COMMANDS[name]
    command(repository)
    finished, memory = picture(repository), picture(sandbox.home / ".claude")

    for step in itertools.count():
        for folder in ("work/app/.claude", ".local", ".claude"):
            shutil.rmtree(sandbox.home / folder, ignore_errors=True)
            if (saved / folder).exists():
                shutil.copytree(saved / folder, sandbox.home / folder)
        (repository / ".gitignore").unlink(missing_ok=True)
        if name != "install":
            shutil.copy(saved / "work/app/.gitignore", repository)

        if not stop_at(step, disaster, sandbox.home, lambda: command(repository)):
            break
        left = {path: file[0] for path, file in picture(repository).items() if not path.endswith(".unity-tmp")}
        assert [text for text in USERS_TEXT if not any(text in data for data in left.values())] == [], step
        if name == "install":
            copies = [
                *sandbox.home.glob(".local/state/*/original-template/*/CLAUDE.md"),
                repository / ".claude/CLAUDE.md",
            ]
            assert any(copy.exists() and b"my edit" in copy.read_bytes() for copy in copies), step
        assert all(json.loads(data) for path, data in left.items() if path.endswith(".json")), step

        # A rollback or uninstall that was stopped while tidying its backups is done: another would be a second one.
        if name in ("install", "update") or picture(repository) != finished:
            command(repository)
        assert picture(repository) == finished, step
        notes = {path: file for path, file in picture(sandbox.home / ".claude").items() if path.endswith(".md")}
        assert notes == {path: file for path, file in memory.items() if path.endswith(".md")}, step
    assert step > 15


def test_the_run_that_finishes_an_interrupted_one_names_its_mine_files(repository, upstream, sandbox, in_sandbox):
    repository.write(".claude/GUIDE.md", "my way\n")
    stop_at(0, "kill", repository / ".claude/rules", lambda: update(repository))
    assert "yours is now .claude/GUIDE.md.mine" in repository.unity("install").stdout
