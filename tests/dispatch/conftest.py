import tempfile
from contextlib import suppress
from functools import partial

import psutil
import pytest

from tests.support.client import CLAUDE
from tests.support.dispatcher import Dispatcher, finished_dispatch, processes_under
from tests.support.gateway import TOKEN, Gateway
from tests.support.sandbox import BIN, Sandbox, require
from tests.support.servers import ssh_host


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
    monkeypatch.setenv("HOME", str(sandbox.home))
    return partial(finished_dispatch, repository)
