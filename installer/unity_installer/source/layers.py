"""Laying overlays over a template: the later layer wins a path, and settings merge as data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from unity_core import files
from unity_core.project import CONFIG
from unity_installer.blobs import Blob
from unity_installer.plan import settings
from unity_installer.plan.settings import Entries, Key
from unity_installer.plan.wiring import PRIVACY
from unity_installer.record import LOCAL_SETTINGS, SETTINGS, Overlay, Template

MERGED = (SETTINGS, CONFIG, PRIVACY)


def compose(base: Template, overlays: Sequence[Overlay]) -> Template:
    composed = dict(base.files)
    for overlay in overlays:
        composed = _lay(composed, overlay.files)
    return replace(base, files=composed, overlays=tuple(overlays))


def _lay(lower: dict[str, Blob], upper: dict[str, Blob]) -> dict[str, Blob]:
    # Letter case aside, since on some systems that is the same file.
    paths = {PurePosixPath(name.casefold()) for name in upper}
    # A skill takes the place of the command of its name.
    paths |= {PurePosixPath(f"commands/{path.parent.name}.md") for path in paths if path.match("skills/*/skill.md")}
    folders = {folder for path in paths for folder in path.parents}

    def is_covered(name: str) -> bool:
        path = PurePosixPath(name.casefold())
        return path in paths or path in folders or not paths.isdisjoint(path.parents)

    result = {name: blob for name, blob in lower.items() if not is_covered(name)} | upper
    for name in MERGED:
        if name in lower and name in upper:
            winning = _entries(upper, name)
            result[name] = _blob(_unbeaten(_entries(lower, name), winning) | winning)
    # The client would let these two outrank the overlay's settings.json.
    for name in (LOCAL_SETTINGS, PRIVACY):
        entries = _entries(result, name)
        if (unbeaten := _unbeaten(entries, _entries(upper, SETTINGS))) != entries:
            result[name] = _blob(unbeaten)
    return result


def _unbeaten(lower: Entries, upper: Entries) -> Entries:
    return {key: value for key, value in lower.items() if not any(_clash(key, other) for other in upper)}


def _clash(one: Key, other: Key) -> bool:
    """Lists add up. Anything else at, above or below one place cannot both hold."""
    if one.path == other.path and one.item is not None and other.item is not None:
        return False
    depth = min(len(one.path), len(other.path))
    return one.path[:depth] == other.path[:depth]


def _entries(layer: dict[str, Blob], name: str) -> Entries:
    return settings.entries(settings.parse(layer.get(name), f"the template's {name}"))


def _blob(entries: Entries) -> Blob:
    return Blob(files.dump_json(settings.from_entries(entries)))
