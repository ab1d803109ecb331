"""All of the call's input is spelled out in the command, so none of it is what was there before."""

from __future__ import annotations

from unity_hooks.guard.packs.use import Loss, Use
from unity_hooks.shell.marks import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


def check(use: Use, entry: Entry) -> Loss | None:
    return Loss() if is_known(use.call.read_input()) else None
