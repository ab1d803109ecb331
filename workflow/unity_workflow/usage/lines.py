"""The lines of the usage file, as docs/usage.md describes them. Lines are only ever added."""

from __future__ import annotations

import os
from collections.abc import Callable
from operator import itemgetter

from unity_core import journal
from unity_core.project import Project
from unity_core.system import locks
from unity_workflow.usage import COUNTS, FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

    class Tokens(TypedDict):
        input_tokens: int
        cache_creation_input_tokens: int
        cache_read_input_tokens: int
        output_tokens: int

    class RequestLine(Tokens):
        type: Literal["request"]
        id: str
        reply: str | None  # Tells apart the requests that share an id. Release 0.1.0 wrote none.
        time: str
        session: str
        model: str | None
        source: str
        branch: str | None
        tasks: list[str]

    class ModelCost(Tokens):
        usd: float

    class CostLine(TypedDict):
        type: Literal["cost"]
        time: str
        session: str
        started: int
        usd: float
        models: dict[str, ModelCost]
        unknown_price: bool

    Line = RequestLine | CostLine

counts_of: Callable[[Tokens], tuple[int, int, int, int]] = itemgetter(*COUNTS)


def append(project: Project, lines: list[Line]) -> tuple[bytes, int]:
    """Gives what was added, and the file's size with it."""
    added = journal.as_lines(lines)
    with locks.if_possible(project.state_path("usage.lock")):
        journal.append_lines(project.path(FILE), added)
        return added, os.path.getsize(project.path(FILE))
