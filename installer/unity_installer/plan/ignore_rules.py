"""Asking git which rule ignores a path: as things are, or as they would be with other rules."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from unity_core import git
from unity_installer.blobs import Blob, read_blob
from unity_installer.source import tree
from unity_installer.target import Target

FILE = ".gitignore"


class IgnoreRule(NamedTuple):
    file: str
    line: str
    pattern: str

    @property
    def hides(self) -> bool:
        return not self.pattern.startswith("!")

    def __str__(self) -> str:
        return f"`{self.pattern.strip()}` ({self.file}, line {self.line})"


def hiding_rules(target: Target, names: list[str]) -> dict[str, str]:
    """Those of these paths in `.claude/` that git ignores now, each with its rule in words."""
    if not (names and target.claude_checkout and target.real_claude.is_dir()):
        return {}
    return {name: str(rule) for name, rule in matching_rules(target.real_claude, names).items() if rule.hides}


def exclude_file(checkout: Path) -> Path:
    if (checkout / ".git").is_dir():
        return checkout / ".git/info/exclude"
    return checkout / (git.run(str(checkout), "rev-parse", "--git-path", "info/exclude") or "").rstrip("\n")


def would_ignore_all(target: Target, root_rules: bytes, names: list[str], excludes: bytes | None = None) -> bool:
    ignored = would_ignore(target, root_rules, names, excludes)
    return bool(ignored) if target.claude.is_symlink() else len(ignored) == len(set(names))


def would_ignore(
    target: Target, root_rules: bytes, names: list[str], excludes: bytes | None = None
) -> dict[str, IgnoreRule]:
    """Those that the project's own rules would ignore, were `root_rules` its .gitignore and `excludes` its other file.

    Git is asked about a copy of the rules: in place, Unity's backstop and the user's global rules would answer too.
    """
    top = target.checkout or target.root
    inside = target.root.relative_to(top)
    if excludes is None:
        blob = read_blob(exclude_file(target.checkout)) if target.checkout else None
        excludes = blob.data if blob else b""
    copied = {(inside / FILE).as_posix(): Blob(root_rules), ".git/info/exclude": Blob(excludes)}
    for parent in inside.parents:
        if (top / parent / FILE).is_file():
            copied[(parent / FILE).as_posix()] = Blob((top / parent / FILE).read_bytes())
    if not any(line.strip()[:1] not in (b"", b"#") for blob in copied.values() for line in blob.data.splitlines()):
        return {}
    with tempfile.TemporaryDirectory() as copy:
        git.run(copy, "init", "--quiet", "--template=")
        tree.write_folder(copied, Path(copy))
        paths = [".claude"] if target.claude.is_symlink() else [f".claude/{name}" for name in names]
        matches = matching_rules(Path(copy, inside), paths, "--no-index", global_rules=False)
    return {path: rule for path, rule in matches.items() if rule.hides}


def matching_rules(folder: Path, paths: list[str], *options: str, global_rules: bool = True) -> dict[str, IgnoreRule]:
    """The last rule that matches each path, if any does."""
    config = [] if global_rules else ["-c", f"core.excludesFile={os.devnull}"]
    check = [*config, "check-ignore", *options, "--verbose", "--stdin", "-z"]
    fields = (git.run(str(folder), *check, stdin="\0".join(paths)) or "").split("\0")
    rows = zip(fields[0::4], fields[1::4], fields[2::4], fields[3::4], strict=False)
    return {path: IgnoreRule(file, line, pattern) for file, line, pattern, path in rows}
