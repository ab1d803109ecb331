"""Overlays: which ones a project has, and getting their files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from unity_core import files
from unity_core.config import Config
from unity_core.errors import UnityError
from unity_core.project import CONFIG, PRIVATE, RECORD
from unity_installer.blobs import Blob
from unity_installer.plan import settings
from unity_installer.record import SETTINGS, Machine, Overlay, is_framework_path
from unity_installer.source import tree
from unity_installer.source.location import Source, is_local, with_login
from unity_installer.source.template import Supplier

# How a team's record names a folder on one member's machine.
LOCAL = "local:"
LITTER = (".gitignore", ".gitkeep", "*/.gitkeep", "*.DS_Store", "*.pyc", "*~")


class Choice(NamedTuple):
    name: str  # As the record has it.
    source: Source | None  # None if it lies on another machine.
    ref: str | None
    recorded: Overlay | None = None


def choose(
    root: Path,
    recorded: Sequence[Overlay],
    machine: Machine,
    shared: bool,
    added: Sequence[str],
    removed: Sequence[str],
) -> list[Choice]:
    """The project's overlays after this run, lowest first. One that is named again keeps its place."""
    choices = {}
    for overlay in recorded:
        source = _recorded_source(overlay, root, machine)
        name = _name(source, root, shared) if source else overlay.source
        choices[name] = Choice(name, source, overlay.ref, overlay)
    for typed in removed:
        del choices[_find(typed, list(choices.values()), root, shared)]
    for typed in added:
        source, ref = _parse(typed)
        name = _name(source, root, shared)
        other = choices[name].source if name in choices else None
        if other and other.name != source.name and os.path.exists(other.url):
            raise UnityError(f"{other.name} is an overlay already, and has the same name.", fix="Rename one of them.")
        if os.path.realpath(source.url) == str(root):
            raise UnityError("A project cannot be its own overlay.", fix="Name the folder that holds the team's files.")
        choices[name] = Choice(name, source, ref)
    return list(choices.values())


def obtain(choice: Choice, supplier: Supplier) -> Overlay:
    source, recorded = choice.source, choice.recorded
    if source is None:
        assert recorded
        return recorded
    local_path = source.url if choice.name.startswith(LOCAL) else None
    if not source.gone:
        revision = supplier.resolve(source, choice.ref)
        if recorded and recorded.commit == revision.commit:
            return replace(recorded, source=choice.name, local_path=local_path)
        found = _checked(supplier.claude_folder(source, revision), source.name)
        return Overlay(choice.name, revision.ref, revision.commit, found, local_path)
    if not os.path.isdir(source.url):
        fix = f"Bring it back, or drop it with:  unity install --without {choice.name}" if recorded else ""
        raise UnityError(f"The overlay {source.name} is not there.", fix=fix)
    if choice.ref:
        raise UnityError(f"{source.name} is no git repository, so it has no branch {choice.ref!r}.")
    folder = Path(source.url)
    found = tree.read_folder(folder, ".claude").under(".claude") if (folder / ".claude").is_dir() else {}
    found = _checked(found, source.name)
    # Teammates' checkouts of one folder may differ in their line endings.
    digest = tree.digest({name: replace(blob, data=blob.plain) for name, blob in found.items()})
    return Overlay(choice.name, None, f"folder-{digest[:12]}", found, local_path)


def _parse(typed: str) -> tuple[Source, str | None]:
    place, mark, ref = typed.strip().rpartition("#")
    if not mark or os.path.exists(os.path.expanduser(typed.strip())):
        place, ref = typed, ""
    if not place.strip():
        raise UnityError("An overlay needs the URL of a git repository, or the path of a folder.")
    source = Source.parse(place, chosen=True)
    if os.path.isabs(source.url) and os.path.basename(source.url) == ".claude":
        source = replace(source, url=os.path.dirname(source.url))
    return source, ref or None


def _name(source: Source, root: Path, shared: bool) -> str:
    """No path of this machine reaches a team's record."""
    if not is_local(source.url):
        return source.name
    if os.path.isabs(source.url) and (real := Path(os.path.realpath(source.url))).is_relative_to(root):
        return f"./{real.relative_to(root).as_posix()}"
    return LOCAL + Path(source.url).name if shared else source.name


def _recorded_source(overlay: Overlay, root: Path, machine: Machine) -> Source | None:
    place = machine.overlays.get(overlay.source) if overlay.source.startswith(LOCAL) else overlay.source
    return with_login(Source.parse(place, chosen=True, base=str(root))) if place else None


def _find(typed: str, choices: list[Choice], root: Path, shared: bool) -> str:
    """By its name in the record, by its source, or by the last part of that if no other ends so."""
    source, _ = _parse(typed)
    names = [choice.name for choice in choices]
    for name in (typed, _name(source, root, shared)):
        if name in names:
            return name
    alike = [name for name in names if _last_part(name) == _last_part(typed)]
    if len(alike) == 1 and not any(separator in typed.rstrip("/") for separator in "/\\"):
        return alike[0]
    raise UnityError(f"{source.name} is not an overlay of this project. It has: {', '.join(names) or 'none'}.")


def _last_part(name: str) -> str:
    return Path(name.removeprefix(LOCAL)).name.removesuffix(".git")


def _checked(found: dict[str, Blob], origin: str) -> dict[str, Blob]:
    """Without its author's private files, which would otherwise be copied into records and repositories."""
    if RECORD in found:
        raise UnityError(
            f"{origin} has Unity installed in it, so it is a project and not an overlay.",
            fix="Put just the team's own files in a .claude/ of their own.",
        )
    found = {name: blob for name, blob in found.items() if not any(fnmatch(name, pattern) for pattern in LITTER)}
    for name in found:
        if not is_framework_path(name):
            raise UnityError(f"The overlay {origin} holds .claude/{name}, which an overlay may not own.")
    private = [pattern.replace("/", "/*").lower() for pattern in PRIVATE if pattern != CONFIG]
    found = {name: blob for name, blob in found.items() if not any(fnmatch(name.lower(), each) for each in private)}
    if not found:
        raise UnityError(
            f"The overlay {origin} has no files in .claude/.",
            fix="Of a git repository, only what is committed counts. A fork of Unity goes after --source.",
        )
    settings.parse(found.get(SETTINGS), f".claude/{SETTINGS} of the overlay {origin}")
    if CONFIG in found:
        where = f".claude/{CONFIG} of the overlay {origin}"
        if errors := Config.of(files.parse_object(found[CONFIG].data, where)).errors:
            raise UnityError("\n".join([f"{where} is wrong:", *errors]))
    return found
