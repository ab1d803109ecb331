"""Edits of whatever a search finds, as in `find . -name '*.md' -exec sed -i ...`.

The trace does not list those files. A LAW names the ones that it cares about, and learns which of them would change.
"""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from unity_core.paths import is_within
from unity_safety.laws.call import ToolCall, name_in
from unity_safety.laws.write import Write
from unity_shell.effects import FileChange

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
