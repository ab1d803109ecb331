import pytest

from tests.support.machine import copy_working_tree, new_machine
from tests.support.sandbox import BIN, Sandbox


@pytest.fixture(scope="session")
def origin(tmp_path_factory):
    """The working tree as a repository."""
    origin = Sandbox(tmp_path_factory.mktemp("origin")).folder("unity")
    copy_working_tree(origin)
    origin.git("init", "-q")
    origin.commit()
    return origin


@pytest.fixture
def sandbox(tmp_path, tmp_path_factory):
    return new_machine(tmp_path / "Zoë's machine", tmp_path_factory.getbasetemp() / "uv-cache")


@pytest.fixture
def uv(sandbox):
    (sandbox.bin / "uv").symlink_to(BIN / "uv")
    return sandbox.bin / "uv"


@pytest.fixture
def clone(sandbox, origin):
    clone = sandbox.folder("unity clone")
    clone.git("clone", "-q", origin, ".")
    return clone
