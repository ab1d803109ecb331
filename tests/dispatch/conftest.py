import tempfile
from contextlib import suppress

import psutil
import pytest

from tests.support.client import CLAUDE
from tests.support.dispatcher import Dispatcher, filled_worktree, processes_under
from tests.support.gateway import TOKEN, Gateway
from tests.support.sandbox import BIN, Folder, Sandbox, require
from tests.support.servers import ssh_host
from unity_dispatch import records


@pytest.fixture
def dispatch(sandbox, repository, client):
    """Dispatches from a repository without Unity."""
    require("tmux")
    with tempfile.TemporaryDirectory(prefix="unity-") as sockets:  # A socket's path must be short.
        sandbox.env["TMUX_TMPDIR"] = sockets
        yield Dispatcher(client, repository)
        while left := processes_under(sandbox.root):
            for process in left:
                with suppress(psutil.Error):
                    process.kill()


@pytest.fixture
def gateway(sandbox):
    gateway = Gateway()
    sandbox.env |= {"UNITY_NOTIFY_URL": gateway.url, "UNITY_NOTIFY_TOKEN": TOKEN}
    yield gateway
    gateway.close()


@pytest.fixture
def far(sandbox, dispatch):
    """The host `box`: another home, with the project in the same place below it, and `unity` in ~/.local/bin."""
    far = Sandbox(sandbox.root / "far")
    shared = ("ANTHROPIC_", "CLAUDE_", "SLURM_", "TMUX_")
    far.env |= {name: value for name, value in sandbox.env.items() if name.startswith(shared)}
    programs = far.folder(".local/bin")
    (programs / "unity").symlink_to(BIN / "unity")
    (programs / "claude").symlink_to(CLAUDE)
    repository = far.repository()
    with ssh_host(sandbox, far):
        yield repository


@pytest.fixture
def remote(far, client, repository):
    return Dispatcher(client, repository, "--host", "box")


@pytest.fixture
def finished(sandbox, repository, monkeypatch):
    """Makes a settled worktree dispatch that has committed these files, with no client. Gives its worktree."""
    monkeypatch.setenv("HOME", str(sandbox.home))

    def make(name, files=None, **fields):
        made = filled_worktree(repository, name)
        fields = {"status": "succeeded", "worktree": made, "base": repository.git("rev-parse", "HEAD")} | fields
        records.save(records.DispatchRecord(records.folder_of(name), "run", name, made["path"], **fields))
        folder = Folder(sandbox, made["path"])
        for path, content in (files or {}).items():
            folder.write(path, content)
            folder.git("add", "-f", path)
            folder.commit(f"Write {path}")
        return folder

    return make
