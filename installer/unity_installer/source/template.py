"""Getting a rendered template: from the source, from the package, or from the record when nothing moved."""

from __future__ import annotations

import hashlib
import importlib.util
import threading
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from unity_core.errors import UnityError
from unity_installer.record import Template
from unity_installer.source import remote
from unity_installer.source.location import Source
from unity_installer.source.remote import Reporter

# What a hook runs, and the folder of the source that holds each.
HOOK_PACKAGES = {"unity_core": "core", "unity_hooks": "hooks"}


def from_source(source: Source, ref: str | None, shared: bool, known: Template | None, progress: Reporter) -> Template:
    revision = remote.resolve(source, ref, progress)
    if known and (known.commit, known.shared) == (revision.commit, shared):
        return replace(known, source=source.name, ref=revision.ref)
    # Copier takes as long to import as a small source takes to fetch, so do both at once.
    threading.Thread(target=importlib.import_module, args=("unity_installer.source.render",)).start()
    with remote.fetched(source, revision, progress, "template", "pyproject.toml", *HOOK_PACKAGES.values()) as (
        tree,
        commit,
    ):
        if not (tree / "template" / "copier.yml").is_file():
            raise UnityError(
                f"{source.name} has no template at {revision.ref}: template/copier.yml is missing.",
                fix="Name Unity's repository, or a fork of it, with --source.",
            )
        from unity_installer.source.render import render

        return Template(
            source.name, revision.ref, commit, shared, render(tree / "template", shared=shared), _tool(tree)
        )


def bundled(shared: bool, known: Template | None) -> Template:
    package = Path(__file__).parents[1]
    # A development install has no copy of its own.
    folder = package / "template" if (package / "template").is_dir() else package.parents[1] / "template"
    commit = f"bundled-{_digest([(folder, '*')])[:12]}"
    if known and (known.commit, known.shared) == (commit, shared):
        return known
    from unity_installer.source.render import render

    return Template(None, None, commit, shared, render(folder, shared=shared), {})


def has_newer_hooks(template: Template) -> bool:
    specs = [importlib.util.find_spec(package) for package in HOOK_PACKAGES]
    own = _digest((Path(spec.origin).parent, "*.py") for spec in specs if spec and spec.origin)
    if template.tool.get("hooks", own) == own:
        return False
    from importlib.metadata import version

    from packaging.version import InvalidVersion, Version

    try:
        return Version(template.tool["version"]) >= Version(version("unity-workflow"))
    except InvalidVersion:
        return True


def _tool(tree: Path) -> dict[str, str]:
    import tomllib

    packages = [tree / folder / package for package, folder in HOOK_PACKAGES.items()]
    if not all(package.is_dir() for package in packages):
        return {}
    try:
        version = str(tomllib.loads((tree / "pyproject.toml").read_text("utf-8-sig"))["project"]["version"])
    except (OSError, LookupError, ValueError):
        version = ""
    return {"version": version, "hooks": _digest((package, "*.py") for package in packages)}


def _digest(folders: Iterable[tuple[Path, str]]) -> str:
    digest = hashlib.sha256()
    for folder, pattern in folders:
        for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob(pattern) if path.is_file()):
            digest.update(name.encode() + b"\0" + (folder / name).read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()
