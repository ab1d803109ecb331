"""A change to one file, and the one place that writes it."""

from __future__ import annotations

import contextlib
import enum
import glob
import itertools
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from unity_core import files
from unity_core.errors import UnityError
from unity_installer.blobs import OWNER_ONLY, Blob
from unity_installer.plan import gitignore, settings
from unity_installer.plan.merge import merge
from unity_installer.target import Target


class Kind(enum.StrEnum):
    """How to make a change when the file is no longer as it was planned."""

    TEXT = "text"
    SETTINGS = "settings"
    IGNORE = "ignore"
    RECORD = "record"


@dataclass(frozen=True)
class Change:
    path: str  # From the project's root, or absolute.
    before: Blob | None
    after: Blob | None
    kind: Kind = Kind.TEXT

    @property
    def needed(self) -> bool:
        return self.before != self.after

    def reversed(self) -> Change:
        return replace(self, before=self.after, after=self.before)

    def to_json(self) -> dict[str, Any]:
        before, after = (blob.to_json() if blob else None for blob in (self.before, self.after))
        return {"path": self.path, "kind": self.kind, "before": before, "after": after}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Change:
        before, after = (Blob.from_json(stored[side]) if stored[side] else None for side in ("before", "after"))
        return cls(stored["path"], before, after, Kind(stored["kind"]))


def set_aside(target: Target, path: str, mine: Blob) -> Change:
    """Put the user's version beside `path`, under a name that holds nothing else."""
    names = (f"{path}.mine" if number == 1 else f"{path}.{number}.mine" for number in itertools.count(1))
    return Change(next(name for name in names if not os.path.lexists(target.root / name)), None, mine)


def rebase(target: Target, change: Change) -> list[Change]:
    """The same change for the file as it is now, keeping whatever was done to it meanwhile."""
    now = target.read_unless_folder(change.path) if change.kind is Kind.TEXT else target.read(change.path)
    before, after = change.before, change.after
    if now == after:
        return []
    if now is None or now == before or change.kind is Kind.RECORD:
        return [replace(change, before=now)]
    if before and after is None and now.plain == before.plain:
        return [replace(change, before=now)]
    if change.kind is Kind.IGNORE:
        after = Blob(gitignore.with_block(now.data, _ignore_rules(after), _ignore_rules(before)), now.mode)
    elif change.kind is Kind.SETTINGS:
        present, base, wanted = (settings.parse(blob, change.path) for blob in (now, before, after))
        merged, _ = settings.merge(present, settings.unlike(base, wanted), settings.unlike(wanted, base))
        after = now if merged == present else Blob(files.dump_json(merged), now.mode)
    elif after is None:
        after = now
    elif merged_text := merge(before, now, after):
        after = merged_text
    else:
        return [set_aside(target, change.path, now), replace(change, before=now)]
    return [replace(change, before=now, after=after)] if after != now else []


def _ignore_rules(blob: Blob | None) -> list[str]:
    return gitignore.block_of(blob.data if blob else b"") or []


def check_writable(target: Target, changes: list[Change]) -> None:
    paths = [target.root / change.path for change in changes]
    holders = {path.resolve().parent if path.is_symlink() else path.parent for path in paths}
    for folder in {next(filter(Path.is_dir, (holder, *holder.parents))) for holder in holders}:
        # Root may write anywhere, but a folder with no write bit was still made read-only on purpose.
        if not os.access(folder, os.W_OK | os.X_OK) or not folder.stat().st_mode & 0o222:
            raise UnityError(f"{folder} is read-only.", fix="Make it writable, or name another target.")


def write(target: Target, change: Change) -> None:
    """Make a change. The file is read again first, since a live session may have saved it after the plan was made."""
    for step in rebase(target, change):
        path = target.root / step.path
        if step.after:
            mode = step.after.mode if step.before else step.after.mode & ~_umask(step.path)
            files.write_atomic(
                str(path), step.after.data, mode=mode, durable=step.before is not None or is_mine(step.path)
            )
        else:
            path.unlink()
    if change.after is None:
        for folder in (target.root / change.path).parents:
            if folder.is_relative_to(target.claude):
                with contextlib.suppress(OSError):
                    folder.rmdir()


def is_mine(path: str) -> bool:
    return path.endswith(".mine")


def remove_leftovers(target: Target, change: Change) -> None:
    """The temporary file of a write that was killed."""
    for leftover in glob.glob(f"{glob.escape(str((target.root / change.path).resolve()))}.*{files.TEMP_SUFFIX}"):
        os.unlink(leftover)


def _umask(path: str) -> int:
    """What to take from a new file's mode. The user's own file keeps all of its."""
    mask = os.umask(0o777 & ~OWNER_ONLY)
    os.umask(mask)
    return 0 if is_mine(path) else mask
