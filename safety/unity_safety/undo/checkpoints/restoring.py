"""Putting entries back. Whatever stands in their way is saved first, so this never loses anything."""

import errno
import filecmp
import os
import shutil
import stat
from collections.abc import Iterator

from unity_core import files
from unity_core.errors import UnityError
from unity_core.paths import is_within, is_within_any
from unity_core.system import platforms
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints import entries, refs
from unity_safety.undo.checkpoints.entries import ABSENT, FOLDER, LINK, REF, Entry
from unity_safety.undo.checkpoints.sources import Sources
from unity_safety.undo.checkpoints.store import CannotSave, Store

# One name, so that a second try clears what a killed one left. The store's lock keeps two apart.
INCOMING = f".undo{files.TEMP_SUFFIX}"


def is_as_wanted(entry: Entry, sources: Sources) -> bool:
    if entry.kind == REF:
        return refs.is_intact(entry)
    if entry.kind != entries.COMMITTED:
        return entries.is_intact(entry)
    source = sources.path_of.get(entry)
    if not source or not os.path.lexists(entry.path) or os.path.islink(source) != os.path.islink(entry.path):
        return False
    if os.path.islink(source):
        return os.readlink(source) == os.readlink(entry.path)
    same_mode = stat.S_IMODE(os.stat(entry.path).st_mode) & 0o100 == entry.mode & 0o100
    return same_mode and filecmp.cmp(source, entry.path, shallow=False)


