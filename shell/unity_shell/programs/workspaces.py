"""JavaScript packages, and the members of a workspace."""

import json
import re

from unity_shell import paths
from unity_shell.globbing import expand, matches
from unity_shell.limits import MAX_CHARACTERS
from unity_shell.process import Process

MAX_MEMBERS = 500


class Package:
    def __init__(self, folder: str, manifest: dict[str, object]) -> None:
        self.folder = folder
        self.manifest = manifest
        self.name = str(manifest.get("name") or "")
        self.scripts = self.texts("scripts")

    def texts(self, key: str) -> dict[str, str]:
        table = self.manifest.get(key)
        return {name: text for name, text in table.items() if isinstance(text, str)} if isinstance(table, dict) else {}


def package_in(call: Process, folder: str) -> Package | None:
    path = paths.join(folder, "package.json")
    if not call.trace.disk.is_file(path):
        return None
    try:
        manifest = json.loads(call.trace.disk.read(path, MAX_CHARACTERS).removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        manifest = {}
    return Package(folder, manifest if isinstance(manifest, dict) else {})


def members(call: Process, folder: str | None, filters: list[str]) -> list[Package]:
    """Those that a filter names, by package name or by folder."""
    for root in paths.lineage(folder) if folder else []:
        if patterns := _patterns(call, root):
            places = [place for pattern in patterns for place in _places(call, pattern, root)]
            folders = list(dict.fromkeys(paths.normalize(paths.join(root, place)) for place in places))
            packages = filter(None, (package_in(call, each) for each in folders[:MAX_MEMBERS]))
            return [package for package in packages if _is_chosen(package, filters, folder or root)]
    return []


def _places(call: Process, pattern: str, root: str) -> list[str]:
    """`**` is taken two levels down, which keeps the search out of node_modules."""
    spellings = dict.fromkeys(pattern.rstrip("/").replace("**", depth) for depth in ("*", "*/*"))
    return [place for spelling in spellings for place in expand(call.trace, spelling, root)]


def _patterns(call: Process, root: str) -> list[str]:
    disk, listing = call.trace.disk, paths.join(root, "pnpm-workspace.yaml")
    listed: object
    if disk.is_file(listing):
        # A YAML library would cost more than the whole hook, and only this one list is needed.
        section = re.search(r"(?m)^packages:(.*(?:\n(?:[ \t#-].*)?)*)", disk.read(listing))
        listed = re.findall(r"""(?m)(?:^ *+- |[\[,]) *+["']?([^\s"',\]#]+)""", section[1] if section else "")
    else:
        package = package_in(call, root)
        listed = package.manifest.get("workspaces") if package else None
        listed = listed.get("packages") if isinstance(listed, dict) else listed
    if not isinstance(listed, list):
        return []
    return [pattern for pattern in listed if isinstance(pattern, str) and not pattern.startswith("!")]


def _is_chosen(package: Package, filters: list[str], cwd: str) -> bool:
    def fits(selector: str) -> bool:
        selector = selector.replace("...", "").strip("^{}")
        by_name = matches(package.name, selector) or package.name.rpartition("/")[2] == selector
        return by_name or matches(package.folder, paths.normalize(paths.join(cwd, selector)))

    wanted = [selector for selector in filters if not selector.startswith("!")] or ["*"]
    return any(map(fits, wanted)) and not any(fits(selector[1:]) for selector in filters if selector.startswith("!"))
