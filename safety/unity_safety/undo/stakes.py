"""From a command's effects on files to the paths, as they are on the disk now, that must be saved."""

from __future__ import annotations

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from unity_core import file_kinds
from unity_core.files import read_text
from unity_core.paths import is_within, is_within_any
from unity_core.worktree import look
from unity_safety.action import WRITE, Action
from unity_safety.undo.checkpoints.settling import MAX_COMPARED_BYTES
from unity_shell import effects, paths
from unity_shell.marks import SOME, UNKNOWN, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.guard.places import Places

NOT_FILES = ("/dev/", "/proc/", "/sys/")
COPIERS = ("cp", "mv", "install")
DAMAGING_SQL = ("drop", "delete", "update")


class Stakes:
    def __init__(self, action: Action) -> None:
        self.action = action
        self.roots = {action.project.root, action.project.work_root}
        self.needed: set[str] = set()  # If one of these cannot be saved, the user is asked.
        self.wanted: set[str] = set()  # Saved if they are small.
        self.deleted: set[str] = set()
        self.destroyed: set[str] = set()  # Sure to go, so the user can be told at once.
        self.replaced: dict[str, str] = {}  # The same, if this new text lacks most of the old.
        self.written: set[str] = set()  # Changed in any way.
        self.git_risks: dict[str, list[effects.GitEffect]] = {}  # By checkout.
        self.unforeseeable = False  # It may destroy more than this.
        self._moves: dict[str, list[str]] = {}  # Sources by destination.
        self._moved_away: set[str] = set()
        self._places: Places | None = None
        if action.kind == WRITE:
            self._write(action)
            return
        for effect in action.trace.effects:
            self._weigh(effect)
        for risk in filter(_is_git_risk, action.trace.of(effects.GitEffect)):
            if risk.checkout and not self.is_scratch(os.path.normpath(risk.checkout)):
                self.git_risks.setdefault(risk.checkout, []).append(risk)

    def _write(self, action: Action) -> None:
        if not os.path.isdir(action.real_path) and self._risk(action.real_path) and action.content is not None:
            self.replaced[action.real_path] = action.content

    def _weigh(self, effect: effects.Effect) -> None:
        if isinstance(effect, effects.GitFileChange) and effect.change.kind != "delete":
            self._change(effect.change)
        elif isinstance(effect, effects.FileChange) and effect.kind != "permissions":
            self._change(effect)
        elif isinstance(effect, effects.FolderCopy):
            self._folder_copy(effect)
        elif isinstance(effect, effects.DatabaseWrite) and (path := _native(effect.path)):
            self._risk(path)
            if any(word in self.action.command.lower() for word in DAMAGING_SQL):
                self.destroyed.add(path)
        elif isinstance(effect, effects.WorktreeRemoval) and (path := _native(effect.folder or "")):
            self.deleted.add(path)
            self._risk(path)

    def _change(self, change: effects.FileChange) -> None:
        path = _native(change.path)
        if not path:
            self._search(change)
        elif change.kind == "move":
            self._move(path, change.destination)
        elif change.kind == "append":
            self.written.add(path)
        elif change.kind == "delete":
            self._delete(path, change)
        elif not os.path.isdir(path) or os.path.islink(path):
            self._overwrite(path, change)

    def _delete(self, path: str, change: effects.FileChange) -> None:
        self.deleted.add(path)
        is_needed = self._risk(path)
        if _is_certain(change):
            self.destroyed.update(self._origins(path))
            # Without -r a folder stays, unless it is empty.
            if is_needed and (change.recursive or not os.path.isdir(path)):
                self.destroyed.add(path)

    def _overwrite(self, path: str, change: effects.FileChange) -> None:
        if change.source and _is_certain(change):
            self.destroyed.update(self._origins(path))
        if not self._risk(path):
            if change.call.name in COPIERS and os.path.isfile(path) and not path.startswith(NOT_FILES):
                self.wanted.add(path)
        elif _is_certain(change) and path not in self.replaced and (text := self._new_text(change)) is not None:
            self.replaced[path] = text

    def _new_text(self, change: effects.FileChange) -> str | None:
        source = _native(change.source)
        if source and source not in self.written and os.path.isfile(source):
            return read_text(source, MAX_COMPARED_BYTES)
        return None if change.kind == "edit" else change.text_after("")

    def _risk(self, path: str) -> bool:
        """Note that what is at the path by then is at stake. Tells whether the path itself must be saved."""
        self.written.add(path)
        self.needed.update(origin for origin in self._origins(path) if not self.is_scratch(origin))
        if not os.path.lexists(path) or self.is_scratch(path):
            return False
        if is_within_any(path, self._moved_away):
            self.wanted.add(path)  # What is there now lives on under another name, unless the move fails.
            return False
        self.needed.add(path)
        return True

    def _origins(self, path: str) -> Iterator[str]:
        """Where the files are now that earlier parts of the command move to, or into, this path."""
        if not self._moves:
            return
        place = path
        while place != os.path.dirname(place):
            yield from (source + path[len(place) :] for source in self._moves.get(place, ()))
            place = os.path.dirname(place)
        if path in self.deleted:
            for destination, sources in self._moves.items():
                yield from sources if destination.startswith(path + os.sep) else ()

    def _move(self, source: str, marked_destination: str) -> None:
        destination = _native(marked_destination)
        replaces = destination in self._moves or os.path.lexists(destination)
        if not destination or replaces or self.is_scratch(destination):
            self.wanted.update([] if self.is_scratch(source) else [source])
        if destination:
            if not os.path.isdir(destination) or os.path.islink(destination):
                self._risk(destination)
            self._moved_away.add(source)
            self._moves[destination] = [source, *self._origins(source)]
            self.written.add(destination)

    def _folder_copy(self, copy: effects.FolderCopy) -> None:
        source, destination = _native(copy.source), _native(copy.destination)
        if not source or not destination or is_within_any(source, self.written) or not os.path.isdir(source):
            self.unforeseeable = True
        if source and os.path.isdir(destination):
            for folder, inner, names in os.walk(source):
                there = os.path.normpath(os.path.join(destination, os.path.relpath(folder, source)))
                inner[:] = [name for name in inner if os.path.isdir(os.path.join(there, name))]
                for name in names:
                    path = os.path.join(there, name)
                    if (status := look(path)) and not _is_copy(status, look(os.path.join(folder, name))):
                        self._risk(path)
                        self._risk(os.path.realpath(path))
        self.written.update([destination] if destination else [])

    def _search(self, change: effects.FileChange) -> None:
        """A path that only running the command would give. The standing copy covers it; a delete gets more."""
        self.unforeseeable = True
        known = change.path.replace(SOME, UNKNOWN).partition(UNKNOWN)[0]
        folder = _native(paths.parent(known + "x")) if known else ""
        if not folder or change.kind != "delete" or self.is_scratch(os.path.join(folder, "x")):
            return
        if "-empty" in change.call.args and not {"!", "-not", "-o", "-or"}.intersection(change.call.args):
            return
        last = paths.name_of(change.path).replace(SOME, "*").replace(UNKNOWN, "*")
        patterns = change.names or ([last] if last.strip("*") else [])
        holds_project = any(is_within(root, folder) for root in self.roots)
        if patterns and (folder in self.roots or not holds_project):
            self.needed.update(_named(folder, [pattern.lower() for pattern in patterns]))
        elif not holds_project:
            self.needed.add(folder)

    def is_scratch(self, path: str) -> bool:
        if is_within_any(path, self.roots):
            return False
        if not self._places:
            from unity_safety.guard.places import Places

            self._places = Places(self.action.project, self.action.config, self.action.trace)
        spelled = path.replace(os.sep, "/")
        return spelled.startswith(NOT_FILES) or "/.cache/" in f"{spelled}/" or self._places.is_disposable(spelled)


