"""What is uncommitted in a checkout, and which of it belongs in no commit, whoever made it."""

import os
import stat
from collections.abc import Container
from functools import cache

from unity_core import file_kinds, git, paths, worktree
from unity_core.worktree import UNTRACKED

# Each file's absolute path, with git's two letters for it.
Changes = dict[str, str]

STATUS_SECONDS = 20
# What tools and editors leave, in a project that has not got round to ignoring it.
LITTER = (file_kinds.CACHE, file_kinds.LITTER, file_kinds.LEFTOVER)


def changes(checkout: str) -> Changes:
    """Without litter. Raises UnityError if git cannot say."""

    @cache
    def in_cache(folder: str) -> bool:
        return len(folder) > len(checkout) and (bool(file_kinds.of_folder(folder)) or in_cache(os.path.dirname(folder)))

    def is_litter(path: str) -> bool:
        return file_kinds.of_file(path) in LITTER or in_cache(os.path.dirname(path))

    found: Changes = {}
    for change in worktree.status(checkout, untracked="all", timeout=STATUS_SECONDS).changes:
        found.setdefault(change.path, change.code)  # One that was taken out of the index is listed twice.
    return {
        path: letters
        for path, letters in found.items()
        if not (_is_new(letters) and is_litter(path)) and _is_file_or_gone(path)
    }


def ignored(checkout: str) -> list[str]:
    """Files, and folders as a whole."""
    return worktree.status(checkout, ignored=True, timeout=STATUS_SECONDS).paths_with(worktree.IGNORED)


def private(checkout: str, changed: Changes, ignored_earlier: Container[str]) -> list[str]:
    """Files for secrets, new databases, and those that git ignores or ignored, even if they were staged by force."""
    present = [path for path in changed if os.path.lexists(path)]
    # A "D" on a file that is there means that it was taken out of the index. Committing it would put it back.
    outside_git = [path for path in present if _is_new(changed[path]) or changed[path][0] == "D"]
    staged = "\0".join(path for path in outside_git if changed[path] != UNTRACKED)
    forced = git.run(checkout, "check-ignore", "--no-index", "-z", "--stdin", stdin=staged) if staged else ""
    return [
        *filter(file_kinds.is_secret, present),
        *filter(_is_database, outside_git),
        *(os.path.normpath(path) for path in (forced or "").split("\0") if path),
        *(path for path in outside_git if paths.is_within_any(path, ignored_earlier)),
    ]


def _is_database(path: str) -> bool:
    return file_kinds.of_file(path) == file_kinds.DATABASE or file_kinds.is_sqlite(file_kinds.database_of(path))


def _is_new(letters: str) -> bool:
    return letters == UNTRACKED or "A" in letters


def _is_file_or_gone(path: str) -> bool:
    """Not another repository, nor one of the devices with which the client's sandbox covers some names."""
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return True
    return stat.S_ISREG(mode) or stat.S_ISLNK(mode)
