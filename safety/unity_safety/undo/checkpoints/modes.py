"""Git keeps only whether a file is a program. A private file that comes back from a commit must be private again."""

import os
import stat
from collections.abc import Iterator
from itertools import islice

from unity_core.worktree import look
from unity_safety.undo.checkpoints import scan

# With more than this, they are the file system's doing, or those of another umask.
MAX_ODD = 2000


def odd_in(tops: list[str], passed_over: set[str]) -> dict[str, int]:
    """The files and folders at or below the tops whose mode a checkout would not give, each with its `st_mode`."""
    return dict(islice(_odd(tops, passed_over), MAX_ODD))


def _odd(tops: list[str], passed_over: set[str]) -> Iterator[tuple[str, int]]:
    umask = os.umask(0o077)
    os.umask(umask)
    plain, program = 0o666 & ~umask, 0o777 & ~umask
    usual = (stat.S_IFREG | plain, stat.S_IFREG | program, stat.S_IFDIR | program)
    for path in _all_in(tops, passed_over):
        status = look(path)
        if status and status.st_mode not in usual and (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            yield path, status.st_mode


def _all_in(tops: list[str], passed_over: set[str]) -> Iterator[str]:
    for top in tops:
        yield top
        if not os.path.islink(top):
            yield from (child.path for child in scan.walk(top, passed_over))
