"""Having git merge the ledger by task. It is set up inside `.git`, so no tracked file changes."""

from __future__ import annotations

import os
import re
import shlex

from unity_core import files, git
from unity_core.project import Project
from unity_core.system import platforms
from unity_workflow.ledger import FILE_NAMES
from unity_workflow.ledger.location import DEFAULT_FOLDER, Location
from unity_workflow.ledger.store import decode, encode

NAME = "unity-ledger"
ATTRIBUTE = f"merge={NAME}"
# In a container the tool lies under another home.
# If it is gone, or leaves a disagreement to a person, git merges by lines as it would have.
COMMAND = (
    '"$(command -v {program} || echo ~/.local/bin/unity)" mergedriver %O %A %B %P'
    " || git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)


def register(project: Project, program: str) -> None:
    """`program` is the absolute path of a `unity` that outlives upgrades. Outside git, this does nothing."""
    if not (attributes := _Attributes.of(project)):
        return
    word = shlex.quote(program.replace(os.sep, "/")).replace("%", "%%")
    command = COMMAND.format(program=word)
    if (git.run(project.root, "config", "--local", f"merge.{NAME}.driver") or "").strip() != command:
        git.output(project.root, "config", "--local", f"merge.{NAME}.driver", command)
        platforms.give_to_owner_of(os.path.join(attributes.git_folder, "config"), attributes.git_folder)
    attributes.save(_rules(project))


def unregister(project: Project) -> None:
    """Another project in the same repository keeps its part."""
    if attributes := _Attributes.of(project):
        attributes.save([])
        if ATTRIBUTE not in files.read_text(attributes.path):
            git.run(project.root, "config", "--local", "--remove-section", f"merge.{NAME}")
            platforms.give_to_owner_of(os.path.join(attributes.git_folder, "config"), attributes.git_folder)


def follow_folder(project: Project) -> None:
    """After `ledger.folder` has changed."""
    attributes = _Attributes.of(project)
    if attributes and attributes.is_registered and attributes.folder != Location(project).name:
        try:
            attributes.save(_rules(project))
        except OSError:
            pass  # `unity tasks resolve` mends what git then fails to merge.


class _Attributes:
    """One project's block in `info/attributes`, which all the worktrees of a repository share."""

    def __init__(self, git_folder: str, prefix: str, project: Project) -> None:
        self.git_folder = git_folder
        self.path = path = os.path.join(git_folder, "info", "attributes")
        self._opening = f"# Unity: the ledger of /{prefix} in "
        self._project = project
        self._text = ""
        if os.path.exists(path):
            with open(path, "rb") as file:
                self._text = decode(file.read())
        self._block = re.search(rf"(?m)^{re.escape(self._opening)}(.*?)\r?\n(?:.* {ATTRIBUTE}\r?\n)*", self._text)
        self.is_registered = bool(self._block)
        self.folder = self._block[1] if self._block else ""

    @classmethod
    def of(cls, project: Project) -> _Attributes | None:
        if not (checkout := git.checkout_root(project.root)):
            return None
        private = git.git_dir(checkout)
        common = os.path.join(private, files.read_text(os.path.join(private, "commondir"), 8192).strip())
        return cls(common, _prefix(project), project)

    def save(self, rules: list[str]) -> None:
        others = self._text.replace(self._block[0], "") if self._block else self._text
        block = "".join(f"{line}\n" for line in (self._opening + Location(self._project).name, *rules)) if rules else ""
        text = block + others  # A later line wins, and those are the user's.
        if not text:
            files.remove(self.path)
        elif text != self._text:
            files.write_atomic(self.path, encode(text))


def _prefix(project: Project) -> str:
    inside = os.path.relpath(project.root, git.checkout_root(project.root) or project.root).replace(os.sep, "/")
    return "" if inside == "." else f"{inside}/"


def _rules(project: Project) -> list[str]:
    """For the default folder too, which other branches may use. A file with a driver of the team's keeps that."""
    folders = dict.fromkeys((DEFAULT_FOLDER, Location(project).name))
    names = [os.path.normpath(f"{folder}/{name}") for folder in folders for name in FILE_NAMES.values()]
    answer = git.run(project.root, "check-attr", "-z", "merge", "--", *names) or ""
    drivers = answer.split("\0")[2::3] or ["unspecified"] * len(names)
    return [
        f"/{_pattern(_prefix(project) + name.replace(os.sep, '/'))} {ATTRIBUTE}"
        for name, driver in zip(names, drivers, strict=True)
        if driver in ("unspecified", "set", "text", NAME)
    ]


def _pattern(path: str) -> str:
    """Matches that path in any letter case."""

    def either(char: str) -> str:
        if char.isascii() and char.isalpha():
            return f"[{char.upper()}{char.lower()}]"
        if char == " ":
            return "[[:space:]]"
        return f"\\{char}" if char in "*?[\\" else char

    return "".join(map(either, path))
