"""Branches, tags and stashes. Git collects the commits that nothing names, so those are packed into the store."""

import subprocess
from collections.abc import Iterator
from fnmatch import fnmatchcase

from unity_core import git
from unity_safety.undo.checkpoints.entries import REF, Entry
from unity_safety.undo.checkpoints.repository import STASH, GitFailed, Repository, in_repository, stashes
from unity_safety.undo.checkpoints.store import Store

EMPTY_PACK_BYTES = 44  # A heading and the longest checksum.


def save(repository: Repository, patterns: set[str]) -> Iterator[Entry]:
    """The refs that match, unless other refs reach all of their commits. STASH is every stash."""
    tips = repository.refs()
    going = [name for name in tips if any(fnmatchcase(name, pattern) for pattern in patterns)]
    staying = [tip for name, tip in tips.items() if name not in going]
    for name in going:
        for tip, message in stashes(repository.folder) if name == STASH else [(tips[name], "")]:
            entry = _packed(repository, name, tip, message, staying)
            if entry.unsaved or name.startswith("refs/tags/"):
                yield entry


def dropped(repository: Repository, before: list[list[str]], now: list[list[str]]) -> Iterator[Entry]:
    """Those of some earlier `Repository.tips` whose commits no ref reaches any more. Git still has them for a while."""
    gone = [each for each in before if each not in now]
    staying = [*repository.refs().values(), *(tip for _, tip, _ in now)] if gone else []
    for name, tip, message in gone:
        try:
            entry = _packed(repository, name, tip, message, staying)
        except GitFailed:
            entry = _entry(repository, name, tip, message)  # It has no pack, as the commits were collected at once.
        if entry.unsaved:
            yield entry


def _entry(repository: Repository, name: str, tip: str, message: str) -> Entry:
    facts = {"repository": repository.folder, "name": name, "object_id": tip, "note": message}
    return Entry(repository.checkout, REF, "", unsaved=True, **facts)


def _packed(repository: Repository, name: str, tip: str, message: str, staying: list[str]) -> Entry:
    entry = _entry(repository, name, tip, message)
    revisions = "".join([f"{tip}\n", *(f"^{each}\n" for each in staying)]).encode()
    entry.content, entry.size = repository.keep_output("pack-objects", "--revs", "--stdout", "--quiet", stdin=revisions)
    entry.unsaved = entry.size > EMPTY_PACK_BYTES
    return entry


def _run(folder: str, *args: str) -> str | None:
    return git.run(folder, *in_repository(folder), *args)


def is_intact(entry: Entry) -> bool:
    if entry.name == STASH:
        return any(tip == entry.object_id for tip, _ in stashes(entry.repository))
    if entry.name.startswith("refs/tags/"):
        return _tip(entry.repository, entry.name) == entry.object_id
    return _run(entry.repository, "merge-base", "--is-ancestor", entry.object_id, entry.name) is not None


def _tip(folder: str, name: str) -> str:
    return (_run(folder, "rev-parse", "-q", "--verify", name) or "").strip()


def title(entry: Entry) -> str:
    if entry.name == STASH:
        return f"stash ({entry.note})"
    kind, _, name = entry.name.removeprefix("refs/").partition("/")
    return f"{'tag' if kind == 'tags' else 'branch'} {name}"


def free_name(entry: Entry) -> str:
    """No ref is ever moved: if its name is in use, it comes back under another."""
    name, number = entry.name, 1
    while name != STASH and _tip(entry.repository, name) not in ("", entry.object_id):
        name = f"{entry.name}-restored" + (f"-{number}" if number > 1 else "")
        number += 1
    return name


def restore(store: Store, entry: Entry) -> None:
    folder = entry.repository
    with open(store.object_path(entry.content), "rb") as pack:
        unpack = git.command(folder, *in_repository(folder), "unpack-objects", "-q")
        subprocess.run(unpack, stdin=pack, capture_output=True, env=git.environment())
    name = free_name(entry)
    if name == STASH:
        git.output(
            folder, *in_repository(folder), "update-ref", "--create-reflog", "-m", entry.note, name, entry.object_id
        )
    elif not _tip(folder, name):
        git.output(folder, *in_repository(folder), "update-ref", "-m", "unity undo", name, entry.object_id, "")
