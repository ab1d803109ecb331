"""Unity's own commands, some of which would weaken the guard."""

from __future__ import annotations

from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.marks import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.shell.process import Process


def unity(call: Process) -> None:
    arguments = Arguments(call.args)
    command, *words = [word.strip().lower() for word in arguments.operands] or [""]
    if arguments.has("-h", "--help", "--dry-run"):
        return
    if command in ("uninstall", "rollback") and not arguments.has("--list"):
        call.hazard("guard-off")
    elif command == "config" and words and words[0] not in ("get", "list"):
        key, values = "".join(words[1:2]), words[2:]
        switches_on = values in (["true"], ["on"], ["yes"])
        guarding = key.partition(".")[0] == "guard" or key == "git_flow.protected_branches" or not is_known(key)
        if guarding and not switches_on:
            call.hazard("guard-off")
