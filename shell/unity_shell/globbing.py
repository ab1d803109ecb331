"""Shell patterns: matching one against a name, and expanding one against the disk."""

import os
import re
from collections.abc import Callable
from fnmatch import translate
from functools import lru_cache

from unity_shell import paths
from unity_shell.marks import Swept, is_known
from unity_shell.trace import Trace

# Past this many names a pattern stays as it is, and is judged by the folder that it lies in.
MAX_NAMES = 20_000
MAX_PATTERN = 1024
MAX_GROUPS = 2
MAX_CHOICES = 24  # A group with more is taken to match anything.
_CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z", "space": " \t\n"}


def is_pattern(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text or "(" in text


def matches(name: str, pattern: str) -> bool:
    """Literal pattern characters are written as `[*]`."""
    if len(pattern) > MAX_PATTERN or not is_pattern(pattern):
        return name == pattern
    return _matcher(pattern, MAX_GROUPS)(name)


@lru_cache(maxsize=256)
def _matcher(pattern: str, groups: int) -> Callable[[str], bool]:
    """Each group is spelled out, which leaves only patterns that fnmatch gets through without going back."""
    group = re.search(r"([?*+@!])\(([^()]*)\)", pattern) if groups and "(" in pattern else None
    if not group:
        if "[:" in pattern:
            pattern = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], "!-~"), pattern)
        compiled = re.compile(translate(pattern.replace("[^", "[!")))
        return lambda name: compiled.match(name) is not None
    before, after = pattern[: group.start()], pattern[group.end() :]
    kind, choices = group[1], group[2].split("|")
    if len(choices) > MAX_CHOICES:
        return _matcher(f"{before}*{after}", groups - 1)
    if kind in "*+":
        choices += [f"{choice}*" for choice in choices]
    if kind in "?*":
        choices.append("")
    spelled = [_matcher(before + choice + after, groups - 1) for choice in choices]
    if kind == "!":
        anything = _matcher(f"{before}*{after}", groups - 1)
        return lambda name: anything(name) and not any(fits(name) for fits in spelled)
    return lambda name: any(fits(name) for fits in spelled)


def expand(
    trace: Trace,
    pattern: str,
    cwd: str | None,
    *,
    hidden: bool = False,
    fold_case: bool = False,
    recursive: bool = False,
    literal: str = "",
) -> list[str]:
    """The paths that match, spelled as the pattern spells them. Without a match, `literal` or else the pattern.

    With `recursive`, `**/` stands for any depth of folders.
    """
    found = _Walk(trace, cwd, hidden, fold_case).matching(pattern, recursive) or [literal or pattern]
    return [Swept(path) for path in found] if paths.name_of(pattern) in ("*", "**") else found


class _Walk:
    def __init__(self, trace: Trace, cwd: str | None, hidden: bool, fold_case: bool) -> None:
        self.trace = trace
        self.disk = trace.disk
        self.cwd = cwd
        self.hidden = hidden
        self.fold_case = fold_case
        self.seen = 0

    def matching(self, pattern: str, recursive: bool) -> list[str]:
        found, segments = [""], pattern.split("/")
        for position, segment in enumerate(segments, 1):
            slash = "/" if position < len(segments) else ""
            if segment == "**" and slash and recursive:
                found = self._with_folders_below(found)
            elif is_pattern(segment):
                found = [folder + name + slash for folder in found for name in self._names(folder, segment)]
            else:
                found = [path + segment + slash for path in found]
            if self.seen > MAX_NAMES:
                return []
        if pattern.endswith("/"):
            return [path for path in found if path and self.disk.is_folder(self.disk.resolve(path, self.cwd))]
        if not is_pattern(segments[-1]):
            found = [path for path in found if self.disk.exists(self.disk.resolve(path, self.cwd, follow=False))]
        return sorted(found)

    def _names(self, folder: str, pattern: str) -> list[str]:
        if self.seen > MAX_NAMES:
            return []
        resolved = self.disk.resolve(folder or ".", self.cwd)
        names = self.disk.names(resolved) if is_known(resolved) else []
        self.seen += len(names) + 1
        self.trace.budget.spend()
        fold = str.casefold if self.fold_case else str
        shown = self.hidden or pattern.startswith(".")
        found = []
        for name in names if self.seen <= MAX_NAMES else []:
            self.trace.budget.check_time()
            if (shown or not name.startswith(".")) and matches(fold(name), fold(pattern)):
                found.append(name)
        return found

    def _with_folders_below(self, folders: list[str]) -> list[str]:
        found = list(folders)
        for folder in found:  # It grows on the way.
            resolved = self.disk.resolve(folder or ".", self.cwd)
            for name in self._names(folder, "*"):
                path = paths.join(resolved, name)
                if self.disk.is_folder(path) and not os.path.islink(path):
                    found.append(f"{folder}{name}/")
        return found


def expand_windows(trace: Trace, path: str, cwd: str | None) -> list[str]:
    """Wildcards as PowerShell and cmd read them."""
    if "*" not in path and "?" not in path:
        return [path]
    pattern = re.sub(r"\*\.\*$", "*", path.replace("\\", "/"))
    return expand(trace, pattern, cwd, hidden=True, fold_case=True)
