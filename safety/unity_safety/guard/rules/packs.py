"""The engine of the rule packs: which entry, if any, each call of a command fits."""

from collections.abc import Iterator

from unity_safety.guard.finding import Finding, spelled
from unity_safety.guard.packs import packs_by_program
from unity_safety.guard.scene import Scene
from unity_shell.call import OPAQUE
from unity_shell.process import Process

_ENDINGS = (".sh", ".bat", ".js", ".phar", ".ps1")
# The starts of the verbs in `packs.words`. Most commands have none, and so load nothing more.
_VERB_HINTS = (
    "del", "destr", "purge", "drop", "wipe", "erase", "termin", "teard", "nuke", "trunc", "deprov", "oblit", "expun",
    "decom", "unpub", "remove", "rm", "flush", "clear", "empty", "reset", "revoke", "archive", "unregister",
)  # fmt: skip


def check(scene: Scene) -> Iterator[Finding]:
    engine = None
    for call in scene.trace.calls:
        program = call.name.partition("@")[0]
        program = program.rpartition(".")[0] if program.endswith(_ENDINGS) else program
        program = "node" if call.program else program  # The pack of any code is that of its interpreters.
        pack = packs_by_program().get(program)
        if not pack and not (call.footprint == OPAQUE and _may_delete(call.argv)):
            continue
        from unity_safety.guard.packs.engine import Engine

        engine = engine or Engine(scene)
        if found := engine.judge(call, program, pack):
            rule, danger = found
            if danger.line and call.program and isinstance(call, Process):
                path, call = call.program.path, call.at_line(danger.line)
                call.script = path
            yield Finding(rule, danger.target or spelled(call), call, harm=danger.harm, instead=danger.instead)
    if "prod" in scene.action.command.lower():
        from unity_safety.guard.packs import live_tests

        yield from live_tests.findings(scene)


def _may_delete(argv: list[str]) -> bool:
    text = " ".join(arg for arg in argv[:17] if len(arg) < 64).lower()
    return any(hint in text for hint in _VERB_HINTS)
