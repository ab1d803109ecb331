import pytest

from tests.support.guard import LivedIn, Setting
from tests.support.sandbox import Sandbox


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
