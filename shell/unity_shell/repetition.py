"""How far a loop is followed item by item."""

from collections.abc import Iterator

from unity_shell.marks import SOME, UNKNOWN
from unity_shell.trace import Trace

QUIET_ROUNDS = 12
MAX_LOOP_STEPS = 3_000
MAX_GROUPS = 8


def rounds(trace: Trace, items: list[str]) -> Iterator[str]:
    """The first items, or many more once the loop has effects. Then one item for each folder stands for the rest."""
    effects_before, steps_before = len(trace.effects), trace.budget.steps
    for count, item in enumerate(items):
        spent = trace.budget.steps - steps_before
        if (count >= QUIET_ROUNDS and len(trace.effects) == effects_before) or spent > MAX_LOOP_STEPS:
            groups: dict[str, list[str]] = {}
            for rest in items[count:]:
                groups.setdefault(rest.rpartition("/")[0], []).append(rest)
            for group in groups.values() if len(groups) <= MAX_GROUPS else [items[count:]]:
                yield any_of(group) if len(group) > 1 else group[0]
            return
        yield item


def any_of(items: list[str]) -> str:
    """Text that stands for each of the items."""
    folder, slash, _ = items[0].rpartition("/")
    while slash and not all(item.startswith(folder + slash) for item in items):
        folder, slash, _ = folder.rpartition("/")
    rests = [item[len(folder + slash) :] for item in items]
    if any(UNKNOWN in rest or ".." in rest or rest.startswith(("/", "~")) for rest in rests):
        return UNKNOWN
    return folder + slash + SOME
