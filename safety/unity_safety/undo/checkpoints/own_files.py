"""The files of `.claude/`, copied at each turn's start and end, for `unity rollback` after that folder is wiped."""

import os
import stat
import time

from unity_core import files
from unity_core.files import names_in
from unity_core.project import Project
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints import entries, renewable
from unity_safety.undo.checkpoints.entries import FILE, LINK, Entry
from unity_safety.undo.checkpoints.store import MEGABYTE, CannotSave, Store

LATEST, BEFORE_WIPE = "own-files.json", "own-files-before-wipe.json"
# In the project's state folder. It goes with a wipe, and so shows that there was one.
MARK = "own-files"
MAX_FILES = 2000
MAX_FILE_BYTES = 10 * MEGABYTE
PART_OF_STORE = 8


class OwnFile:
    def __init__(self, store: Store, entry: Entry, saved_at: float) -> None:
        self.name = os.path.relpath(entry.path, Project(store.root).claude_dir).replace(os.sep, "/")
        self.saved_at = saved_at
        self.mode = entry.mode
        self.link = entry.content if entry.kind == LINK else ""
        self.source = store.object_path(entry.content) if entry.kind == FILE else ""


def save(store: Store) -> None:
    project = Project(store.root)
    stored = files.read_state(store.path(LATEST))
    earlier = {entry.path: entry for entry in (Entry.from_json(store, each) for each in stored.get("saved", []))}
    if _was_wiped(store, stored.get("mark")):
        os.utime(store.path(LATEST))
        os.replace(store.path(LATEST), store.path(BEFORE_WIPE))
        stored = {}
    mark = stored.get("mark") or os.urandom(8).hex()
    if not stored:
        files.write_atomic(project.state_path(MARK), mark, mode=0o600)
    saved = [entry.to_json(store) for entry in _current(store, project, earlier)]
    if saved != stored.get("saved"):
        store.write(LATEST, {"mark": mark, "time": time.time(), "saved": saved})


def _was_wiped(store: Store, mark: str | None) -> bool:
    return bool(mark) and files.read_text(Project(store.root).state_path(MARK)) != mark


def _current(store: Store, project: Project, earlier: dict[str, Entry]) -> list[Entry]:
    found: list[Entry] = []
    room, folders = store.max_bytes // PART_OF_STORE, [project.claude_dir]
    for folder in folders:
        for path in (os.path.join(folder, name) for name in sorted(names_in(folder))):
            status = look(path)
            if not status or renewable.is_never_watched(path, is_folder=stat.S_ISDIR(status.st_mode)):
                continue
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
            elif len(found) == MAX_FILES:
                return found
            elif status.st_size <= min(room, MAX_FILE_BYTES) and (entry := _copy(store, path, status, earlier)):
                found.append(entry)
                room -= entry.size
    return found


def _copy(store: Store, path: str, status: os.stat_result, earlier: dict[str, Entry]) -> Entry | None:
    if path in earlier and earlier[path].stamp == stamp_of(status):
        return earlier[path]
    try:
        return entries.capture(store, path)
    except CannotSave:
        return earlier.get(path)


def before_wipe(root: str) -> list[OwnFile]:
    """What `.claude/` held when it was last wiped, but for sessions' state; nothing if it never was."""
    store = Store(root)
    stored = files.read_state(store.path(LATEST))
    if not _was_wiped(store, stored.get("mark")):
        stored = files.read_state(store.path(BEFORE_WIPE))
    saved = (Entry.from_json(store, each) for each in stored.get("saved", []))
    whole = [entry for entry in saved if entry.kind == LINK or store.holds(entry.content, entry.size)]
    return [OwnFile(store, entry, stored["time"]) for entry in whole]


def earlier_root(root: str) -> str | None:
    """Where a project was before it moved."""
    return Store(root).earlier_root or None
