"""Runs: each is written down, with a backup, outside the project before it changes anything.

So a run that was interrupted can be finished, and one that finished can be undone.
"""

import contextlib
import hashlib
import itertools
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from unity_core import files, projects
from unity_core.errors import UnityError
from unity_core.project import MACHINE, PRESERVED
from unity_core.system import folders, locks, platforms
from unity_installer import index, locking
from unity_installer.apply import changes
from unity_installer.apply.changes import Change
from unity_installer.blobs import OWNER_ONLY
from unity_installer.record import FORMAT, load_machine, load_versioned
from unity_installer.target import Target

KEEP = 5
LOCK_SECONDS = 300
# Beyond the preserve list, a backup takes what is small enough to cost nothing.
EXTRA_FILES = 2000
EXTRA_FILE_BYTES = 256 * 1024
PENDING, FINISHED = "pending.json", "run.json"


@dataclass
class Run:
    command: str
    changes: list[Change]
    undoable: bool = True
    undoes: str | None = None  # The folder of the run that this one rolls back.
    after_wipe: bool = False  # It found `.claude/` wiped, so the backup before it holds what was lost.
    # Only a migration, and the rollback of one, has these.
    consented: list[str] = field(default_factory=list)  # Tracked files that the user let it change.
    untracks: list[str] = field(default_factory=list)  # Lines that it takes out of git's index,
    tracks: list[str] = field(default_factory=list)  # or puts back.
    folder: Path = field(default_factory=Path)

    def to_json(self) -> dict[str, object]:
        return {
            "format": FORMAT,
            "command": self.command,
            "changes": [change.to_json() for change in self.changes],
            "undoable": self.undoable,
            "undoes": self.undoes,
            "after_wipe": self.after_wipe,
            "consented": self.consented,
            "untracks": self.untracks,
            "tracks": self.tracks,
        }

    def change_to(self, path: str) -> Change | None:
        return next((change for change in self.changes if change.path == path), None)

    @property
    def staged(self) -> Path:
        return self.folder / "files"


def state_folder() -> Path:
    return Path(folders.state())


class History:
    """One project's runs, oldest first."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.folder = _folder_of(str(target.root))

    @contextlib.contextmanager
    def turn(self) -> Iterator[list[Run]]:
        """Wait for other runs, then finish any that was interrupted; gives those."""
        try:
            with locking.held(state_folder() / "locks" / f"{self.folder.name}.lock", LOCK_SECONDS):
                self._follow_move()
                interrupted = [load_run(path.parent, PENDING) for path in sorted(self.folder.glob(f"*/{PENDING}"))]
                for run in interrupted:
                    for change in run.changes:
                        changes.remove_leftovers(self.target, change)
                    self._finish(run)
                yield interrupted
        except locks.LockBusy:
            raise UnityError("Another run of Unity is still working on this project.", fix="Try again later.") from None

    @property
    def interrupted(self) -> bool:
        return any(self.folder.glob(f"*/{PENDING}"))

    def finished(self) -> list[Path]:
        return sorted(path.parent for path in self.folder.glob(f"*/{FINISHED}"))

    def list_project(self, listed: bool) -> None:
        """Put the project on this user's list, or take it off."""
        note, root = self.folder / projects.NOTE, os.fsencode(self.target.root)
        if not listed:
            files.remove(str(note))
        elif not note.exists() or note.read_bytes() != root:
            files.make_folders(str(self.folder), 0o700)
            files.write_atomic(str(note), root, mode=OWNER_ONLY)

    def perform(self, run: Run) -> None:
        changes.check_writable(self.target, run.changes)
        numbers = [int(folder.name) for folder in self.folder.glob("[0-9]*")]
        run.folder = self.folder / f"{max(numbers, default=0) + 1:06}"
        try:
            self.list_project(True)
            files.make_folders(str(run.folder), 0o700)
            if run.undoable:
                self._stage(run)
            files.write_atomic(str(run.folder / PENDING), files.dump_json(run.to_json()), mode=OWNER_ONLY, durable=True)
        except OSError as error:
            shutil.rmtree(run.folder, ignore_errors=True)
            raise UnityError(f"The backup in {self.folder} could not be written: {error}") from None
        self._finish(run)

    def _stage(self, run: Run) -> None:
        for path in self._worth_staging():
            # A live session may remove its files at any time.
            with contextlib.suppress(FileNotFoundError):
                copy_file(self.target.root / path, run.staged / path)

    def _worth_staging(self) -> set[str]:
        root = self.target.root
        preserved = [self.target.claude / name for name in (*PRESERVED, MACHINE, projects.USER_HOOKS_ID)]
        preserved += [path for folder in preserved if not folder.is_symlink() for path in folder.rglob("*")]
        extra = [root / path for path in itertools.islice(self.target.walk(), EXTRA_FILES)]
        small = [path for path in extra if not path.is_file() or path.stat().st_size <= EXTRA_FILE_BYTES]
        return {
            path.relative_to(root).as_posix()
            for path in (*preserved, *small)
            if path.is_symlink() or (path.is_file() and os.access(path, os.R_OK))
        }

    def _finish(self, run: Run) -> None:
        try:
            for change in run.changes:
                changes.write(self.target, change)
            index.untrack(self.target, run.untracks)
            index.track(self.target, run.tracks)
            if run.undoes:
                files.remove(str(self.folder / run.undoes / FINISHED))
            if run.undoable:
                (run.folder / PENDING).replace(run.folder / FINISHED)
            else:
                (run.folder / PENDING).unlink()
        except (OSError, UnityError) as error:
            raise UnityError(
                f"The {run.command} stopped part-way: {error.problem if isinstance(error, UnityError) else error}",
                state="No file is lost or half written.",
                fix="Remove the cause and run the command again; it finishes the job.",
            ) from None
        for folder in set(self.folder.glob("[0-9]*")) - set(self.finished()[-KEEP:]):
            files.remove(str(folder / FINISHED))  # First, so that half a backup is never taken for a whole one.
            shutil.rmtree(folder, ignore_errors=True)

    def _follow_move(self) -> None:
        if self.folder.exists():
            return
        if not (earlier := load_machine(self.target.claude).root):
            from unity_safety.undo.checkpoints import own_files

            earlier = own_files.earlier_root(str(self.target.root)) or ""  # It knows even after a wipe.
        if earlier and not os.path.exists(earlier) and _folder_of(earlier).exists():
            _folder_of(earlier).rename(self.folder)


def load_run(folder: Path, name: str = FINISHED) -> Run:
    def build(stored: dict[str, Any]) -> Run:
        stored["changes"] = [Change.from_json(change) for change in stored["changes"]]
        return Run(**stored, folder=folder)

    run = load_versioned(folder / name, build)
    assert run
    return run


def _folder_of(root: str) -> Path:
    return state_folder() / "backups" / f"{Path(root).name[:40]}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}"


def copy_file(source: Path, destination: Path) -> None:
    files.make_folders(str(destination.parent))
    destination.unlink(missing_ok=True)
    shutil.copy2(source, destination, follow_symlinks=False)
    platforms.give_to_owner_of(str(destination), str(destination.parent))
