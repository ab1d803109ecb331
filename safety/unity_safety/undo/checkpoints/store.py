"""One project's store: where it is, its lock, and the contents of saved files, each kept once under its SHA-256."""

from __future__ import annotations

import json
import os
import time
import zlib

from unity_core import files
from unity_core.errors import UnityError
from unity_core.system import folders, locks, platforms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

    from unity_core.config import Config

FORMAT = 2
MEGABYTE = 1 << 20
CHUNK = 256 * 1024
BLOCK = 4096
DAY = 86400
FOREVER = 365 * DAY
# Filling the disk would break the very command that the copy is for.
SPARE_BYTES = 32 * MEGABYTE
MAX_LANDMARKS = 40
STANDING_COPIES = "watches"


class CannotSave(UnityError):
    """`problem` completes "It cannot be saved: "."""


def home(*names: str) -> str:
    return folders.state("checkpoints", *names)


def short_key(path: str) -> str:
    # hashlib would cost every hook 3 ms.
    data = os.fsencode(os.path.normcase(path))
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def on_disk(size: int) -> int:
    return -(-size // BLOCK) * BLOCK


class Store:
    """Change it only inside `with store:`, which holds the lock."""

    def __init__(self, root: str, config: Config | None = None, seconds: float = FOREVER) -> None:
        self.root = os.path.normpath(root)
        self.folder = home("projects", f"{os.path.basename(self.root)[:40]}-{short_key(self.root)}")
        self.config = config
        self.deadline = time.monotonic() + seconds
        self._prefix = os.path.join(self.root, "")
        self._writing = False
        self.has_strays = False
        if not self.exists:
            self._follow_move()
        self._load()

    def _load(self) -> None:
        self._stored = stored = files.read_state(self.path("store.json"))
        if stored.get("format", FORMAT) > FORMAT:
            raise UnityError(f"A newer Unity wrote the checkpoints in {self.folder}.", fix="Run:  unity upgrade")
        self.size: int = stored.get("size", 0)
        self.last_id: int = stored.get("last_id", 0)
        self.pruned: float = stored.get("pruned", 0)
        self.landmarks: dict[str, int] = stored.get("landmarks", {})
        self.watched: list[str] = stored.get("watched", [])  # The folders that have a standing copy.
        self.earlier_root: str = stored.get("earlier_root", "")
        if stored.get("root", self.root) != self.root:
            self.earlier_root = stored["root"]
        # The limits are kept here too, for the day when the project and its settings are gone.
        self.max_bytes: int = stored.get("max_bytes", 1024 * MEGABYTE)
        self.max_days: int = stored.get("max_days", 14)
        if self.config:
            self.max_bytes = self.config.get("undo.max_megabytes") * MEGABYTE
            self.max_days = self.config.get("undo.max_days")

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.folder)

    @property
    def needs_pruning(self) -> bool:
        return self.size > self.max_bytes or self.has_strays

    @property
    def has_aged(self) -> bool:
        """Whether its oldest checkpoint is past the limit, or it has not been looked over for a day."""
        numbers = self.checkpoint_ids()
        first = files.read_state(self.path("checkpoints", f"{numbers[-1]}.json")) if numbers else {}
        now = time.time()
        return now - self.pruned > DAY or now - first.get("time", now) > self.max_days * DAY

    def checkpoint_ids(self) -> list[int]:
        """Newest first."""
        numbers = [name.removesuffix(".json") for name in files.names_in(self.path("checkpoints"))]
        return sorted((int(number) for number in numbers if number.isdecimal()), reverse=True)

    def path(self, *names: str) -> str:
        return os.path.join(self.folder, *names)

    def name_of(self, path: str) -> str:
        """How a path is stored: relative if it lies in the project, which may move."""
        return "." if path == self.root else path.removeprefix(self._prefix)

    def path_of(self, name: str) -> str:
        return self.root if name == "." else os.path.join(self.root, name)

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise CannotSave("time ran out")
        return left

    def make_folders(self, *names: str) -> None:
        for folder in (home(), home("projects"), self.folder, self.path(*names)):
            files.make_folders(folder, 0o700)

    def lock(self, name: str) -> locks.Lock:
        self.make_folders()
        return locks.exclusive(self.path(f"{name}.lock"), min(self.seconds_left(), 300))

    def __enter__(self) -> Store:
        self._lock = self.lock("store")
        try:
            self._lock.__enter__()
        except locks.LockBusy:
            raise
        except locks.LockError:
            pass  # Where a file system has no locks, saving unlocked beats not saving.
        try:
            self._load()
            # A save that was killed may have left contents that nothing names or counts.
            self.has_strays = os.path.exists(self.path("writing"))
            if self.has_strays or not self._stored:
                self.last_id = max([self.last_id, *self.checkpoint_ids()])
            if not self._stored:
                self.has_strays = os.path.exists(self.path("objects"))
                self.pruned = time.time()
                self.note_landmarks()
                self._save()
        except BaseException:
            self._lock.__exit__()
            raise
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None or failure is CannotSave:
                self._save()
                if failure is None and self._writing and not self.has_strays:
                    files.remove(self.path("writing"))
        except OSError:
            pass  # On a full disk. The mark of writing stays, so the next to come counts anew.
        finally:
            self._writing = False
            self._lock.__exit__()

    def _save(self) -> None:
        names = ("root", "earlier_root", "size", "last_id", "pruned", "max_bytes", "max_days", "landmarks", "watched")
        current = {"format": FORMAT} | {name: getattr(self, name) for name in names}
        if current != self._stored:
            self.write("store.json", current)
            self._stored = current

    def write(self, name: str, value: object) -> None:
        files.write_atomic(self.path(name), json.dumps(value, separators=(",", ":")), mode=0o600)

    def object_path(self, digest: str) -> str:
        return self.path("objects", digest[:2], digest[2:])

    def holds(self, digest: str, size: int) -> bool:
        try:
            return os.path.getsize(self.object_path(digest)) == size
        except OSError:
            return False

    def begin_writing(self) -> None:
        if not self._writing:
            self.write("writing", "")
            self._writing = True

    def create(self, name: str) -> IO[bytes]:
        """An empty file of the owner's alone. Fill it, then rename it into place."""
        self.begin_writing()
        return files.create_private(self.path(name))

    def put(self, stream: IO[bytes]) -> tuple[str, int]:
        """Keep all that a stream gives. Returns its digest and size. An earlier copy may be damaged, so it goes."""
        incoming = f"incoming-{os.getpid()}{files.TEMP_SUFFIX}"
        try:
            with self.create(incoming) as file:
                if platforms.clone(stream.fileno(), file.fileno()):
                    digest, size = self._read(file)
                else:
                    digest, size = self._read(stream, copy=file)
            is_new = not self.holds(digest, size)
            files.make_folders(self.path("objects"), 0o700)
            files.make_folders(self.path("objects", digest[:2]), 0o700)
            platforms.replace(self.path(incoming), self.object_path(digest))
        except BaseException:
            files.remove(self.path(incoming))
            raise
        if is_new:
            self.size += on_disk(size)
        return digest, size

    def _read(self, stream: IO[bytes], copy: IO[bytes] | None = None) -> tuple[str, int]:
        import hashlib

        hashed, size = hashlib.sha256(), 0
        while chunk := stream.read(CHUNK):
            self.seconds_left()
            hashed.update(chunk)
            size += len(chunk)
            if size > self.max_bytes:
                raise CannotSave(self.too_large)
            if copy:
                copy.write(chunk)
        return hashed.hexdigest(), size

    @property
    def megabytes(self) -> str:
        return f"{self.max_bytes // MEGABYTE:,} MB"

    @property
    def too_large(self) -> str:
        return f"it does not fit in the {self.megabytes} of undo.max_megabytes"

    @property
    def crowded(self) -> str:
        return f"losses of the last 24 hours fill the {self.megabytes} of undo.max_megabytes"

    def free_on_disk(self) -> int:
        import shutil

        place = self.folder
        while not os.path.isdir(place):  # A rehearsal makes no store.
            place = os.path.dirname(place)
        return shutil.disk_usage(place).free

    def has_room(self, size: int) -> bool:
        """Whether the disk can take that much more. A small write is simply tried."""
        return size < SPARE_BYTES or self.free_on_disk() > size + SPARE_BYTES

    def note_landmarks(self) -> None:
        self.landmarks = _landmarks(self.root) or self.landmarks

    def _follow_move(self) -> None:
        """Take over the store of a project that has left its place, if this is that project."""
        for folder, stored in _all_stored().items():
            marks = stored.landmarks
            if marks and not os.path.exists(stored.root):
                same = sum(_changed_at(self.path_of(name)) == when for name, when in marks.items())
                if same * 2 > len(marks):
                    try:
                        os.rename(folder, self.folder)
                    except OSError:
                        self.folder = self.folder if self.exists else folder  # Another was quicker, or it is read-only.
                    return


