"""Telling the database and the containers of a project's tests, which are there to be reset, from the real ones."""

from unity_safety.guard.packs.words import parts_of
from unity_shell import paths
from unity_shell.call import Call
from unity_shell.machine import HOST

_TEST_WORDS = {"test", "tests", "testing", "testdb", "e2e", "ci", "integration"}
_TELLING_VARIABLES = ("NODE_ENV", "APP_ENV", "DATABASE_URL", "PGDATABASE", "COMPOSE_PROJECT_NAME", "COMPOSE_FILE")


def is_test_fixture(call: Call, rule: str) -> bool:
    """Only a script on the disk counts. A test script may reset the real database, so for that its name is no sign."""
    if not call.script or call.machine.kind == HOST or rule not in ("database", "containers"):
        return False
    texts = [call.env.get(name, "") for name in _TELLING_VARIABLES]
    caller: Call | None = call
    while caller:
        is_shell = "-c" in caller.args[:1] and caller is not call  # It holds the rest of the script too.
        if not is_shell and (caller.script or rule == "containers"):
            texts += caller.args
        caller = caller.parent
    if rule == "containers":
        texts.append(paths.name_of(call.script))
    return not _TEST_WORDS.isdisjoint(parts_of(" ".join(texts)))
