"""A file's content and mode as a value."""

from __future__ import annotations

import base64
import codecs
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unity_core import files
from unity_core.errors import UnityError

PLAIN = 0o644
EXECUTABLE = 0o755
MAX_BYTES = 200 * 1024 * 1024
OWNER_ONLY = 0o600


@dataclass(frozen=True)
class Blob:
    data: bytes
    mode: int = PLAIN

    @property
    def binary(self) -> bool:
        return b"\0" in self.data

    @property
    def plain(self) -> bytes:
        """The content without what an editor adds on saving: a BOM and CRLF."""
        return self.data if self.binary else self.data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")

    def to_json(self) -> dict[str, str]:
        try:
            return {"mode": f"{self.mode:o}", "text": self.data.decode()}
        except UnicodeDecodeError:
            return {"mode": f"{self.mode:o}", "base64": base64.b64encode(self.data).decode()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Blob:
        data = stored["text"].encode() if "text" in stored else base64.b64decode(stored["base64"])
        return cls(data, int(stored["mode"], 8) & 0o777)


def read_blob(path: Path) -> Blob | None:
    try:
        status = path.stat()
        limit = files.MAX_JSON_BYTES if path.suffix == ".json" and path.name != "record.json" else MAX_BYTES
        if status.st_size > limit:
            raise UnityError(f"{path} is larger than the limit of {limit >> 20} MB.", fix="Move it aside.")
        return Blob(path.read_bytes(), stat.S_IMODE(status.st_mode))
    except (FileNotFoundError, NotADirectoryError):
        return None


def same_text(one: Blob | None, other: Blob | None) -> bool:
    return one is other or (one is not None and other is not None and one.plain == other.plain)
