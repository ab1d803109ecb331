"""Edits of whatever a search finds, as in `find . -name '*.md' -exec sed -i ...`.

The trace does not list those files. A LAW names the ones that it cares about, and learns which of them would change.
"""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from unity_core.ledger.location import Location
from unity_core.paths import is_within
from unity_hooks.laws.call import Write, name_in, seen_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from unity_hooks.laws.call import ToolCall
    from unity_hooks.shell.effects import FileChange

SEARCHERS = ("find", "fd", "grep", "rg")
NARROWING = ("!", "-not", "-prune", "-path", "-ipath", "-regex", "-maxdepth", "-newer", "-v", "--invert-match", "-t")
NARROWING_STARTS = ("--exclude", "--include", "--ignore", "--glob", "--type", "-g", "-T")


def may_leave_files_out(call: ToolCall) -> bool:
    """Then it may be the very files that a LAW covers."""
    words = [word for program in call.programs if program.name in SEARCHERS for word in program.args]
    return any(word in NARROWING or word.startswith(NARROWING_STARTS) for word in words)


def changed_among(call: ToolCall, search: FileChange, paths: Iterable[str]) -> Iterator[Write]:
    folder = os.path.normpath(os.path.dirname(search.path))
    patterns = [name.lower() for name in search.names] or ["*"]
    for path in paths:
        if is_within(path, folder) and any(fnmatchcase(os.path.basename(path).lower(), each) for each in patterns):
            write = Write("edit", path, name_in(call.project, path), search.text_after)
            write.call = search.call
            if write.exists and "\0" not in write.before and write.after not in (None, write.before):
                yield write


def in_ledger(call: ToolCall, search: FileChange) -> list[Write]:
    location = Location(seen_from(call.project, os.path.dirname(search.path)), call.event.config)
    found = changed_among(call, search, map(os.path.normpath, location.paths.values()))
    # The trace does list the files at the top of the folder.
    return [write for write in found if all(write.path != other.path for other in call.all_writes)]
