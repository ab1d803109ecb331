"""Locks between processes. Each has a time limit, and is freed when its process dies.

Hooks take these, and filelock takes longer to import than a whole hook runs.
"""

from __future__ import annotations

import sys
import time

from unity_core import files
from unity_core.errors import UnityError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

SECONDS = 10
HOOK_SECONDS = 5


class LockError(UnityError):
    """The lock cannot be had."""


class LockBusy(LockError):
    """Another process held the lock for the whole of the time limit."""


def busy(path: str, seconds: float) -> LockBusy:
    return LockBusy(
        f"Another process has held {path} for {seconds:g} seconds.",
        fix="Wait for the other Unity command or session to finish, then try again.",
    )


def unsupported(path: str, cause: str) -> LockError:
    return LockError(
        f"The file system that holds {path} has no working locks ({cause}).",
        fix="Mount it with locking on (Lustre's `flock` option, NFS without `nolock`), or use a local folder.",
    )


def open_file(path: str) -> BinaryIO:
    try:
        return files.open_private(path)
    except OSError as error:
        raise LockError(
            f"The lock {path} cannot be opened ({error.strerror}).",
            fix="Check that its folder is yours to write, and that the disk has room.",
        ) from None


class Lock:
    def __init__(self, path: str, timeout: float, *, optional: bool) -> None:
        self.path = path
        self.timeout = timeout
        self.optional = optional
        self._file: BinaryIO | None = None

    def __enter__(self) -> Lock:
        try:
            self._acquire()
        except LockError:
            self.__exit__()
            if not self.optional:
                raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def _acquire(self) -> None:
        self._file = open_file(self.path)
        deadline = time.monotonic() + self.timeout
        while not self._try(self._file):
            if time.monotonic() >= deadline:
                raise busy(self.path, self.timeout)
            time.sleep(0.005)

    def _try(self, file: BinaryIO) -> bool:
        try:
            if sys.platform == "win32":
                import msvcrt

                file.seek(0)
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        except OSError as error:
            raise unsupported(self.path, str(error.strerror)) from None
        return True


def exclusive(path: str, timeout: float = SECONDS) -> Lock:
    """For use in `with`. Raises LockBusy past the limit, and LockError if the lock cannot work."""
    return Lock(path, timeout, optional=False)


def if_possible(path: str) -> Lock:
    """For a hook that should go ahead unlocked rather than hold up the user. Its readers must cope with that."""
    return Lock(path, HOOK_SECONDS, optional=True)
