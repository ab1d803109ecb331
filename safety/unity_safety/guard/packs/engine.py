"""Trying a pack's entries on a call."""

from unity_core.system.startup import function_named
from unity_safety.guard.packs import loading
from unity_safety.guard.packs.use import Danger, Use
from unity_safety.guard.packs.words import word_fits
from unity_safety.guard.scene import Scene
from unity_shell.call import Call
from unity_shell.machine import CONTAINER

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
        plain, pack = Use(self.scene, call, program), pack or LONG_TAIL
        if call.program.only_rehearses if call.program else plain.words.asks_help:
            return None
        if program not in self.entries:
            self.entries[program] = [entry for entry in loading.entries(pack) if entry.is_for(program)]
        for entry in self.entries[program]:
            more_args = [word for name in entry.args_from for word in call.env.get(name, "").split()]
            use = Use(self.scene, call, program, more_args) if more_args else plain
            if not _fits(use, entry) or _is_dry_run(use, pack) or not self._applies(entry.rule, call):
                continue
            if danger := _checked(use, entry):
                danger.harm, danger.instead = danger.harm or entry.would, danger.instead or entry.instead
                return entry.rule, danger
        return None

    def _applies(self, rule: str, call: Call) -> bool:
        if not self.scene.in_force(rule) or self.scene.allows(call):
            return False
        if rule in _NOT_IN_CONTAINERS and call.machine.kind == CONTAINER:
            return False
        if not call.script and not call.program:
            return True
        from unity_safety.guard.packs.fixtures import is_test_fixture

        # As with `sudo`, a script often sets a machine up only where something is missing.
        return not (rule == "machine" and call.conditional) and not is_test_fixture(call, rule)


def _fits(use: Use, entry: loading.PackEntry) -> bool:
    is_confirmed = use.words.fit_any(entry.confirmed) and use.is_answered_yes
    if entry.runs and not use.words.fit_any(entry.runs) and not is_confirmed:
        return False
    if entry.unless_set:  # These entries spare a test environment.
        from unity_safety.guard.packs.live_tests import is_pointed_elsewhere

        if is_pointed_elsewhere(use.call):
            return True
    is_spared = any(word_fits(use.call.env.get(name, ""), value) for name, _, value in entry.unless_set)
    return not is_spared and not use.words.fit_any(entry.unless, surely=True)


def _is_dry_run(use: Use, pack: str) -> bool:
    """Only where the program has one. Some ignore an option that they do not know, and go ahead."""
    is_cmdlet = use.call.parent is not None and use.call.parent.name in ("powershell", "pwsh") and "-" in use.program
    if is_cmdlet and "whatif" in use.words.options:
        return True
    return bool(use.words.options) and use.words.fit_any(loading.dry_runs(pack, use.program))


def _checked(use: Use, entry: loading.PackEntry) -> Danger | None:
    if not entry.check:
        return Danger()
    loss: Danger | None = function_named(f"unity_safety.guard.packs.checks.{entry.check}")(use, entry)
    return loss
