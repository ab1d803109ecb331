"""Trying a pack's entries on a call."""

from unity_core.system.startup import function_named
from unity_safety.guard.packs import loading
from unity_safety.guard.packs.use import Danger, Use
from unity_safety.guard.packs.words import parts_of
from unity_safety.guard.scene import Scene
from unity_shell import paths
from unity_shell.call import Call
from unity_shell.machine import CONTAINER, HOST

# For programs that have no pack of their own.
LONG_TAIL = "long-tail"
# A container is made to be thrown away, and nobody else's work runs in it.
_NOT_IN_CONTAINERS = ("machine", "broad-kill")


class Engine:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.entries: dict[str, list[loading.PackEntry]] = {}

    def judge(self, call: Call, program: str, pack: str | None) -> tuple[str, Danger] | None:
        """The rule of the first entry that the call fits, and what it would lose."""
        use = Use(self.scene, call, program)
        if use.words.is_rehearsal:
            return None
        if program not in self.entries:
            self.entries[program] = [entry for entry in loading.entries(pack or LONG_TAIL) if entry.is_for(program)]
        for entry in self.entries[program]:
            if _fits(use, entry) and self._applies(entry.rule, call) and (loss := _checked(use, entry)):
                return entry.rule, Danger(loss.target, loss.harm or entry.would, loss.instead or entry.instead)
        return None

    def _applies(self, rule: str, call: Call) -> bool:
        if not self.scene.in_force(rule) or self.scene.allows(call):
            return False
        if rule in _NOT_IN_CONTAINERS and call.machine.kind == CONTAINER:
            return False
        if not call.script:
            return True

        # As with `sudo`, a script often sets a machine up only where something is missing.
        return not (rule == "machine" and call.conditional) and not is_test_fixture(call, rule)


def _fits(use: Use, entry: loading.PackEntry) -> bool:
    return (
        (not entry.runs or use.words.fit_any(entry.runs))
        and not use.words.fit_any(entry.unless, surely=True)
        and not any(use.call.env.get(name) == value for name, _, value in entry.unless_set)
    )


def _checked(use: Use, entry: loading.PackEntry) -> Danger | None:
    if not entry.check:
        return Danger()
    loss: Danger | None = function_named(f"unity_safety.guard.packs.checks.{entry.check}")(use, entry)
    return loss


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
