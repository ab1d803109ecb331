"""Keeping a short run short: it loads only the rows of a table that it needs, and ends without housekeeping."""

from __future__ import annotations

import atexit
import os
import sys
from collections.abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def function_named(dotted_name: str) -> Callable[..., Any]:
    """Imports its module."""
    module, _, name = dotted_name.rpartition(".")
    function: Callable[..., Any] = getattr(__import__(module, fromlist=[name]), name)
    return function


def run_and_leave(program: Callable[[], int]) -> int:
    """For a process's entry point only. Gives the program's exit code."""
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
