"""Root in another user's project and home, as in a container, leaves everything to its owner."""

import os

import pytest

from tests.support.sandbox import unavailable

OWNER = 4242


def everything_in(folder):
    return [folder, *folder.rglob("*")]


@pytest.fixture
def as_root(sandbox, repository, upstream):
    """Runs a command once the home is the other user's, and gives what it left to root."""
    if os.geteuid():
        unavailable("giving files away needs root")
    repository.git("config", "--global", "safe.directory", "*")

    def run(*arguments):
        for path in everything_in(sandbox.home):
            os.lchown(path, OWNER, OWNER)
        repository.unity(*arguments)
        return [path for path in everything_in(sandbox.home) if path.lstat().st_uid != OWNER]

    return run


def test_installs_updates_and_what_comes_back_after_a_wipe(as_root, repository, upstream):
    repository.write(".claude/user-context/deep/me.md", "Mine.\n")
    (repository / ".claude/link.md").symlink_to("user-context/deep/me.md")
    assert as_root("install") == []
    upstream.publish({"new/NEW.md": "New.\n"})
    assert as_root("update") == []
    repository.git("clean", "-qfdx")
    for command in ("install", "rollback"):
        assert as_root(command) == []
    assert repository.read(".claude/link.md") == "Mine.\n"


def test_a_migration_of_tracked_files_and_the_users_hooks(as_root, repository):
    for name in ("ImHanddicapped.txt", "hooks/usage-track.cjs", "settings.local.json"):
        repository.write(f".claude/{name}", "{}")
    repository.commit()
    assert as_root("install", "--migrate") == []
    assert repository.git("ls-files", ".claude") == ".claude/settings.local.json"


def test_a_sparse_checkout(as_root, repository):
    repository.write(".claude/commands/ship.md", "Ship.\n")
    repository.commit()
    repository.git("sparse-checkout", "set", "src")
    assert as_root("install") == []
