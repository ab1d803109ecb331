import pytest

from tests.safety.undo.scene import Scene, furnish


@pytest.fixture
def scene(project, monkeypatch):
    """Unity in a repository with an edit, untracked work, secrets, a database, build output and a side branch."""
    furnish(project)
    project.write(".claude/project-config.local.json", {"laws": {"read-before-edit": "off"}})
    return Scene(project, monkeypatch)
