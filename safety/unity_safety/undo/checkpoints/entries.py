"""An entry: how one path, or one git ref, was before a command."""

from __future__ import annotations

import os
import stat
import time

from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints.store import CHUNK, CannotSave, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# What `content` is for each kind.
FILE = "file"  # The digest of its bytes: in the store, or if it names a repository, in that one's Git LFS.
LINK = "link"  # The target.
FOLDER = "folder"
ABSENT = "absent"
BLOB = "blob"  # The id under which git has exactly its bytes.
COMMITTED = "committed"  # A commit that has this file, or all in this folder that has no entry of its own.
STAGED = "staged"  # The digest of what only the index held.
REF = "ref"  # The digest of a pack with the objects that only this branch, tag or stash reached.
LOST = "lost"  # Nothing: there is no copy, and `note` says why.
IN_STORE = (FILE, STAGED, REF)
KINDS = (*IN_STORE, LINK, FOLDER, ABSENT, BLOB, COMMITTED, LOST)

# Why there is no copy.
NO_ROOM = "it did not fit in the store"
NOT_COPIED = "it could not be copied"
LIKE_OUTPUT = "it looked like build output"
DAMAGED = "its copy is damaged"

# A file that changed this recently can change again within the same tick of its file system's clock.
TICK_NS, COARSE_TICK_NS = 25_000_000, 2_000_000_000
TOO_FRESH = -1  # A stamp that no file has.
TRIES = 3


class Entry:
    mode = 0
    size = 0
    stamp = 0  # See `stamp_of`.
    inode = ""  # Only of a file with more than one hard link.
    repository = ""  # The git folder that it refers to.
    name = ""  # Its name in that repository: a path, or a ref.
    object_id = ""  # Of a ref, or of staged content.
    note = ""  # A stash's message, or why there is no copy.
    unsaved = False  # It held work that git could not have given back.
    taken = False  # The command did change or remove it.
    after = 0  # The stamp that the command left.
    left = ""  # The digest of the file that the command left.
    in_passing = False  # A program changed it, but destroyed nothing.
    told = False  # The user has heard how to get it back.
    restored = False
    reported = False  # An undo has said that it cannot come back.
    aside = False  # Only an undo that names it takes it: nothing was lost, as when text was added at its end.
    output = False  # It looks like build output, so its loss is no news.
    moved = False  # It lives on under another name.
    whole_folder = False

    def __init__(self, path: str, kind: str, content: str = "", **more: int | str) -> None:
        self.path = path
        self.kind = kind
        self.content = content
        vars(self).update(more)

    @property
    def key(self) -> tuple[str, ...]:
        """A checkpoint has one entry for each."""
        if self.kind == REF:
            return self.path, self.name, self.object_id
        return (self.path, "all in it") if self.whole_folder else (self.path,)

    @property
    def is_loss(self) -> bool:
        """Whether it is work that would be missed. Its copy is then sure to be kept for a day."""
        return self.unsaved and not (self.output or self.aside or self.restored) and (self.told or not self.in_passing)

    def to_json(self, store: Store) -> dict[str, Any]:
        places = {"path": store.name_of(self.path), "repository": store.name_of(self.repository)}
        return {name: value for name, value in (vars(self) | places).items() if value}

    @classmethod
    def from_json(cls, store: Store, stored: dict[str, Any]) -> Entry:
        entry = cls(**stored)
        if entry.kind not in KINDS or not isinstance(entry.content, str) or not isinstance(entry.size, int):
            raise ValueError("not an entry")
        entry.path = store.path_of(entry.path)
        if entry.repository:
            entry.repository = store.path_of(entry.repository)
        return entry