def _is_git_risk(effect: effects.GitEffect) -> bool:
    if isinstance(effect, effects.BranchLoss):
        return effect.local and effect.forced
    if isinstance(effect, effects.GitFileChange):
        return effect.change.kind == "delete"
    return isinstance(effect, effects.Discard | effects.TreeUpdate | effects.RefChange | effects.WorktreeRemoval)


def _is_copy(one: os.stat_result, other: os.stat_result | None) -> bool:
    """As an earlier `rsync -a` leaves it. A time in whole seconds, or that of a fresh file, says too little."""
    is_exact = one.st_mtime_ns % 1_000_000_000 and one.st_mtime_ns != one.st_ctime_ns
    return bool(is_exact and other and (one.st_size, one.st_mtime_ns) == (other.st_size, other.st_mtime_ns))


def _is_certain(change: effects.FileChange) -> bool:
    """A build script that clears a folder tends to fill it again, so only what it leaves behind is told."""
    return not (change.call.selective or change.call.conditional or change.call.script)


def _native(path: str) -> str:
    """As this system spells it; "" if it is not known."""
    return os.path.normpath(path) if is_known(path) and paths.is_native(path) else ""


def _named(top: str, patterns: list[str]) -> Iterator[str]:
    for folder, inner, names in os.walk(top):
        inner[:] = [name for name in inner if name != ".git" and name not in file_kinds.FOLDERS]
        for name in (*inner, *names):
            if any(fnmatchcase(name.lower(), pattern) for pattern in patterns):
                yield os.path.join(folder, name)
