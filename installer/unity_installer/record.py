"""What Unity installed. The record may be committed, so whatever concerns this machine is kept apart from it."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, TypeVar

from unity_core import files
from unity_core.errors import UnityError
from unity_core.parts import ALL as ALL_PARTS
from unity_core.parts import in_order
from unity_core.project import MACHINE, RECORD, STATE_FOLDER
from unity_installer.blobs import OWNER_ONLY, Blob, read_blob
from unity_installer.plan.settings import Settings

# Of the record, the machine's part of it, and backups. Format 1 is the same without overlays and migrations.
FORMAT = 2
SETTINGS = "settings.json"
LOCAL_SETTINGS = "settings.local.json"
REINSTALL = "Restore it, or delete it and run `unity install`: files that differ are then kept as NAME.mine."

Stored = TypeVar("Stored")


class HookCode(NamedTuple):
    """The tool as a source had it at one commit."""

    version: str
    hooks: str  # A digest of the code.
    time: int = 0  # Of the commit; 0 in a record of 0.1.0.

    @classmethod
    def of(cls, stored: dict[str, Any]) -> HookCode | None:
        return cls(**stored) if stored else None


@dataclass(frozen=True)
class Overlay:
    """For a plain folder, `ref` is None and `commit` is a digest of its files."""

    source: str
    ref: str | None
    commit: str
    files: dict[str, Blob]
    local_path: str | None = None  # Where it lies, if `source` may not say. Never in the record.


class Answers(NamedTuple):
    """To the template's questions."""

    shared: bool
    parts: tuple[str, ...] = ALL_PARTS


@dataclass(frozen=True)
class Template:
    """A rendered template. `source` is None for the bundled one, whose `commit` is a digest of its files."""

    source: str | None
    ref: str | None
    commit: str
    shared: bool
    files: dict[str, Blob]  # By path inside `.claude/`, with the overlays laid over them.
    tool: HookCode | None = None
    overlays: tuple[Overlay, ...] = ()
    parts: tuple[str, ...] = ALL_PARTS

    @property
    def answers(self) -> Answers:
        return Answers(self.shared, self.parts)

    @property
    def commits(self) -> list[str]:
        return [self.commit, *(overlay.commit for overlay in self.overlays)]


class Record(NamedTuple):
    template: Template
    files: dict[str, Blob]  # Each framework file as Unity wrote it: the base of the next merge.
    settings: Settings  # Unity's entries in settings.json.

    def to_blob(self) -> Blob:
        template = self.template
        stored: dict[str, object] = {
            "format": FORMAT,
            "source": template.source,
            "ref": template.ref,
            "commit": template.commit,
            "answers": template.answers._asdict(),
            "tool": template.tool._asdict() if template.tool else {},
            "settings": self.settings,
            "files": blobs_to_json(self.files),
            "rendered": blobs_to_json(_unlike(template.files, self.files)),
            "overlays": [_overlay_to_json(overlay, template.files) for overlay in template.overlays],
        }
        return Blob(files.dump_json(stored))


@dataclass
class MachineState:
    root: str = ""  # Where the project was at the last run, so that its backups follow a move.
    source: str | None = None  # Chosen for this project.
    shared: bool = False
    settings: Settings = field(default_factory=dict)  # Unity's entries in settings.local.json.
    displaced: dict[str, str] = field(default_factory=dict)  # Framework file -> the `.mine` that had its path.
    originals: dict[str, dict[str, str] | None] = field(default_factory=dict)  # Merged files, before Unity.
    overlays: dict[str, str] = field(default_factory=dict)  # An overlay's name in a team's record -> its path here.

    def to_blob(self) -> Blob:
        return Blob(files.dump_json({"format": FORMAT, **vars(self)}), OWNER_ONLY)


def load_record(claude: Path) -> Record | None:
    return load_versioned(claude / RECORD, _record_from_json)


def parse_record(data: bytes) -> Record:
    return _parse_versioned(data, f"The saved copy of {RECORD}", _record_from_json, REINSTALL)


def load_machine(claude: Path) -> MachineState:
    return load_versioned(claude / MACHINE, lambda stored: MachineState(**stored)) or MachineState()


def load_versioned(path: Path, build: Callable[[dict[str, Any]], Stored], remedy: str = REINSTALL) -> Stored | None:
    blob = read_blob(path)
    return _parse_versioned(blob.data, str(path), build, remedy) if blob else None


def _parse_versioned(data: bytes, name: str, build: Callable[[dict[str, Any]], Stored], remedy: str) -> Stored:
    try:
        stored = json.loads(data)
        version = stored.pop("format")
        if version <= FORMAT:
            return build(stored)
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise UnityError(f"{name} is damaged ({type(error).__name__}: {error}).", fix=remedy) from None
    raise UnityError(
        f"{name} was written by a newer Unity (format {version}; this one reads up to {FORMAT}).",
        fix="Renew the tool with:  unity upgrade",
    )


@functools.cache  # A run reads the record several times.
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
    written = blobs_from_json(stored["files"])
    rendered = written | blobs_from_json(stored["rendered"])
    template = Template(
        source=stored["source"],
        ref=stored["ref"],
        commit=stored["commit"],
        shared=stored["answers"]["shared"],
        files=rendered,
        tool=HookCode.of(stored["tool"]),
        overlays=tuple(_overlay_from_json(overlay, rendered) for overlay in stored.get("overlays", ())),
        parts=in_order(stored["answers"].get("parts", ALL_PARTS)),
    )
    return Record(template, written, stored["settings"])


def _overlay_to_json(overlay: Overlay, composed: dict[str, Blob]) -> dict[str, object]:
    """Its files are kept, so that a teammate who cannot reach it can still update the rest."""
    covered = _unlike(overlay.files, composed)
    return {
        "source": overlay.source,
        "ref": overlay.ref,
        "commit": overlay.commit,
        "paths": sorted(overlay.files.keys() - covered.keys()),
        "files": blobs_to_json(covered),
    }


def _overlay_from_json(stored: dict[str, Any], composed: dict[str, Blob]) -> Overlay:
    own = {name: composed[name] for name in stored["paths"]} | blobs_from_json(stored["files"])
    return Overlay(stored["source"], stored["ref"], stored["commit"], own)


def _unlike(blobs: dict[str, Blob], others: dict[str, Blob]) -> dict[str, Blob]:
    return {name: blob for name, blob in blobs.items() if blob != others.get(name)}


def blobs_to_json(blobs: dict[str, Blob]) -> dict[str, dict[str, str]]:
    return {name: blobs[name].to_json() for name in sorted(blobs)}


def blobs_from_json(stored: dict[str, dict[str, str]]) -> dict[str, Blob]:
    for name in stored:
        if not is_framework_path(name):
            raise ValueError(f"{name} cannot be a framework file")
    return {name: Blob.from_json(blob) for name, blob in stored.items()}
