"""What the call downloads is run by one of the entry's `names`, so the guard never sees it."""

from __future__ import annotations

from unity_hooks.guard.packs.use import Loss, Use
from unity_hooks.shell.marks import UNKNOWN
from unity_hooks.shell.process import Process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


def check(use: Use, entry: Entry) -> Loss | None:
    call = use.call
    if call.script or not isinstance(call, Process):  # A project's own set-up script is the team's choice.
        return None
    later = use.later_calls()
    for shell in [each for each in later if each.name in entry.names and later[0] in (each, each.parent)]:
        takes_input = "-s" in shell.args or all(arg.startswith("-") for arg in shell.args)
        if (takes_input or shell.args[:2] == ["-c", UNKNOWN]) and not call.output.is_shown:
            return Loss()
    return None