class Restorer:
    def __init__(self, store: Store, folder: str, wanted: list[Entry], sources: Sources) -> None:
        self.store = store
        self.sources = sources
        self.refs = [entry for entry in wanted if entry.kind == REF]
        self.wanted = sorted((entry for entry in wanted if entry.kind != REF), key=lambda entry: entry.path)
        self._ours = {folder, store.root, *(entry.path for entry in self.wanted if entry.kind == FOLDER)}
        self._stamps: dict[str, int] = {}  # Of all that was saved.
        self._linked: set[str] = set()  # Copies in the store that a restored file now shares.
        self._false_folders = self._find_false_folders()

    def _find_false_folders(self) -> set[str]:
        """Files and links where a folder was. Writing through such a link would change files somewhere else."""
        found, seen = set(), set()
        for entry in self.wanted:
            place = entry.path if entry.kind == FOLDER else os.path.dirname(entry.path)
            while entry.kind != ABSENT and place not in seen:
                seen.add(place)
                status = look(place)
                is_ours = place != self.store.root and is_within_any(place, self._ours)
                if status and not stat.S_ISDIR(status.st_mode) and (is_ours or not os.path.isdir(place)):
                    found.add(place)
                place = os.path.dirname(place)
        return {place for place in found if not is_within_any(os.path.dirname(place), found)}

    def in_place_of(self, entry: Entry) -> str | None:
        """What must make way for the entry."""
        place = entry.path
        while self._false_folders and place not in self._false_folders and place != os.path.dirname(place):
            place = os.path.dirname(place)
        if place in self._false_folders:
            return None if entry.kind == ABSENT and place != entry.path else place
        status = look(entry.path)
        if not status or (stat.S_ISDIR(status.st_mode) and entry.kind in (FOLDER, ABSENT)):
            return None
        return entry.path

    def save_present(self) -> Iterator[Entry]:
        """The entries that take this restoring back."""
        for place in sorted({place for entry in self.wanted if (place := self.in_place_of(entry))}):
            for path in _all_in(place):
                try:
                    self._stamps[path] = stamp_of(look(path))
                    saved = entries.capture(self.store, path)
                except CannotSave as error:
                    raise _in_the_way(path, error.problem) from None
                if saved:
                    saved.taken, saved.unsaved = True, saved.kind != FOLDER
                    yield saved
                elif self._stamps[path] and path == place:
                    raise _in_the_way(path, "it is a device, a pipe or a socket")
        noted = set(self._stamps)
        for entry in self.wanted:
            place = entry.path
            while entry.kind != ABSENT and place not in noted and self._is_absent(place):
                noted.add(place)
                yield Entry(place, ABSENT, taken=True)
                place = os.path.dirname(place)
            if entry.kind == ABSENT and place not in noted and (saved := entries.capture(self.store, place)):
                saved.taken = True
                yield saved

    def _is_absent(self, path: str) -> bool:
        return not os.path.lexists(path) or is_within_any(os.path.dirname(path), self._false_folders)

    def apply(self) -> None:
        for place in self._false_folders:
            self._remove(place)
        for entry in reversed(self.wanted):
            if entry.kind == ABSENT:
                self._remove_if_free(entry.path)
        linked: dict[str, str] = {}
        for entry in self.wanted:
            if entry.kind == FOLDER:
                files.make_folders(entry.path, entry.mode | 0o700)
            elif entry.kind != ABSENT:
                self._write(entry, linked.setdefault(entry.inode, entry.path) if entry.inode else entry.path)
        for entry in reversed(self.wanted):
            if entry.kind == FOLDER:
                os.chmod(entry.path, entry.mode)
        for source in self._linked:
            files.remove(source)  # Or a change to the file would change the store.
        for entry in self.refs:
            refs.restore(self.store, entry)

    def _check_unchanged(self, path: str) -> None:
        status = look(path)
        # Removing or replacing one name of a file changes the stamp of its others.
        if status and stamp_of(status) != self._stamps.get(path) and not self._is_saved(path, status):
            raise UnityError(
                f"{path} changed while it was being restored, so it was left as it is.",
                state="Nothing is lost.",
                fix="Stop what is writing to it, then run the command again.",
            )

    def _is_saved(self, path: str, status: os.stat_result) -> bool:
        if path not in self._stamps:
            return False
        return not stat.S_ISREG(status.st_mode) or self.store.holds(entries.digest_of(path), status.st_size)

    def _remove(self, place: str) -> None:
        for path in reversed(list(_all_in(place))):
            self._check_unchanged(path)
            (os.rmdir if _is_folder(path) else files.remove)(path)

    def _remove_if_free(self, path: str) -> None:
        """A folder stays if later work is in it."""
        if path in self._stamps and not _is_folder(path):
            self._remove(path)
        elif _is_folder(path) and os.path.realpath(path) == path and not os.listdir(path):
            os.rmdir(path)

    def _write(self, entry: Entry, first_name: str) -> None:
        if _is_folder(entry.path):
            self._remove(entry.path)
        folder, source = os.path.dirname(entry.path), self.sources.path_of.get(entry, "")
        files.make_folders(folder)
        status = look(entry.path)
        if entry.kind != LINK and status and status.st_nlink > 1 and entry.inode == f"{status.st_dev}:{status.st_ino}":
            # The command wrote to all of this file's names at once, and so must this.
            self._check_unchanged(entry.path)
            shutil.copyfile(source, entry.path)
            os.chmod(entry.path, entry.mode)
            return
        incoming = os.path.join(folder, INCOMING)
        files.remove(incoming)
        try:
            if entry.kind == LINK or os.path.islink(source):
                os.symlink(entry.content if entry.kind == LINK else os.readlink(source), incoming)
            elif first_name != entry.path:
                os.link(first_name, incoming)
            else:
                self._copy(source, incoming)
                os.chmod(incoming, entry.mode)
            platforms.give_to_owner_of(incoming, folder)
            self._check_unchanged(entry.path)
            platforms.replace(incoming, entry.path)
        finally:
            files.remove(incoming)

    def _copy(self, source: str, destination: str) -> None:
        try:
            with open(source, "rb") as saved, files.create_private(destination) as file:
                if not platforms.clone(saved.fileno(), file.fileno()):
                    shutil.copyfileobj(saved, file)
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            if not is_full or not is_within(source, self.store.folder) or source in self._linked:
                raise
            # A second name for the store's copy takes no room.
            files.remove(destination)
            os.link(source, destination)
            self._linked.add(source)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _all_in(place: str) -> Iterator[str]:
    """Each folder before what is in it."""
    waiting = [place]
    while waiting:
        yield (path := waiting.pop())
        if _is_folder(path):
            waiting += [os.path.join(path, name) for name in os.listdir(path)]


def _in_the_way(path: str, problem: str) -> UnityError:
    return UnityError(
        f"{path} is in the way, and cannot be saved: {problem}.",
        state="No files were changed.",
        fix="Move it aside, then run the command again.",
    )
