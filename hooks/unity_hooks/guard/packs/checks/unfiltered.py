"""The list that the call works through has not been narrowed on its way."""

from __future__ import annotations

from unity_hooks.guard.packs.use import Loss, Use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


_FILTERS = ("grep", "egrep", "rg", "head", "tail", "jq", "fzf")


def check(use: Use, entry: Entry) -> Loss | None:
    return None if any(call.name in _FILTERS for call in use.scene.trace.calls) else Loss()
