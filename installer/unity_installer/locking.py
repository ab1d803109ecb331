"""The installer's locks. The only module that knows filelock."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from unity_core.system import locks
from unity_installer.blobs import OWNER_ONLY


@contextlib.contextmanager
def held(path: Path, seconds: float = locks.SECONDS) -> Iterator[None]:
    """Raises LockBusy past the time limit, and LockError if the lock cannot work."""
    import filelock  # It is slow to load, and a run with nothing to write takes no lock.

    locks.open_file(str(path)).close()  # So that a run as root leaves it to the user.
    # A marker file in place of a lock would outlive a run that is killed.
    lock = filelock.FileLock(path, timeout=seconds, mode=OWNER_ONLY, fallback_to_soft=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise locks.busy(str(path), seconds) from None
    except (OSError, NotImplementedError) as error:
        raise locks.unsupported(str(path), str(error)) from None
    try:
        yield
    finally:
        lock.release()
