"""The call works through the whole of a list that an earlier one printed. `says` has `PROGRAM|PROGRAM PATTERN`."""

from __future__ import annotations

from unity_hooks.guard.packs.use import Loss, Use
from unity_hooks.guard.packs.words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry

_FILTERS = ("grep", "egrep", "rg", "head", "tail", "jq", "fzf")


def check(use: Use, entry: Entry) -> Loss | None:
    for call in reversed(use.earlier_calls()):
        if call.name in _FILTERS:
            return None
        for programs, _, pattern in (line.partition(" ") for line in entry.says):
            if call.name in programs.split("|") and Words(call.args).fit(pattern):
                return Loss()
    return None
