"""Files in memory, by path: one commit of a repository, or a plain folder."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from unity_core.errors import UnityError
from unity_installer.blobs import EXECUTABLE, MAX_BYTES, PLAIN, Blob


class Tree(NamedTuple):
    origin: str  # For messages.
    files: dict[str, Blob]
    links: list[str]  # Never followed.

    def under(self, folder: str) -> dict[str, Blob]:
        """The files in a folder that must hold no link, by their path from it."""
        prefix = f"{folder}/"
        for link in self.links:
            if f"{link}/".startswith(prefix):
                raise UnityError(f"{link} in {self.origin} is a link, and Unity installs none.")
        return {name.removeprefix(prefix): blob for name, blob in self.files.items() if name.startswith(prefix)}


def check_size(origin: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UnityError(f"{origin} holds more than the limit of {MAX_BYTES >> 20} MB.")


def read_folder(root: Path, folder: str) -> Tree:
    """What lies in `folder`, by path from `root`."""
    found, links, size = {}, [], 0
    waiting = [folder]
    while waiting:
        with os.scandir(root / (parent := waiting.pop())) as entries:
            for entry in entries:
                name = f"{parent}/{entry.name}"
                if entry.is_symlink():
                    links.append(name)
                elif entry.is_dir() and entry.name not in (".git", "__pycache__"):
                    waiting.append(name)
                elif entry.is_file():
                    status = entry.stat()
                    size = size + status.st_size
                    check_size(str(root), size)
                    found[name] = Blob(Path(entry).read_bytes(), EXECUTABLE if status.st_mode & 0o100 else PLAIN)
    return Tree(str(root), found, links)


def write_folder(found: dict[str, Blob], folder: Path) -> None:
    for name, blob in found.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(blob.data)
        path.chmod(blob.mode)


def digest(found: dict[str, Blob]) -> str:
    whole = hashlib.sha256()
    for name, blob in sorted(found.items()):
        whole.update(os.fsencode(f"{name}\0{blob.mode:o}\0{len(blob.data)}\0") + blob.data)
    return whole.hexdigest()
