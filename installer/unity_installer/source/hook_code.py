"""Whether a source's hooks are newer than those of the running tool."""

import functools
import hashlib
import importlib.util
import os
import sys
from pathlib import Path

from unity_installer.record import HookCode
from unity_installer.source.tree import Tree

# What a hook runs, and the folder of the source that holds each.
PACKAGES = {f"unity_{folder}": folder for folder in ("core", "shell", "safety", "workflow", "hooks")}
PATHS = ("pyproject.toml", *PACKAGES.values())


def of_commit(commit: Tree, time: int) -> HookCode | None:
    """None for a source that holds only a template."""
    import tomllib

    packages = [_python_files(commit, f"{folder}/{package}") for package, folder in PACKAGES.items()]
    if not all(packages):
        return None
    try:
        version = str(tomllib.loads(commit.files["pyproject.toml"].plain.decode())["project"]["version"])
    except (LookupError, ValueError):
        version = ""
    return HookCode(version, _digest(packages), time)


def is_newer(theirs: HookCode | None) -> bool:
    """They differ, and have a later version or, within one version, were committed after this tool was built."""
    if not theirs or not (own := distribution("unity_workflow")):
        return False
    own_version = own.stem.partition("-")[2]
    if theirs.version in (own_version, ""):
        later = theirs.time > own.stat().st_mtime
    else:
        later = _is_later(theirs.version, own_version)
    return later and theirs.hooks != _own_digest()


@functools.cache
def distribution(name: str) -> Path | None:
    """The folder NAME-VERSION.dist-info. importlib.metadata would add a fifth to an update with nothing to do."""
    for folder in filter(os.path.isdir, sys.path):
        for entry in os.listdir(folder):
            if entry.lower().startswith(f"{name}-") and entry.endswith(".dist-info"):
                return Path(folder, entry)
    return None


def _is_later(version: str, other: str) -> bool:
    from packaging.version import InvalidVersion, Version

    try:
        return Version(version) > Version(other)
    except InvalidVersion:
        return False


@functools.cache
def _own_digest() -> str:
    packages = []
    for spec in map(importlib.util.find_spec, PACKAGES):
        top, code = os.path.dirname(str(spec and spec.origin)), {}
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = set(subfolders) - {"__pycache__"}
            for path in (os.path.join(folder, name) for name in names if name.endswith(".py")):
                with open(path, "rb", buffering=0) as file:
                    code[path[len(top) + 1 :].replace(os.sep, "/")] = file.read()
        packages.append(code)
    return _digest(packages)


def _python_files(found: Tree, folder: str) -> dict[str, bytes]:
    inside = {name: blob for name, blob in found.files.items() if name.startswith(f"{folder}/")}
    return {name.removeprefix(f"{folder}/"): blob.data for name, blob in inside.items() if name.endswith(".py")}


def _digest(packages: list[dict[str, bytes]]) -> str:
    digest = hashlib.sha256()
    for package in packages:
        for name in sorted(package):
            digest.update(os.fsencode(name) + b"\0" + package[name].replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()
