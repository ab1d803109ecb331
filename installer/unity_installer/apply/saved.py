"""What `.claude/` last held before a wipe: a run's backup, brought up to date with what the hooks saved since."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from unity_installer.apply.backups import EXTRA_FILE_BYTES, FINISHED, Run
from unity_installer.blobs import Blob
from unity_installer.target import Target


class SavedFile(NamedTuple):
    """Its bytes lie in a file of a store, or in the journal."""

    content: Path | bytes
    mode: int

    def read(self) -> Blob:
        return Blob(self.content if isinstance(self.content, bytes) else self.content.read_bytes(), self.mode)


class SavedLink(NamedTuple):
    target: str


Saved = dict[str, SavedFile | SavedLink]  # By path from the project's root.


def in_backup(run: Run) -> Saved:
    saved: Saved = {}
    for path in run.staged.rglob("*"):
        name = path.relative_to(run.staged).as_posix()
        if path.is_symlink():
            saved[name] = SavedLink(os.readlink(path))
        elif path.is_file():
            saved[name] = SavedFile(path, stat.S_IMODE(path.stat().st_mode))
    return saved


def after(run: Run) -> Saved:
    """The backup shows the moment before the run, and the journal what the run made of it."""
    saved = in_backup(run)
    for change in run.changes:
        if not change.after:
            saved.pop(change.path, None)
        elif change.path.startswith(".claude/"):
            saved[change.path] = SavedFile(change.after.data, change.after.mode)
    return saved


def latest(target: Target, run: Run) -> Saved:
    """`run` is the last one before the wipe."""
    from unity_safety.undo.checkpoints import own_files

    copies = own_files.before_wipe(str(target.root))
    if copies and copies[0].saved_at > (run.folder / FINISHED).stat().st_mtime:
        saved = after(run)
    else:
        saved = in_backup(run)
        too_large = [copy for copy in copies if copy.source and os.path.getsize(copy.source) > EXTRA_FILE_BYTES]
        copies = [copy for copy in too_large if f".claude/{copy.name}" not in saved]
    for copy in copies:
        saved[f".claude/{copy.name}"] = SavedLink(copy.link) if copy.link else SavedFile(Path(copy.source), copy.mode)
    return saved
