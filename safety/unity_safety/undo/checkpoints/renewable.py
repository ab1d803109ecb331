"""What a file is worth to undo: from work that is nowhere else, to caches that any tool makes again."""

import os

from unity_core import file_kinds, git
from unity_core.system import folders

SESSION_STATE = (".session-", ".last-session", ".yolo-mode", "scheduled_tasks.", "worktrees")
# The standing copy is filled in this order. OUTPUT is only listed.
WORK, PRECIOUS, SOURCE, DATA, OUTPUT = range(5)
MAX_SOURCE_BYTES = 1 << 20
_OUTPUT_IF_IGNORED = (file_kinds.COMPILED, file_kinds.LOG, file_kinds.CACHE, file_kinds.LITTER)


def worth_of(path: str, size: int, *, is_ignored: bool, output_folder: str) -> int:
    """Of a file that git does not track, and that the model did not write. It may lie in an `output_folder`."""
    if is_gits(path):
        return OUTPUT if output_folder else DATA
    if output_folder:
        is_installed = not file_kinds.THIRD_PARTY.isdisjoint(path[len(output_folder) :].lower().split(os.sep))
        if is_precious(path) and not is_installed:
            return PRECIOUS
        return SOURCE if is_document(path) and os.path.dirname(path) == output_folder else OUTPUT
    if is_precious(path):
        return PRECIOUS
    if is_ignored and file_kinds.of_file(path) in _OUTPUT_IF_IGNORED:
        return OUTPUT
    return SOURCE if is_document(path) or (size <= MAX_SOURCE_BYTES and file_kinds.is_source(path)) else DATA


def is_cache(folder: str) -> bool:
    """Nobody keeps work in one, even where git does not ignore it."""
    # A project may be the home folder, and the store must not save itself.
    if os.path.basename(folder) == folders.NAME:
        return os.path.realpath(folders.state()) == folder
    return not is_gits(folder) and file_kinds.is_proven_cache(folder)


def is_gits(path: str) -> bool:
    """A branch may well be named `build` or `cache`."""
    return f"{os.sep}.git{os.sep}" in path


def is_litter(path: str) -> bool:
    return file_kinds.of_file(path) in (file_kinds.CACHE, file_kinds.LITTER)


def is_output_if_ignored(path: str, *, is_folder: bool) -> bool:
    if is_gits(path):
        return False
    if is_folder:
        return file_kinds.looks_like_output(path)
    return is_litter(path) or file_kinds.of_file(path) == file_kinds.COMPILED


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
    if name.startswith(SESSION_STATE) and folder.endswith(f"{os.sep}.claude"):
        return True
    return is_folder and (is_cache(path) or (os.path.isfile(f"{path}/.git") and git.main_checkout(path) != path))
