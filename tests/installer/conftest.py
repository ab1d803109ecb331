import os

import pytest

from tests.support.upstream import Upstream


@pytest.fixture
def upstream(sandbox):
    """The source of every install in this sandbox."""
    upstream = Upstream(sandbox)
    sandbox.env["UNITY_REPO_URL"] = str(upstream)
    return upstream


@pytest.fixture
def app(repository, upstream):
    repository.unity("install")
    return repository


@pytest.fixture
def in_sandbox(sandbox, upstream, monkeypatch):
    """Give this process the sandbox's environment, for tests that call the installer many times."""
    for name in list(os.environ):
        if not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