def lasting_stamp(status: os.stat_result, now: int) -> int:
    """The stamp to keep: one that matches no file if this one is too fresh for its times to show the next change."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = TICK_NS if changed % 10_000_000 else COARSE_TICK_NS
    return TOO_FRESH if abs(now - changed) < tick else stamp_of(status)


def digest_of(path: str, algorithm: str = "sha256", *, heading: bytes = b"", limit: int = 1 << 62) -> str:
    """Of a file's first `limit` bytes; "" if it cannot be read."""
    import hashlib

    hashed = hashlib.new(algorithm, heading, usedforsecurity=False)
    try:
        with open(path, "rb") as file:
            while chunk := file.read(min(CHUNK, limit)):
                hashed.update(chunk)
                limit -= len(chunk)
    except OSError:
        return ""
    return hashed.hexdigest()


def is_blob(path: str, size: int, object_id: str) -> bool:
    """Whether git's object has the file's very bytes, whatever its index, filters and line endings say."""
    return digest_of(path, algorithm_of(object_id), heading=b"blob %d\0" % size) == object_id


def blob_ids(path: str, like: str) -> set[str]:
    """The ids that git may have a small file under: as it is, or with its line endings converted."""
    import hashlib

    try:
        if os.path.islink(path):
            data = os.fsencode(os.readlink(path))
        else:
            with open(path, "rb") as file:
                data = file.read()
    except OSError:
        return set()
    forms = {data, data.replace(b"\r\n", b"\n")}
    return {hashlib.new(algorithm_of(like), b"blob %d\0" % len(form) + form).hexdigest() for form in forms}


def algorithm_of(object_id: str) -> str:
    return "sha1" if len(object_id) == 40 else "sha256"


def is_intact(entry: Entry) -> bool:
    """Whether the disk has a file, link or folder as the entry does."""
    status = look(entry.path)
    if status is None or entry.kind == ABSENT:
        return status is None and entry.kind == ABSENT
    if entry.kind == FOLDER:
        return stat.S_ISDIR(status.st_mode)
    if entry.kind == LINK:
        return stat.S_ISLNK(status.st_mode) and os.readlink(entry.path) == entry.content
    if stamp_of(status) == entry.stamp:
        return True
    if entry.kind == LOST:
        return False
    if not stat.S_ISREG(status.st_mode) or (status.st_size, stat.S_IMODE(status.st_mode)) != (entry.size, entry.mode):
        return False
    if entry.kind == BLOB:
        return is_blob(entry.path, entry.size, entry.content)
    return digest_of(entry.path) == entry.content


def inode_of(status: os.stat_result) -> str:
    return f"{status.st_dev}:{status.st_ino}" if status.st_nlink > 1 else ""


def describe(path: str, kind: str, content: str, status: os.stat_result) -> Entry:
    entry = Entry(path, kind, content, mode=stat.S_IMODE(status.st_mode))
    if kind != FOLDER:
        entry.size, entry.stamp = status.st_size, lasting_stamp(status, time.time_ns())
        entry.inode = inode_of(status)
    return entry


def lost(path: str, why: str, status: os.stat_result | None = None) -> Entry:
    """For what was there, and has no copy."""
    return Entry(path, LOST, note=why, stamp=stamp_of(status), unsaved=True, output=why == LIKE_OUTPUT)


def capture(store: Store, path: str) -> Entry | None:
    """Put a path into the store as it is now. None if there is nothing there, or only a device, pipe or socket."""
    for _ in range(TRIES):
        status = look(path)
        if status is None:
            return None
        if stat.S_ISDIR(status.st_mode):
            return describe(path, FOLDER, "", status)
        if stat.S_ISLNK(status.st_mode):
            return describe(path, LINK, os.readlink(path), status)
        if not stat.S_ISREG(status.st_mode):
            return None
        entry = describe(path, FILE, "", status)
        try:
            file = open(path, "rb")  # noqa: SIM115
        except FileNotFoundError:
            return None
        except OSError as error:
            raise CannotSave(f"it cannot be read ({error.strerror})") from None
        with file:
            entry.content, entry.size = store.put(file)
        if stamp_of(look(path)) == stamp_of(status):
            break
    return entry  # Of a file that never rests, such as a log, the last copy has to do.
