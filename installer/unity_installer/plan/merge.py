"""Three-way merge of one file."""

import tempfile
from pathlib import Path

from unity_core import git
from unity_installer.blobs import Blob, same_text


def merge(base: Blob | None, mine: Blob, fresh: Blob) -> Blob | None:
    """`mine` with the change from `base` to `fresh` in it, or None if the two changes conflict."""
    if same_text(mine, fresh) or same_text(base, fresh):
        data: bytes | None = mine.data
    elif base is None:
        data = None
    elif same_text(mine, base):
        data = fresh.data
    else:
        data = _merge_lines(base, mine, fresh)
    return None if data is None else Blob(data, _merge_mode(base, mine, fresh))


def _merge_mode(base: Blob | None, mine: Blob, fresh: Blob) -> int:
    if base is None or base.mode & 0o100 == fresh.mode & 0o100:
        return mine.mode
    if not fresh.mode & 0o100:
        return mine.mode & ~0o111
    runnable_by_readers = (mine.mode & 0o444) >> 2
    return mine.mode | runnable_by_readers


def _merge_lines(base: Blob, mine: Blob, fresh: Blob) -> bytes | None:
    with tempfile.TemporaryDirectory() as folder:
        versions = {"mine": mine, "base": base, "fresh": fresh}
        for name, blob in versions.items():
            Path(folder, name).write_bytes(blob.plain)
        done = git.call(folder, "merge-file", "-p", *versions)
    if done.returncode:
        return None
    return done.stdout.replace(b"\n", b"\r\n") if b"\r\n" in fresh.data else done.stdout