class Sink(Store):
    """A store that keeps nothing, for finding out what would be saved."""

    def put(self, stream: IO[bytes]) -> tuple[str, int]:
        if stream.seekable():
            return "-", stream.seek(0, os.SEEK_END)
        return "-", sum(map(len, iter(lambda: stream.read(CHUNK), b"")))


class _Stored:
    def __init__(self, folder: str) -> None:
        stored = files.read_state(os.path.join(folder, "store.json"))
        self.root: str = stored.get("root", "")
        self.landmarks: dict[str, int] = stored.get("landmarks", {})


def _all_stored() -> dict[str, _Stored]:
    stores = [home("projects", name) for name in files.names_in(home("projects"))]
    found = {folder: _Stored(folder) for folder in stores}
    return {folder: stored for folder, stored in found.items() if stored.root}


def _landmarks(root: str) -> dict[str, int]:
    """When some files were last changed, to the nanosecond. That survives both a move and a wipe of `.claude/`."""
    names = [name for name in sorted(files.names_in(root)) if name not in (".git", ".claude")][:MAX_LANDMARKS]
    times = {name: _changed_at(os.path.join(root, name)) for name in [*names, ".git/description", ".git/hooks"]}
    # Archives give whole seconds, and the same ones to all who unpack them.
    return {name: when for name, when in times.items() if when % 1_000_000_000}


def _changed_at(path: str) -> int:
    try:
        return os.lstat(path).st_mtime_ns
    except OSError:
        return 0


def known_roots() -> list[str]:
    """The projects that have a store, whether or not they still exist."""
    return sorted(stored.root for stored in _all_stored().values())


def size(root: str) -> int:
    """Bytes that a project's checkpoints take."""
    return Store(root).size


def forget(root: str) -> bool:
    """Drop all of a project's checkpoints. Tells whether it had any."""
    import shutil

    store = Store(root)
    if not store.exists:
        return False
    with store.lock("store"):
        for name in ("checkpoints", STANDING_COPIES, "objects"):  # Contents last, so that nothing names what is gone.
            shutil.rmtree(store.path(name), ignore_errors=True)
    shutil.rmtree(store.folder)
    return True
