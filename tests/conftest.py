import shutil

import pytest

from tests.support.api import ScriptedApi
from tests.support.client import Client
from tests.support.forges import Inbox
from tests.support.guard import LivedIn, Setting
from tests.support.sandbox import Sandbox
from unity_hooks.clients import claude_code
from unity_hooks.event import Reply
from unity_hooks.steps import before_tool
from unity_safety.laws import edit, shell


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


@pytest.fixture(scope="session")
def shared_once(tmp_path_factory):
    repository = Sandbox(tmp_path_factory.mktemp("shared")).repository()
    repository.git("branch", "older")
    repository.unity("install", "--shared")
    repository.commit("Add Unity")
    return repository


@pytest.fixture
def shared_project(sandbox, shared_once):
    """As `project`, but git has Unity. The branch `older` is from before that."""
    project = sandbox.folder("work/team")
    shutil.copytree(shared_once, project, dirs_exist_ok=True)
    return project


@pytest.fixture
def api():
    api = ScriptedApi()
    yield api
    api.close()


@pytest.fixture
def inbox(sandbox):
    """Where this home's notifications go."""
    inbox = Inbox()
    sandbox.folder(".config/unity-workflow").write("notify-address", inbox.url)
    yield inbox
    inbox.close()


@pytest.fixture
def client(sandbox, api):
    client = Client(sandbox, api)
    yield client
    client.close()


@pytest.fixture(scope="session")
def setting_once(tmp_path_factory):
    return Setting(Sandbox(tmp_path_factory.mktemp("guard")))


@pytest.fixture
def setting(setting_once, monkeypatch):
    """Shared between tests, so leave it as it is."""
    monkeypatch.setenv("HOME", str(setting_once.sandbox.home))
    return setting_once


@pytest.fixture
def own_setting(sandbox, monkeypatch):
    monkeypatch.setenv("HOME", str(sandbox.home))
    return Setting(sandbox)


@pytest.fixture(scope="session")
def lived_in_once(tmp_path_factory):
    return LivedIn(Sandbox(tmp_path_factory.mktemp("lived-in")))


@pytest.fixture
def lived_in(lived_in_once, monkeypatch):
    """Shared between tests, so leave it as it is."""
    monkeypatch.setenv("HOME", str(lived_in_once.sandbox.home))
    return lived_in_once


@pytest.fixture
def judged(project, monkeypatch):
    """Runs the LAWs in this process, for tables of cases. Commands are only judged, never run."""
    monkeypatch.setenv("HOME", str(project.sandbox.home))

    def judged(command=None, tool="Bash", **tool_input):
        data = {"cwd": str(project), "session_id": "session-1", "tool_name": tool}
        event = claude_code.read(data | {"tool_input": {"command": command} if command else tool_input})
        verdict = Reply()
        if command:
            assert not event.action.trace.problem
            shell.judge(event.action, verdict)
            before_tool.note_printed(event, verdict)
        else:
            edit.judge(event.action, verdict)
        return verdict

    return judged
