"""Shell patterns: matching one against a name, and expanding one against the disk."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from unity_hooks.shell import paths
from unity_hooks.shell.marks import Swept, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.shell.trace import Trace

# Past this many names a pattern stays as it is, and is judged by the folder that it lies in.
MAX_NAMES = 20_000
MAX_PATTERN = 1024
MAX_GROUPS = 2
_CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z", "space": " \t\n"}


def is_pattern(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text or "(" in text


def matches(name: str, pattern: str, groups: int = MAX_GROUPS) -> bool:
    """Literal pattern characters are written as `[*]`."""
    if len(pattern) > MAX_PATTERN or not is_pattern(pattern):
        return name == pattern
    if "(" in pattern and groups and (group := re.search(r"([?*+@!])\(([^()]*)\)", pattern)):
        before, after = pattern[: group.start()], pattern[group.end() :]
        kind, choices = group[1], group[2].split("|")
        if kind in "*+":
            choices += [f"{choice}*" for choice in choices]
        found = any(matches(name, before + choice + after, groups - 1) for choice in choices + [""] * (kind in "?*"))
        return not found and matches(name, f"{before}*{after}", groups - 1) if kind == "!" else found
    if "[:" in pattern:
        pattern = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], "!-~"), pattern)
    return fnmatchcase(name, pattern.replace("[^", "[!"))


def expand(
    trace: Trace, pattern: str, cwd: str | None, *, hidden: bool = False, fold_case: bool = False, literal: str = ""
) -> list[str]:
    """The paths that match, spelled as the pattern spells them. Without a match, `literal` or else the pattern."""
    found = _walk(trace, pattern, cwd, hidden, fold_case) or [literal or pattern]
    return [Swept(path) for path in found] if paths.name_of(pattern) in ("*", "**") else found


def _walk(trace: Trace, pattern: str, cwd: str | None, hidden: bool, fold_case: bool) -> list[str]:
    disk = trace.disk
    found, seen = [""], 0
    segments = pattern.split("/")
    for position, segment in enumerate(segments, 1):
        slash = "/" if position < len(segments) else ""
        if not is_pattern(segment):
            found = [path + segment + slash for path in found]
            continue
        folders, found = found, []
        wanted = segment.casefold() if fold_case else segment
        for folder in folders:
            resolved = disk.resolve(folder or ".", cwd)
            names = disk.names(resolved) if is_known(resolved) else []
            seen += len(names) + 1
            trace.budget.spend()
            if seen > MAX_NAMES:
                return []
            found += [folder] * (segment == "**" and bool(slash))
            found += [
                folder + name + slash
                for name in names
                if (hidden or segment.startswith(".") or not name.startswith("."))
                and matches(name.casefold() if fold_case else name, wanted)
            ]
    if pattern.endswith("/"):
        found = [path for path in found if disk.is_folder(disk.resolve(path, cwd))]
    elif not is_pattern(segments[-1]):
        found = [path for path in found if disk.exists(disk.resolve(path, cwd, follow=False))]
    return found


def expand_windows(trace: Trace, path: str, cwd: str | None) -> list[str]:
    """Wildcards as PowerShell and cmd read them."""
    if "*" not in path and "?" not in path:
        return [path]
    pattern = re.sub(r"\*\.\*$", "*", path.replace("\\", "/"))
    return expand(trace, pattern, cwd, hidden=True, fold_case=True)
