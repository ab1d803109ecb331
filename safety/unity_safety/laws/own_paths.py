"""`edits` of an own LAW: which paths it covers, and which files a change of a folder or of a search's results takes."""

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from unity_core import file_kinds, git
from unity_safety.laws.call import ToolCall, name_in
from unity_safety.laws.searches import changed_among
from unity_safety.laws.terms import Pattern, Terms
from unity_safety.laws.write import LEAVING, Write
from unity_shell.effects import FileChange

MAX_FILES = 20_000
MAX_REMEMBERED = 128


def covers(terms: Terms, name: str) -> bool:
    if not terms.edits:
        return not name.lower().startswith(".claude/laws/")  # A LAW's file holds its own pattern.
    return matches(terms.edits, name)


def matches(patterns: list[Pattern], name: str) -> bool:
    """As in .gitignore, the last pattern that matches decides."""
    lower = name.lower()
    for pattern in reversed(patterns):
        if pattern.may_match(lower) and re.search(pattern.regex, lower):
            return not pattern.excludes
    return False


@lru_cache(MAX_REMEMBERED)
def names(write: Write) -> list[str]:
    """A folder that is moved or deleted takes its files along."""
    if write.kind not in LEAVING or not os.path.isdir(write.path) or os.path.islink(write.path):
        return [f"{write.name}/" if write.kind == "mkdir" else write.name]
    if _is_worktree(write.path):
        return []  # A worktree's files are copies.
    inside = (path.removeprefix(write.path).replace(os.sep, "/") for path in own_files(write.path))
    return [f"{write.name}/", *(write.name + path for path in inside)]


def found_by_searches(call: ToolCall, terms: Terms) -> Iterator[Write]:
    for search in call.searches:
        covered = (path for path, name in _searched(call, search).items() if covers(terms, name))
        yield from changed_among(call, search, covered)


@cache
def _searched(call: ToolCall, search: FileChange) -> dict[str, str]:
    """Names by path."""
    return {path: name_in(call.project, path) for path in own_files(os.path.normpath(os.path.dirname(search.path)))}


def own_files(top: str) -> list[str]:
    """A `migrations/` among installed packages is not ours, and a worktree has paths of its own."""
    found: list[str] = []
    for folder, subfolders, files in os.walk(top):
        is_copy = ".git" in files and folder != top and _is_worktree(folder)
        if file_kinds.of_folder(folder) or is_copy or os.path.basename(folder) == ".git" or len(found) > MAX_FILES:
            subfolders.clear()
        else:
            found += [os.path.join(folder, file) for file in files]
    return found


def _is_worktree(folder: str) -> bool:
    return git.main_checkout(folder) != folder
