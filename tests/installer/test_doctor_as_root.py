import os

from tests.support.sandbox import unavailable


def test_asking_the_client_leaves_its_state_to_the_owner_of_the_home(repository, client, sandbox):
    if os.geteuid():
        unavailable("giving files away needs root")
    repository.write(".claude/settings.json", {"model": "opus"})
    os.chown(sandbox.home, 4242, 4242)
    repository.unity("doctor", expect=None)
    assert (sandbox.home / ".claude.json").stat().st_uid == 4242
