import shutil

import pytest

from tests.support.api import ScriptedApi
from tests.support.client import Client
from tests.support.sandbox import Sandbox


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """Code that runs inside the test process must not find the real home, or a session that runs the tests."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp() / "no-home"))
    for name in ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ID", "CLAUDE_ENV_FILE", "CLAUDE_PID"):
        monkeypatch.delenv(name, raising=False)
    for name in ("CONFIG_HOME", "DATA_HOME", "STATE_HOME", "CACHE_HOME"):
        monkeypatch.delenv(f"XDG_{name}", raising=False)


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture
def repository(sandbox):
    """A git repository without Unity."""
    return sandbox.repository()


@pytest.fixture(scope="session")
def installed_once(tmp_path_factory):
    repository = Sandbox(tmp_path_factory.mktemp("installed")).repository()
    repository.unity("install")
    repository.commit("Ignore .claude")
    return repository


@pytest.fixture
def project(sandbox, installed_once):
    """A clean git repository with Unity in it: a copy of one real install, so its memory is not seeded."""
    project = sandbox.folder("work/app")
    shutil.rmtree(project)  # A `repository` may be there, and git's objects cannot be overwritten.
    shutil.copytree(installed_once, project)
    return project


@pytest.fixture
def api():
    api = ScriptedApi()
    yield api
    api.close()


@pytest.fixture
def client(sandbox, api):
    client = Client(sandbox, api)
    yield client
    client.close()
