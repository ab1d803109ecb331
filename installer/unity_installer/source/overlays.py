"""Overlays: which ones a project has, and getting their files."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from unity_core import file_kinds
from unity_core.errors import UnityError
from unity_core.project import CONFIG, OWN_LAWS, PRIVATE, RECORD
from unity_installer.blobs import Blob
from unity_installer.plan import settings
from unity_installer.plan.merged_files import strict_config
from unity_installer.record import SETTINGS, MachineState, Overlay, is_framework_path
from unity_installer.source import tree
from unity_installer.source.location import Source, is_local, with_login
from unity_installer.source.template import Supplier
from unity_safety.laws.terms import ENDINGS

# How a team's record names a folder on one member's machine.
LOCAL = "local:"
MEANINGFUL = (SETTINGS, CONFIG, OWN_LAWS, "commands", "agents", "skills", "rules")
LITTER = (file_kinds.CACHE, file_kinds.LITTER, file_kinds.LEFTOVER)


class Choice(NamedTuple):
    name: str  # As the record has it.
    source: Source | None  # None if it lies on another machine.
    ref: str | None
    recorded: Overlay | None = None


def choose(
    root: Path,
    recorded: Sequence[Overlay],
    machine: MachineState,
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
    # Inside the project, even a repository counts as it is checked out: a submodule is pinned that way.
    as_checked_out = choice.name.startswith("./") and not choice.ref
    if not (source.gone or as_checked_out):
        revision = supplier.resolve(source, choice.ref)
        if recorded and recorded.commit == revision.commit:
            return replace(recorded, source=choice.name, local_path=local_path)
        found, private = _installable(supplier.claude_folder(source, revision), source.name)
        overlay = Overlay(choice.name, revision.ref, revision.commit, found, local_path)
    else:
        found, private = _installable(_read_folder(choice, source), source.name)
        # Teammates' checkouts of one folder may differ in their line endings.
        digest = tree.digest({name: replace(blob, data=blob.plain) for name, blob in found.items()})
        overlay = Overlay(choice.name, None, f"folder-{digest[:12]}", found, local_path)
    if not recorded or recorded.commit != overlay.commit:
        _check_contents(found, source.name)
        if private:
            supplier.progress(f"Left out of the overlay {source.name}, as private: {', '.join(private[:10])}")
    return overlay


def _read_folder(choice: Choice, source: Source) -> dict[str, Blob]:
    folder = Path(source.url)
    if not folder.is_dir():
        fix = f"Bring it back, or drop it with:  unity install --without {shlex.quote(choice.name)}"
        raise UnityError(f"The overlay {source.name} is not there.", fix=fix if choice.recorded else "")
    if choice.ref:
        raise UnityError(f"{source.name} is no git repository, so it has no branch {choice.ref!r}.")
    return tree.read_folder(folder, ".claude").under(".claude") if (folder / ".claude").is_dir() else {}


def _parse(typed: str) -> tuple[Source, str | None]:
    place, mark, ref = typed.strip().rpartition("#")
    if not mark or "@" in ref or os.path.exists(os.path.expanduser(typed.strip())):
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


def _recorded_source(overlay: Overlay, root: Path, machine: MachineState) -> Source | None:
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
    shown = typed if os.path.isabs(source.url) else source.name  # A URL may hold a token.
    raise UnityError(f"{shown} is not an overlay of this project. It has: {', '.join(names) or 'none'}.")


def _last_part(name: str) -> str:
    return Path(name.removeprefix(LOCAL)).name.removesuffix(".git")


def _installable(found: dict[str, Blob], origin: str) -> tuple[dict[str, Blob], list[str]]:
    """Its files, and apart from them its author's private ones, which must reach no record or repository."""
    found = {_respelled(name): blob for name, blob in found.items()}
    if RECORD in found:
        raise UnityError(
            f"{origin} has Unity installed in it, so it is a project and not an overlay.",
            fix="Put just the team's own files in a .claude/ of their own.",
        )
    found = {name: blob for name, blob in found.items() if not _is_litter(name)}
    for name in found:
        if not is_framework_path(name):
            raise UnityError(f"The overlay {origin} holds .claude/{name}, which an overlay may not own.")
    patterns = [f"{pattern}*" if pattern.endswith("/") else pattern for pattern in PRIVATE if pattern != CONFIG]
    private = sorted(name for name in found if any(fnmatch(name.lower(), pattern) for pattern in patterns))
    found = {name: blob for name, blob in found.items() if name not in private}
    if not found:
        raise UnityError(
            f"The overlay {origin} has no files in .claude/.",
            fix="Of a git repository, only what is committed counts. A fork of Unity goes after --source.",
        )
    return found, private


def _is_litter(name: str) -> bool:
    return name == ".gitignore" or name.rpartition("/")[2] == ".gitkeep" or file_kinds.of_file(name) in LITTER


def _respelled(name: str) -> str:
    """A name that worked on its author's Mac must mean the same on Linux."""
    top, slash, rest = name.partition("/")
    return top.lower() + slash + rest if top.lower() in MEANINGFUL else name


def _check_contents(found: dict[str, Blob], origin: str) -> None:
    """One mistake here would reach every project of the team."""
    try:
        settings.parse(found.get(SETTINGS), f".claude/{SETTINGS}")
        if CONFIG in found:
            strict_config(found[CONFIG])
        for name, blob in found.items():
            folder, _, file_name = name.rpartition("/")
            if folder == OWN_LAWS and file_name.lower().endswith(ENDINGS) and not file_name.startswith("."):
                from unity_safety.laws import own_yaml

                own_yaml.parse(file_name, blob.data)
    except UnityError as error:
        raise UnityError(f"In the overlay {origin}: {error.problem}", fix=error.fix) from None
