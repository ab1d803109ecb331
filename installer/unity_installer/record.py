"""What Unity installed. The record may be committed, so whatever concerns this machine is kept apart from it."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from unity_core import files
from unity_core.errors import UnityError
from unity_core.project import RECORD, STATE_FOLDER
from unity_installer.blobs import OWNER_ONLY, Blob

FORMAT = 1
# For a file that holds what 0.1.0 does not know of: overlays, or a migration. Any other stays readable by it.
NEWEST_FORMAT = 2
MACHINE = f"{STATE_FOLDER}/install.json"
SETTINGS = "settings.json"
LOCAL_SETTINGS = "settings.local.json"
REINSTALL = "Restore it, or delete it and run `unity install`: files that differ are then kept as NAME.mine."

Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Template:
    """A rendered template. `source` is None for the bundled one, whose `commit` is a digest of its files."""

    source: str | None
    ref: str | None
    commit: str
    shared: bool
    files: dict[str, Blob]  # By path inside `.claude/`.
    tool: dict[str, str]  # The `version` of the tool at that commit, and a digest of its `hooks`.


@dataclass(frozen=True)
class Record:
    template: Template
    files: dict[str, Blob]  # Each framework file as Unity wrote it: the base of the next merge.
    settings: dict[str, Any]  # Unity's entries in settings.json.

    def to_blob(self) -> Blob:
        template = self.template
        unlike_written = {name: blob for name, blob in template.files.items() if blob != self.files.get(name)}
        stored = {
            "format": FORMAT,
            "source": template.source,
            "ref": template.ref,
            "commit": template.commit,
            "answers": {"shared": template.shared},
            "tool": template.tool,
            "settings": self.settings,
            "files": _blobs_to_json(self.files),
            "rendered": _blobs_to_json(unlike_written),
        }
        return Blob(files.dump_json(stored))


@dataclass
class Machine:
    root: str = ""  # Where the project was at the last run, so that its backups follow a move.
    source: str | None = None  # Chosen for this project.
    shared: bool = False
    settings: dict[str, Any] = field(default_factory=dict)  # Unity's entries in settings.local.json.
    displaced: dict[str, str] = field(default_factory=dict)  # Framework file -> the `.mine` that had its path.
    originals: dict[str, dict[str, str] | None] = field(default_factory=dict)  # Merged files, before Unity.

    def to_blob(self) -> Blob:
        return Blob(files.dump_json({"format": FORMAT, **vars(self)}), OWNER_ONLY)


def load_record(claude: Path) -> Record | None:
    return load_versioned(claude / RECORD, _record_from_json)


def load_machine(claude: Path) -> Machine:
    return load_versioned(claude / MACHINE, lambda stored: Machine(**stored)) or Machine()


def load_versioned(path: Path, build: Callable[[dict[str, Any]], Stored], remedy: str = REINSTALL) -> Stored | None:
    if not path.exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
        version = stored.pop("format")
        if version <= NEWEST_FORMAT:
            return build(stored)
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise UnityError(f"{path} is damaged ({type(error).__name__}: {error}).", fix=remedy) from None
    raise UnityError(
        f"{path} was written by a newer Unity (format {version}; this one reads up to {NEWEST_FORMAT}).",
        fix="Renew the tool with:  unity upgrade",
    )


def is_framework_path(name: str) -> bool:
    """Whether a template may own this path: inside `.claude/` on every system, and not reserved."""
    parts = name.casefold().split("/")
    return not (
        {"", ".", "..", ".git"} & set(parts)
        or "\\" in name
        or PureWindowsPath(name).drive
        or parts[0] in (STATE_FOLDER, "worktrees", ".gitignore")
        or name.casefold() == RECORD
        or not name.isprintable()
    )


def _record_from_json(stored: dict[str, Any]) -> Record:
    written = _blobs_from_json(stored["files"])
    rendered = written | _blobs_from_json(stored["rendered"])
    template = Template(
        stored["source"], stored["ref"], stored["commit"], stored["answers"]["shared"], rendered, stored["tool"]
    )
    return Record(template, written, stored["settings"])


def _blobs_to_json(blobs: dict[str, Blob]) -> dict[str, dict[str, str]]:
    return {name: blobs[name].to_json() for name in sorted(blobs)}


def _blobs_from_json(stored: dict[str, Any]) -> dict[str, Blob]:
    for name in stored:
        if not is_framework_path(name):
            raise ValueError(f"{name} cannot be a framework file")
    return {name: Blob.from_json(blob) for name, blob in stored.items()}
