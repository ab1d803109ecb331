"""What the client finds wrong in its settings files. One wrong type drops a whole file, and only it knows the types."""

import contextlib
import hashlib
import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from unity_core import files
from unity_core.claude import program
from unity_core.claude.settings import SettingsFile
from unity_core.system import folders

_ONLY_THE_ENTRY = re.compile(r"was skipped|was removed|was ignored|entry ignored|treating it as")


@dataclass(frozen=True)
class Complaint:
    file: SettingsFile
    text: str

    @property
    def drops_file(self) -> bool:
        return "nothing it sits in is applied" in self.text or not _ONLY_THE_ENTRY.search(self.text)


def ask(root: Path, stack: Collection[SettingsFile], *, afresh: bool) -> list[Complaint]:
    """Asking takes longer than a whole update, so the answer is kept for as long as client and file are the same."""
    present = [file for file in stack if os.path.isfile(file.path)]
    if not present or not (client := program.find()):
        return []
    kept = {file: _cache_path(client, file) for file in present}
    said = {file: files.read_state(path).get("complaints") for file, path in kept.items()}
    # An update must never warn falsely, so only a clean bill is taken on trust.
    if afresh or any(answer != [] for answer in said.values()):
        if (lines := program.invalid_settings(root)) is None:
            return []
        said = {file: _about(file, lines) for file in present}
        for file, path in kept.items():
            with contextlib.suppress(OSError):
                files.write_atomic(path, files.dump_json({"complaints": said[file]}))
    return [Complaint(file, text) for file in present for text in said[file] or ()]


def _cache_path(client: str, file: SettingsFile) -> str:
    status = os.stat(client)
    inputs = f"{os.path.realpath(client)} {status.st_size} {status.st_mtime_ns} {file.scope} "
    return folders.cache(
        "settings", hashlib.sha256(os.fsencode(inputs) + files.read_text(file.path).encode()).hexdigest()
    )


def _about(file: SettingsFile, lines: list[str]) -> list[str]:
    names = {os.path.normcase(path) for path in (file.path, os.path.realpath(file.path))}
    return [
        line[len(name) :].lstrip(" :\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}")
        for line in lines
        for name in names
        if os.path.normcase(line).startswith((f"{name} ", f"{name}:"))
    ]
