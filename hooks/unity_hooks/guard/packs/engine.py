"""Trying a pack's entries on a call."""

from __future__ import annotations

from unity_hooks.guard.packs import loading
from unity_hooks.guard.packs.use import Loss, Use
from unity_hooks.shell.machine import CONTAINER, HOST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.scene import Scene
    from unity_hooks.shell.call import Call

# For programs that have no pack of their own.
LONG_TAIL = "long-tail"
_TEST_NAMES = {"test", "tests", "testing", "e2e", "ci", "integration"}
_ABOUT_THE_MACHINE = ("machine", "broad-kill")
_RESET_BY_TESTS = ("database", "containers")


class Engine:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.packs: dict[str, list[loading.Entry]] = {}

    def judge(self, call: Call, program: str, pack: str | None) -> tuple[str, Loss] | None:
        """The rule of the first entry that the call fits, and what it would lose."""
        use = Use(self.scene, call, program)
        if use.words.is_rehearsal:
            return None
        name = pack or LONG_TAIL
        if name not in self.packs:
            self.packs[name] = loading.entries(name)
        for entry in self.packs[name]:
            applies = self._fits(use, entry) and self.scene.in_force(entry.rule) and not _is_test_fixture(use, entry)
            if applies and (loss := _checked(use, entry)):
                return entry.rule, Loss(loss.target, loss.harm or entry.would, loss.instead or entry.instead)
        return None

    def _fits(self, use: Use, entry: loading.Entry) -> bool:
        named = use.program in entry.programs or any(
            name.endswith("*") and use.program.startswith(name[:-1]) for name in entry.programs
        )
        # A container is made to be thrown away, and nobody else's work runs in it.
        contained = entry.rule in _ABOUT_THE_MACHINE and use.call.machine.kind == CONTAINER
        return (
            named
            and not contained
            and (not entry.runs or use.words.fit_any(entry.runs))
            and not use.words.fit_any(entry.unless)
            and not any(use.call.env.get(name) == value for name, _, value in entry.unless_set)
        )


def _checked(use: Use, entry: loading.Entry) -> Loss | None:
    if not entry.check:
        return Loss()
    module = __import__(f"unity_hooks.guard.packs.checks.{entry.check}", fromlist=["check"])
    loss: Loss | None = module.check(use, entry)
    return loss


def _is_test_fixture(use: Use, entry: loading.Entry) -> bool:
    """The database or the containers that a project's script names as its tests' are there to be reset."""
    if entry.rule not in _RESET_BY_TESTS or use.call.machine.kind == HOST:
        return False
    text = " ".join(use.args).lower()
    names = "".join(char if char.isalnum() else " " for char in text).split()
    return bool(use.call.script) and not _TEST_NAMES.isdisjoint(names)
