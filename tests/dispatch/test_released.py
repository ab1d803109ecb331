"""Records that the first release wrote, and a host that still runs it."""

import subprocess
import sys

import pytest

from tests.support.dispatcher import commit_file
from tests.support.sandbox import CHECKOUT, unavailable

RELEASED = "d7b0c16"
# All that it uses of the one library which this environment lacks.
FILELOCK = """
import contextlib, fcntl

@contextlib.contextmanager
def FileLock(path, timeout, mode):
    with open(path, "a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if timeout else fcntl.LOCK_NB))
        except BlockingIOError:
            raise TimeoutError from None
        yield
"""


@pytest.fixture
def released(sandbox):
    """The released `unity`, from its own source, on this environment's libraries."""
    source = sandbox.folder("released")
    archive = subprocess.run(["git", "archive", RELEASED, "cli", "core", "dispatch"], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        unavailable(f"this checkout lacks commit {RELEASED}")
    subprocess.run(["tar", "-x"], cwd=source, input=archive.stdout, check=True)
    source.write("core/filelock.py", FILELOCK)
    packages = ":".join(f"{source}/{name}" for name in ("cli", "core", "dispatch"))
    script = (
        f"#!/bin/sh\nPYTHONPATH={packages} exec {sys.executable} -c 'from unity_cli.main import main; main()' \"$@\"\n"
    )
    (program := source.write("unity", script)).chmod(0o755)
    return program


def test_a_released_record_is_diffed_followed_up_and_merged(dispatch, sandbox, repository, released, api):
    api.script(commit_file("a.txt", "a\n"))
    for words in (("-n", "old", "-p", "Task.", "--worktree", "--allow", "Bash"), ("wait", "old")):
        sandbox.run(released, "dispatch", *words, cwd=repository)
    assert '"base"' not in (dispatch.store / "old/record.json").read_text()
    assert (dispatch.entry("old")["branch"], dispatch.entry("old")["check"]) == ("worktree-old", None)
    assert "+a" in dispatch("diff", "old").stdout
    api.script(commit_file("b.txt", "b\n"))
    assert dispatch.run("old", "--keep-options")["commit_count"] == 2
    dispatch("merge", "old")
    assert repository.git("ls-files", "*.txt").split() == ["a.txt", "b.txt"]


def test_a_released_host_is_told_to_upgrade_and_starts_nothing_unchecked(remote, far, released, api):
    (program := far.sandbox.home / ".local/bin/unity").unlink()
    program.symlink_to(released)
    for words in (("start", "-p", "x", "--verify", "false"), ("merge", "job")):
        assert "Run `unity upgrade` on both machines" in remote.error(*words)
    assert api.requests == []
