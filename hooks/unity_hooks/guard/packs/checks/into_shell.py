"""What the call downloads is run by one of the entry's `names`, so the guard never sees it."""

from __future__ import annotations

from unity_hooks.guard.packs.use import Loss, Use
from unity_hooks.shell.marks import UNKNOWN
from unity_hooks.shell.process import Process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry
    from unity_hooks.shell.call import Call


def check(use: Use, entry: Entry) -> Loss | None:
    call = use.call
    if call.script or not isinstance(call, Process):  # A project's own set-up script is the team's choice.
        return None
    later = use.later_calls()
    shells = [each for each in later if each.name in entry.names and later[0] in (each, each.parent)]
    return Loss() if not call.output.is_shown and any(map(_runs_unseen_script, shells)) else None


def _runs_unseen_script(shell: Call) -> bool:
    args = shell.args
    if args[:2] == ["-c", UNKNOWN] or "".join(args[:1]).startswith("/dev/fd/"):
        return True
    only_switches = all(arg.startswith("-") and not arg.startswith("-m") for arg in args)
    return ("-s" in args or args[:1] == ["-"] or only_switches) and shell.stdin is None
