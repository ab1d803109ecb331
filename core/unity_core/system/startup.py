"""Sparing a short run the interpreter's housekeeping, which would otherwise take a quarter of its time."""

from __future__ import annotations

import atexit
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# More objects than the imports make. A long run still gets its collections.
NEW_OBJECTS_PER_COLLECTION = 100_000


def run_briskly(program: Callable[[], int]) -> int:
    """For a process's entry point only. Gives the program's exit code."""
    gc.set_threshold(NEW_OBJECTS_PER_COLLECTION)
    codes: list[int] = []
    atexit.register(_leave, codes)  # Registered first, it runs last: after the threads and every other handler.
    codes.append(program())
    return codes[0]


def _leave(codes: list[int]) -> None:
    """Without freeing each object in turn. After an exception or a failed write, the interpreter ends as usual."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError, AttributeError):
        return
    if codes:
        os._exit(codes[0])
