"""The parts that a project can install."""

from collections.abc import Iterable

from unity_core.errors import UnityError

SAFETY, WORKFLOW, PERSONAS, DISPATCH = ALL = ("safety", "workflow", "personas", "dispatch")


def in_order(names: Iterable[str]) -> tuple[str, ...]:
    """`safety` is always there."""
    wanted = {SAFETY, *names}
    return tuple(part for part in ALL if part in wanted)


def parse(typed: str) -> tuple[str, ...]:
    names = typed.lower().replace(",", " ").split()
    if unknown := [name for name in names or [""] if name not in (*ALL, "all")]:
        raise UnityError(f"There is no part named {unknown[0]!r}.", fix=f"Choose among {', '.join(ALL)}, or say all.")
    return ALL if "all" in names else in_order(names)
