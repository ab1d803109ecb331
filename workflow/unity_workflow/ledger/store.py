"""The ledger's files, and what this machine remembers about them: on the disk, or as a draft in memory."""

from __future__ import annotations

import json
import os
from binascii import crc32

from unity_core import files
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_core.system import folders, platforms
from unity_workflow.ledger import FILE_NAMES, FINALIZED, TIERS, is_branch_archive
from unity_workflow.ledger.location import Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Memory grows with the number of tasks, and these keep a command under 150 MB.
MAX_BYTES, MAX_LINES = 4 * 1024 * 1024, 25_000
ARCHIVE_FACTOR = 4


class ChangedMeanwhile(UnityError):
    """An editor, which takes no lock, saved the file."""


def decode(data: bytes) -> str:
    """Text that `encode` turns back into the same bytes, whatever they are."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def read_source(path: str) -> str:
    """A ledger file's text, or "" if there is none."""
    try:
        with open(path, "rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES * ARCHIVE_FACTOR) + 1)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise UnityError(f"{path} cannot be read ({error.strerror}).") from None
    _require_within_limits(path, data)
    if b"\0" in data:
        raise UnityError(
            f"{path} holds NUL bytes, so it is not UTF-8 text (it may be UTF-16).", fix="Save it as UTF-8."
        )
    return decode(data)


def _require_within_limits(path: str, data: bytes) -> None:
    is_task_list = os.path.basename(path).lower() in (FILE_NAMES[tier].lower() for tier in TIERS)
    factor = 1 if is_task_list else ARCHIVE_FACTOR
    if len(data) > MAX_BYTES * factor or max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES * factor:
        raise UnityError(
            f"{path} is larger than the limit of {MAX_BYTES * factor >> 20} MB or {MAX_LINES * factor:,} lines.",
            fix="Move its older part to a file of another name.",
        )


def state_folder(project: Project) -> str:
    """Without an install, nothing may appear in `.claude/`."""
    if project.installed:
        return project.state_path()
    return folders.state("ledgers", f"{crc32(os.fsencode(project.root)):08x}")


class Store:
    """A file goes by its kind, and a branch's archive by its name."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.location = Location(project)
        self.paths = self.location.paths
        self.state_folder = state_folder(project)

    def path(self, kind: str) -> str:
        return self.paths.get(kind) or os.path.join(self.location.folder, kind)

    def branch_archives(self) -> list[str]:
        return list(self.location.branch_archives())

    def has_archive(self) -> bool:
        return self.exists(FINALIZED) or bool(self.branch_archives())

    def exists(self, kind: str) -> bool:
        return os.path.lexists(self.path(kind))

    def read(self, kind: str) -> str:
        return read_source(self.path(kind))

    def write(self, kind: str, text: str, *, before: str) -> None:
        """Replace a file that still holds `before`. The slow part comes first, to leave a save no time to slip in."""
        path = os.path.realpath(self.path(kind))
        exists = os.path.exists(path)
        if exists and not os.access(path, os.W_OK):
            raise UnityError(f"{path} is read-only.", state="It was not changed, and no task was lost.")
        _require_within_limits(self.path(kind), data := encode(text))
        ready = f"{path}.{os.urandom(4).hex()}{files.TEMP_SUFFIX}"
        try:
            mode = os.stat(path).st_mode & 0o7777 if exists else None
            files.write_atomic(ready, data, mode=mode, durable=True)
            platforms.give_to_owner_of(ready, path)
            if read_source(path) != before:
                raise ChangedMeanwhile(
                    f"{path} changed meanwhile.", state="It was left as it is.", fix="Run the command again."
                )
            platforms.replace(ready, path)
        except BaseException:
            files.remove(ready)
            raise

    def remove(self, kind: str, *, before: str) -> None:
        """Delete a file, if it still holds `before`."""
        if self.read(kind) == before:
            files.remove(self.path(kind))

    def remove_leftovers(self) -> None:
        """What a killed command was writing. Call it under the ledger's lock."""
        folder = self.location.folder
        openings = tuple(f"{os.path.basename(path)}." for path in self.paths.values())
        for name in files.names_in(folder):
            if name.startswith((*openings, f"{FINALIZED.upper()}-")) and name.endswith(files.TEMP_SUFFIX):
                files.remove(os.path.join(folder, name))

    def starter(self, kind: str) -> str:
        name = FILE_NAMES[kind]
        return files.read_text(self.project.team_path(f"templates/{name}")) or f"# {name.removesuffix('.md').title()}\n"

    def opens_as_starter(self, kind: str, text: str) -> bool:
        """Such a file was made by Unity, perhaps on a teammate's machine."""
        return text.replace("\r\n", "\n").startswith(self.starter(kind))

    def recall(self, name: str) -> dict[str, Any]:
        return files.read_state(os.path.join(self.state_folder, f"{name}.json"))

    def remember(self, name: str, state: dict[str, Any]) -> None:
        files.write_atomic(os.path.join(self.state_folder, f"{name}.json"), json.dumps(state), mode=0o600)


class Draft(Store):
    """Reads through to the disk, and writes nothing to it."""

    def __init__(self, project: Project, texts: dict[str, str] | None = None) -> None:
        super().__init__(project)
        self._texts = dict(texts or {})
        self._states: dict[str, dict[str, Any]] = {}

    def branch_archives(self) -> list[str]:
        return sorted({*super().branch_archives(), *filter(is_branch_archive, self._texts)})

    def exists(self, kind: str) -> bool:
        return kind in self._texts or super().exists(kind)

    def read(self, kind: str) -> str:
        return self._texts[kind] if kind in self._texts else super().read(kind)

    def write(self, kind: str, text: str, *, before: str) -> None:
        self._texts[kind] = text

    def remove(self, kind: str, *, before: str) -> None:
        self._texts[kind] = ""

    def recall(self, name: str) -> dict[str, Any]:
        return self._states[name] if name in self._states else super().recall(name)

    def remember(self, name: str, state: dict[str, Any]) -> None:
        self._states[name] = state
