"""Git keeps only whether a file is a program. A private file that comes back from a commit must be private again."""

import os
import stat
from collections.abc import Container, Iterator
from functools import cache
from itertools import islice

from unity_core.files import names_in
from unity_core.worktree import look
from unity_safety.undo.checkpoints import renewable

# With more than this, they are the file system's doing, or those of another umask.
MAX_ODD = 2000


def odd_in(tops: list[str], passed_over: Container[str]) -> dict[str, int]:
    """The files and folders at or below the tops whose mode a checkout would not give, each with its `st_mode`."""
    odd = ((path, status.st_mode) for path, status in _all_in(tops, passed_over) if is_odd(status.st_mode))
    return dict(islice(odd, MAX_ODD))


def is_odd(mode: int) -> bool:
    return mode not in _usual() and (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


@cache
def _usual() -> tuple[int, ...]:
    umask = os.umask(0o077)
    os.umask(umask)
    plain, program = 0o666 & ~umask, 0o777 & ~umask
    return stat.S_IFREG | plain, stat.S_IFREG | program, stat.S_IFDIR | program


def _all_in(tops: list[str], passed_over: Container[str]) -> Iterator[tuple[str, os.stat_result]]:
    waiting = list(tops)
    for path in waiting:
        if status := look(path):
            yield path, status
            if stat.S_ISDIR(status.st_mode) and (path in tops or not renewable.is_never_watched(path, is_folder=True)):
                inner = (os.path.join(path, name) for name in names_in(path) if name != ".git")
                waiting += [each for each in inner if each not in passed_over]
