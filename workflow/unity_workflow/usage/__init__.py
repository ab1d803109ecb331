"""Token usage: read from the client's transcripts, kept in `.session-usage.jsonl`, and summed in reports."""

import os
import time
from collections.abc import Sequence

from unity_core.project import Project

FILE = ".session-usage.jsonl"
STATE = "usage"  # Among each session's state.
OFF_SWITCH = ".usage-tracking-disabled"
# Wherever counts are a list or a tuple, they are in this order.
COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def is_on(project: Project) -> bool:
    return not os.path.exists(project.path(OFF_SWITCH))


def hit_ratio(counts: Sequence[int]) -> float | None:
    """The client's formula: cache reads over the whole prompt."""
    uncached, written, read, _ = counts or (0, 0, 0, 0)
    prompt = uncached + written + read
    return read / prompt if prompt else None


def prompt_size(counts: Sequence[int]) -> int:
    uncached, written, read, _ = counts
    return uncached + written + read


def warmth(ratio: float) -> str:
    if ratio >= 0.5:
        return "warm"
    return "partial" if ratio >= 0.2 else "cold"


def percent(ratio: float) -> str:
    """Rounded, but never up into a band that the ratio has not reached."""
    rounded = round(ratio * 100)
    if warmth(rounded / 100) != warmth(ratio):
        rounded -= 1
    return f"{rounded}%"


def timestamp(nanoseconds: int | None = None) -> str:
    """Now or the given time, as the client writes it. Such texts sort by time."""
    seconds, milliseconds = divmod((nanoseconds or time.time_ns()) // 1_000_000, 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{milliseconds:03}Z"
