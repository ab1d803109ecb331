"""What a search under a folder would find, from a look at only the files that decide a verdict."""

import os
from collections.abc import Callable, Iterator

from unity_shell import paths
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.process import Process

MAX_ENTRIES = 2_000
# Their own files are looked at too, since a search by name can hit a vital one.
_OPENED = (".git", ".git/objects", ".git/objects/pack", ".git/refs", ".git/refs/heads", ".claude")


class Found:
    """`path` is as the search prints it. `real` is "" for a made-up file that stands for any other."""

    def __init__(self, path: str, real: str, depth: int, kind: str) -> None:
        self.path = path
        self.real = real
        self.depth = depth
        self.kind = kind
        self.name = paths.name_of(path) or path
        self.pruned = False


def search(
    call: Process, start: str, selects: Callable[[Found], bool], max_depth: int = 99, names: list[str] | None = None
) -> list[str]:
    """The paths selected. A folder is given whole if any file in it would be. `start/SOME` stands for the rest.

    `names` are patterns of which one matches whatever is selected, if the search has such.
    """
    real = call.resolve(start)
    disk = call.trace.disk
    if real.startswith(UNKNOWN):
        return [real]
    if disk.is_file(real):
        return [start] if selects(Found(start, real, 0, "f")) else []

    def visit(entry: Found, relative: str) -> Iterator[str]:
        call.trace.budget.spend()
        if selects(entry):
            yield entry.path
        if entry.kind != "d" or entry.pruned or entry.depth >= max_depth:
            return
        if entry.depth and selects(Found(paths.join(entry.path, SOME), "", entry.depth + 1, "f")):
            yield entry.path
        elif not entry.depth or relative in _OPENED:
            for name in disk.names(entry.real)[:MAX_ENTRIES] if is_known(entry.real) else []:
                child = paths.join(entry.real, name)
                kind = _kind_of(child)
                below = f"{relative}/{name}".lstrip("/")
                yield from visit(Found(paths.join(entry.path, name), child, entry.depth + 1, kind), below)

    rest = paths.join(real, SOME)
    earlier = call.trace.searches.get(rest, names)
    call.trace.searches[rest] = list(dict.fromkeys(earlier + names)) if earlier and names else []
    found = list(dict.fromkeys(visit(Found(start, real, 0, "d"), "")))
    return [*found, paths.join(start, SOME)] if max_depth else found


def _kind_of(path: str) -> str:
    if os.path.islink(path):
        return "l"
    return "d" if os.path.isdir(path) else "f"
