"""Paths of any system in one spelling: absolute, with forward slashes, as `/usr/lib` or `C:/Users`."""

import os

from unity_core.system import platforms

_DRIVE_MOUNTS = ("/mnt/", "/cygdrive/", "/")
_WSL_SHARES = ("//wsl$/", "//wsl.localhost/")


def has_drive(path: str) -> bool:
    return path[1:2] == ":" and path[0].isascii() and path[0].isalpha()


def with_drive(path: str) -> str:
    """`C:/x` for the way WSL, Cygwin or Git Bash spells it; any other path stays."""
    for mount in _DRIVE_MOUNTS:
        letter, _, rest = path[len(mount) :].partition("/")
        if path.startswith(mount) and len(letter) == 1 and has_drive(f"{letter}:"):
            return f"{letter.upper()}:/{rest}"
    return path


def absolute(path: str, cwd: str | None) -> str | None:
    """The path from its root, with `..` still in it. None for a relative path in an unknown folder."""
    unc = path.startswith("\\\\")
    path = path.replace("\\", "/")
    if path.lower().startswith(_WSL_SHARES):
        return "/" + "/".join(path.split("/")[4:])
    if path.startswith(("//?/", "//./")):
        return path[4:] if has_drive(path[4:]) else f"/dev/{path[4:]}"
    if has_drive(path):
        return f"{path[0].upper()}:/{path[2:].lstrip('/')}"
    if path.startswith("/"):
        if not platforms.WINDOWS:
            return path
        return path if unc or path.startswith("//") else with_drive(path)
    return None if cwd is None else join(cwd, path)


def split_root(path: str) -> tuple[str, list[str]]:
    root = "//" if platforms.WINDOWS and path.startswith("//") else "/"
    if has_drive(path):
        root = path[:2] + "/"
    return root, [name for name in path[len(root) :].split("/") if name not in ("", ".")]


def normalize(path: str) -> str:
    """An absolute path without `.` and `..`, by its text alone."""
    root, names = split_root(path)
    kept: list[str] = []
    for name in names:
        if name != "..":
            kept.append(name)
        elif kept:
            kept.pop()
    return root + "/".join(kept)


def join(folder: str, name: str) -> str:
    return f"{folder.removesuffix('/')}/{name}"


def parent(path: str) -> str:
    folder = path.rpartition("/")[0]
    return folder if "/" in folder else f"{folder}/"


def lineage(path: str) -> list[str]:
    """The path, and each folder above it."""
    found = [path]
    while (above := parent(found[-1])) != found[-1]:
        found.append(above)
    return found


def name_of(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


def real(path: str) -> str:
    """A path of this machine, with its links resolved."""
    return os.path.realpath(path).replace(os.sep, "/")


def is_native(path: str) -> bool:
    """Whether this machine's file system can be asked about the path."""
    return (has_drive(path) or path.startswith("//")) if platforms.WINDOWS else path.startswith("/")


def key(path: str) -> str:
    """What two spellings of one protected path have in common."""
    if not path.isascii():
        from unicodedata import normalize as compose

        path = compose("NFC", path)  # macOS takes either form of an accent.
    return with_drive(path).casefold()
