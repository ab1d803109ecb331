"""Where a path lies, by its text alone. Resolve links first if they matter."""

import os
from collections.abc import Container, Iterator


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder, or lies in it."""
    return path == folder or path.startswith((folder.removesuffix("/") + "/", folder.removesuffix(os.sep) + os.sep))


def is_within_any(path: str, folders: Container[str]) -> bool:
    """Its time does not grow with the number of folders."""
    return any(map(folders.__contains__, lineage(path)))


def lineage(path: str) -> Iterator[str]:
    """The path, and each folder above it. A relative path ends at its first name."""
    child = None
    while path and path != child:
        yield path
        path, child = os.path.dirname(path), path
