"""What is uncommitted in a checkout, and which of it belongs in no commit, whoever made it."""

import filecmp
import os
import stat
from collections.abc import Container, Iterable, Iterator
from functools import cache

from unity_core import file_kinds, files, git, paths, worktree
from unity_core.worktree import UNTRACKED

# Each file's absolute path, with git's two letters for it.
Changes = dict[str, str]

STATUS_SECONDS = 20
MIN_COPY_BYTES = 16  # Smaller files are often alike by chance.
MAX_NEW_BYTES = 10 * 1024 * 1024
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


def private(checkout: str, changed: Changes, ignored_earlier: Container[str]) -> dict[str, str]:
    """The files that belong in no commit, even if they were staged by force, each with the reason."""
    present = [path for path in changed if os.path.lexists(path)]
    # A "D" on a file that is there means that it was taken out of the index. Committing it would put it back.
    outside_git = [path for path in present if _is_new(changed[path]) or changed[path][0] == "D"]
    staged = "\0".join(path for path in outside_git if changed[path] != UNTRACKED)
    forced = git.run(checkout, "check-ignore", "--no-index", "-z", "--stdin", stdin=staged) if staged else ""
    unwanted = {path: reason for path in outside_git if (reason := _against_adding(path))}
    return {
        **{os.path.normpath(path): "git ignores it" for path in (forced or "").split("\0") if path},
        **{path: "git ignored it" for path in outside_git if paths.is_within_any(path, ignored_earlier)},
        **{path: reason for path, reason in unwanted.items() if not _was_only_moved(checkout, path, changed)},
        **{path: "a file for secrets" for path in present if _is_for_secrets(path)},
    }


def copies_of_ignored(changed: Changes, ignored_earlier: Iterable[str], since: float) -> list[str]:
    """The new files that equal one which git ignored, as it was at the time `since`."""
    by_size: dict[int, list[str]] = {}
    for path in changed:
        if _is_new(changed[path]) and (found := worktree.look(path)) and found.st_size >= MIN_COPY_BYTES:
            by_size.setdefault(found.st_size, []).append(path)
    return [
        copy
        for original in (_files_but_caches(ignored_earlier) if by_size else ())
        if (found := worktree.look(original)) and found.st_ctime < since and stat.S_ISREG(found.st_mode)
        for copy in by_size.get(found.st_size, ())
        if os.access(original, os.R_OK) and filecmp.cmp(original, copy, shallow=False)
    ]


def _files_but_caches(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        if not os.path.isdir(path) or os.path.islink(path):
            yield path
        elif not file_kinds.of_folder(path) and os.path.basename(path) != ".claude":
            yield from _files_but_caches(os.path.join(path, name) for name in files.names_in(path))


def _is_for_secrets(path: str) -> bool:
    return file_kinds.is_secret(path) or file_kinds.is_named_for_secrets(path)


def _against_adding(path: str) -> str:
    if file_kinds.of_file(path) == file_kinds.DATABASE or file_kinds.is_sqlite(file_kinds.database_of(path)):
        return "a database"
    if file_kinds.is_dump(path):
        return "a database's dump"
    found = worktree.look(path)
    return f"larger than {MAX_NEW_BYTES >> 20} MB" if found and found.st_size > MAX_NEW_BYTES else ""


def _was_only_moved(checkout: str, path: str, changed: Changes) -> bool:
    """Git has its content already, and committing the deletion alone would drop it from the project."""
    gone = "".join(f"HEAD:{name_in(checkout, other)}\n" for other in changed if not os.path.lexists(other))
    if not gone:
        return False
    blob = (git.run(checkout, "hash-object", "--", path) or "").strip()
    return blob in (git.run(checkout, "cat-file", "--batch-check=%(objectname)", stdin=gone) or "").split()


def name_in(folder: str, path: str) -> str:
    """As git writes it."""
    return os.path.relpath(path, folder).replace(os.sep, "/")


def _is_new(letters: str) -> bool:
    return letters == UNTRACKED or "A" in letters


def _is_file_or_gone(path: str) -> bool:
    """Not another repository, nor one of the devices with which the client's sandbox covers some names."""
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return True
    return stat.S_ISREG(mode) or stat.S_ISLNK(mode)
