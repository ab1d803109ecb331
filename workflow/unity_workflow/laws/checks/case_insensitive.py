"""A new path that differs only in case from another, and a rename that changes only the case."""

from __future__ import annotations

import os
from functools import cache

from unity_core.paths import lineage
from unity_safety.laws.call import ToolCall, name_in
from unity_safety.laws.rulings import Ruling
from unity_safety.laws.write import LEAVING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.laws.history import History


def check(call: ToolCall, law: Ruling) -> None:
    leaving = {write.path for write in call.writes if write.kind in LEAVING}
    moves = {write.destination: write.path for write in call.writes if write.destination}
    for destination, source in moves.items():
        _check_rename(law, source, destination)

    spellings: dict[str, dict[str, str]] = {}  # By folder, then by name in lower case.
    for path in (*(write.path for write in call.writes if write.creates), *moves):
        if path in leaving or os.path.lexists(path) or not name_in(call.project, path):
            continue
        while not os.path.lexists(folder := os.path.dirname(path)) and folder != path:
            path = folder
        if folder not in spellings:
            present = [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []
            spellings[folder] = {other.lower(): other for other in present if other not in leaving}
        if (twin := spellings[folder].setdefault(path.lower(), path)) != path:
            law.broken(_clash(path, twin))


def check_commit(call: ToolCall, law: Ruling) -> None:
    """Against the paths that the last of the commits leaves, so a clash that a later one mends is none."""
    twins = _twins(call.commit.history) if call.commit else {}
    for write in call.writes if twins else ():
        if write.creates and (path := next(filter(twins.__contains__, lineage(write.name)), "")):
            law.broken(_clash(path, twins[path]), write.name)


@cache
def _twins(history: History) -> dict[str, str]:
    twins: dict[str, str] = {}
    first_spellings: dict[str, str] = {}
    for path in history.last_paths:
        if (first := first_spellings.setdefault(path.lower(), path)) != path:
            twins |= {path: first, first: path}
    return twins


def _clash(path: str, twin: str) -> str:
    return (
        f"{path} differs only in case from {twin}; on macOS and Windows they are one path. "
        f"Use the spelling {os.path.basename(twin)}, or another name."
    )


def _check_rename(law: Ruling, source: str, destination: str) -> None:
    in_place = os.path.dirname(source) == os.path.dirname(destination)
    if in_place and source != destination and source.lower() == destination.lower():
        import shlex

        old, step, new = (shlex.quote(path) for path in (source, f"{source}.renaming", destination))
        law.broken(
            f"A case-only rename takes two steps: git mv {old} {step} && git mv {step} {new} "
            "(plain mv if git does not track it)."
        )
