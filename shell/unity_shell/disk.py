"""The file system as a command would find it: the real one, plus what its earlier parts have changed."""

import os
from collections.abc import Callable

from unity_core.files import read_text
from unity_core.paths import is_within
from unity_core.system import platforms
from unity_shell import paths
from unity_shell.marks import SOME, UNKNOWN, is_known
from unity_shell.stream import Stream

MAX_LINKS = 40
MAX_PATH_NAMES = 256
MAX_READ = 64 * 1024


class Disk:
    def __init__(self, *, visible: bool) -> None:
        self.visible = visible  # Whether the real one is this machine's.
        self.files: dict[str, Stream] = {}
        self.replaced: set[str] = set()  # Those of `files` that keep nothing of their old text.
        self.shared: list[str] = []  # Folders of this machine that another one sees.
        self.links: dict[str, str] = {}
        self.folders: set[str] = set()
        self.removed: set[str] = set()
        self._moved_to: set[str] = set()
        self._above_moved: set[str] = set()
        self.windows_names = platforms.WINDOWS
        self._spellings: dict[str, str] = {}
        self._listings: dict[str, set[str]] = {}
        self._real_links: dict[str, str | None] = {}

    def target_of(self, resolved: str) -> str:
        """Where a path leads that was resolved without `follow`."""
        return resolved if self._link(resolved) is None else self.resolve(resolved, None)

    def resolve(self, path: str, cwd: str | None, *, follow: bool = True) -> str:
        """The absolute path that the system would reach. Without `follow`, a link at the end is itself meant."""
        start = None if path.startswith(UNKNOWN) else paths.absolute(path.replace("\0", UNKNOWN), cwd)
        if start is None:
            return path if path.startswith(UNKNOWN) else f"{UNKNOWN}/{path}"
        follow = follow or start.endswith(("/", "/."))
        reached, names = paths.split_root(start)
        if len(names) > MAX_PATH_NAMES:
            return UNKNOWN
        pending, links = names[::-1], 0
        while pending:
            name = pending.pop()
            if name == "..":
                if UNKNOWN in paths.name_of(reached):
                    return UNKNOWN
                reached = paths.parent(reached)
                continue
            step = self._as_on_disk(reached, name)
            target = self._link(step) if (pending or follow) and links < MAX_LINKS else None
            if target is None:
                reached = step
            elif target.startswith(UNKNOWN):
                return UNKNOWN
            else:
                links += 1
                reached, names = paths.split_root(paths.absolute(target, reached) or reached)
                pending += names[::-1]
        return reached

    def _as_on_disk(self, folder: str, name: str) -> str:
        """The path of a name in a folder, in the disk's own spelling."""
        path = paths.join(folder, name)
        if self.windows_names and name.endswith((".", " ")) and name.rstrip(". ") and not self.exists(path):
            return self._as_on_disk(folder, name.rstrip(". "))  # Windows drops them.
        if path not in self._spellings:
            self._spellings[path] = path
            # Only on a disk that ignores letter case can the name have another spelling.
            other_case = paths.join(folder, name.swapcase())
            if other_case != path and self._is_real(path) and os.path.lexists(other_case):
                names = self._listed(folder)
                twins = [] if name in names else [each for each in names if paths.key(each) == paths.key(name)]
                if twins and os.path.lexists(path):
                    self._spellings[path] = paths.join(folder, twins[0])
        return self._spellings[path]

    def _listed(self, folder: str) -> set[str]:
        if folder not in self._listings:
            self._listings[folder] = set(self.names(folder))
        return self._listings[folder]

    def _is_real(self, path: str) -> bool:
        seen = self.visible or any(is_within(path, folder) for folder in self.shared)
        return seen and paths.is_native(path)

    def _link(self, path: str) -> str | None:
        # Links in /dev and /proc mean something else in this process than in the command's.
        if path in self.links or path in self.removed or path.startswith(("/dev/", "/proc/")):
            return self.links.get(path)
        if path not in self._real_links:
            try:
                self._real_links[path] = os.readlink(path) if self._is_real(path) else None
            except (OSError, ValueError):
                self._real_links[path] = None
        return self._real_links[path]

    def is_folder(self, path: str) -> bool:
        return path in self.folders or path.endswith(SOME) or (self._remains(path) and os.path.isdir(path))

    def is_file(self, path: str) -> bool:
        return path in self.files or (self._remains(path) and os.path.isfile(path))

    def exists(self, path: str) -> bool:
        made = path in self.files or path in self.links or path in self.folders
        return made or (self._remains(path) and os.path.lexists(path))

    def _remains(self, path: str) -> bool:
        if not self._is_real(path):
            return False
        while self.removed and path not in self.removed and (above := paths.parent(path)) != path:
            path = above
        return path not in self.removed

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(folder)) if self._is_real(folder) else []
        except (OSError, ValueError):
            return []

    def read(self, path: str, limit: int = MAX_READ) -> str:
        if path in self.files:
            return self.files[path].text()
        if path == "/dev/null":
            return ""
        return _real_text(path, limit) if self.is_file(path) else UNKNOWN

    def beginning(self, path: str) -> str:
        """Enough of a real file to tell its kind."""
        return read_text(path, 256)

    def reader(self, path: str, missing: str = UNKNOWN, limit: int = MAX_READ) -> Callable[[], str]:
        """Gives, when called later, the text that the file has at this point of the command."""
        if path in self.files:
            return self.files[path].text
        if path == "/dev/null":
            return lambda: ""
        if self.is_file(path):
            return lambda: _real_text(path, limit)
        return lambda: missing

    def is_real_file(self, path: str) -> bool:
        """Whether it is there before the command runs."""
        return self._is_real(path) and os.path.isfile(path)

    def is_real_folder(self, path: str) -> bool:
        return self._is_real(path) and os.path.isdir(path)

    def new_name(self, source: str, target: str, cwd: str | None) -> str:
        """Where a move to `target` leads. If only the letter case changes, that is kept."""
        resolved = self.resolve(target, cwd)
        return paths.join(paths.parent(source), paths.name_of(target)) if resolved == source else resolved

    def was_made(self, path: str) -> bool:
        """Whether the command itself made the path, and all that is in it."""
        if not (self.files or self.folders or self.links) or not self._is_real(path) or UNKNOWN in path:
            return False
        lineage = paths.lineage(path)
        if path in self._above_moved or not self._moved_to.isdisjoint(lineage):
            return False
        made = (place for place in lineage if place in self.files or place in self.folders or place in self.links)
        return any(not os.path.lexists(place) for place in made)

    def moved_to(self, path: str) -> None:
        self._moved_to.add(path)
        self._above_moved.update(paths.lineage(path))

    def make_folder(self, path: str) -> None:
        while UNKNOWN not in path and path not in self.folders:
            self.folders.add(path)
            path = paths.parent(path)

    def remove(self, path: str) -> None:
        if is_known(path):
            self.removed.add(path)
        self.folders.discard(path)
        self.files.pop(path, None)
        self.links.pop(path, None)


def _real_text(path: str, limit: int) -> str:
    try:
        return read_text(path, limit) if 0 < os.path.getsize(path) <= limit else UNKNOWN
    except OSError:
        return UNKNOWN
