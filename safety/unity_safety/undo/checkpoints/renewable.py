"""Which kinds of file undo leaves out, since they can be made again, and which it keeps wherever they lie."""

import os

from unity_core import file_kinds, git
from unity_core.system import folders

SESSION_STATE = (".session-", ".last-session", ".yolo-mode", "scheduled_tasks.", "worktrees")


def is_cache(folder: str) -> bool:
    """Nobody keeps work in one, even where git does not ignore it."""
    if (
        os.path.basename(folder) == folders.NAME
    ):  # A project may be the home folder, and the store must not save itself.
        return os.path.realpath(folders.state()) == folder
    return bool(file_kinds.of_folder(folder))


def is_output_if_ignored(path: str, *, is_folder: bool) -> bool:
    if is_folder:
        return file_kinds.looks_like_output(path)
    return file_kinds.of_file(path) in (file_kinds.CACHE, file_kinds.LITTER, file_kinds.COMPILED)


def is_output(ignored_folder: str) -> bool:
    return is_cache(ignored_folder) or file_kinds.looks_like_output(ignored_folder)


def changes_too_often(path: str) -> bool:
    """It is worth saving from a command that names it, but not worth watching."""
    return file_kinds.of_file(path) in (file_kinds.LOG, file_kinds.LEFTOVER)


def may_be_secret(path: str) -> bool:
    return file_kinds.of_file(path) == file_kinds.KEY_OR_CERTIFICATE or file_kinds.is_secret(path)


def is_precious(path: str) -> bool:
    """Secrets and databases."""
    return may_be_secret(path) or file_kinds.of_file(path) == file_kinds.DATABASE


def is_document(path: str) -> bool:
    return file_kinds.of_file(path) == file_kinds.DOCUMENT


def is_irreplaceable(path: str) -> bool:
    """What is kept even where it lies among build output."""
    return is_precious(path) or is_document(path)


def is_never_watched(path: str, *, is_folder: bool) -> bool:
    """Caches, what sessions rewrite in `.claude/` as they go, and linked worktrees, which are watched on their own."""
    folder, _, name = path.rpartition(os.sep)
    if folder.endswith(f"{os.sep}.claude") and name.startswith(SESSION_STATE):
        return True
    return is_folder and (is_cache(path) or (os.path.isfile(f"{path}/.git") and git.main_checkout(path) != path))
