"""How far a loop is followed item by item."""

from __future__ import annotations

from unity_hooks.guard.marks import SOME, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_hooks.guard.trace import Trace

QUIET_ROUNDS = 12
MAX_ROUNDS = 500


def rounds(trace: Trace, items: list[str]) -> Iterator[str]:
    """The first items, or many more once the loop has effects. Then one item stands for the rest."""
    effects_before = len(trace.effects)
    for count, item in enumerate(items):
        if count >= (MAX_ROUNDS if len(trace.effects) > effects_before else QUIET_ROUNDS):
            yield _any_of(items[count:])
            return
        yield item


def _any_of(items: list[str]) -> str:
    folder, slash, _ = items[0].rpartition("/")
    while slash and not all(item.startswith(folder + slash) for item in items):
        folder, slash, _ = folder.rpartition("/")
    rests = [item[len(folder + slash) :] for item in items]
    if any(UNKNOWN in rest or ".." in rest or rest.startswith(("/", "~")) for rest in rests):
        return UNKNOWN
    return folder + slash + SOME
