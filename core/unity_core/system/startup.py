"""Keeping the garbage collector out of a short run, of which it would otherwise take a quarter."""

from __future__ import annotations

import gc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Result = TypeVar("Result")

# More objects than the imports make. A long run still gets its collections.
NEW_OBJECTS_PER_COLLECTION = 100_000


def run_briskly(work: Callable[[], Result]) -> Result:
    gc.set_threshold(NEW_OBJECTS_PER_COLLECTION)
    try:
        return work()
    finally:
        gc.freeze()  # Or the interpreter would go through every object again as it exits.
