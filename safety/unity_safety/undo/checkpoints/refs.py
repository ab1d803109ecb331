"""Branches, tags and stashes. Git collects the commits that nothing names, so those are packed into the store."""

import os
import subprocess
from collections.abc import Iterator
from fnmatch import fnmatchcase

from unity_core import git
from unity_safety.undo.checkpoints.entries import REF, Entry
from unity_safety.undo.checkpoints.repository import Repository
from unity_safety.undo.checkpoints.store import Store

STASH = "refs/stash"
EMPTY_PACK_BYTES = 44  # A heading and the longest checksum.


def save(repository: Repository, patterns: set[str]) -> Iterator[Entry]:
    """The refs that match, unless other refs reach all of their commits. STASH is every stash."""
    listing = os.fsdecode(repository.ask("for-each-ref", "--format=%(refname) %(objectname)"))
    tips = dict(line.split(" ") for line in listing.split("\n") if line)
    going = [name for name in tips if any(fnmatchcase(name, pattern) for pattern in patterns)]
    staying = "".join(f"^{tip}\n" for name, tip in tips.items() if name not in going)
    for name in going:
        for tip, message in _stashes(repository.folder) if name == STASH else [(tips[name], "")]:
            revisions = f"{tip}\n{staying}".encode()
            digest, size = repository.keep_output("pack-objects", "--revs", "--stdout", "--quiet", stdin=revisions)
            unsaved = size > EMPTY_PACK_BYTES
            if unsaved or name.startswith("refs/tags/"):
                facts = {"repository": repository.folder, "name": name, "object_id": tip, "note": message}
                yield Entry(repository.checkout, REF, digest, size=size, unsaved=unsaved, **facts)


def in_repository(folder: str) -> list[str]:
    """Git's options for a repository whose checkout may be gone."""
    return [f"--git-dir={folder}", f"--work-tree={folder}"]


def _run(folder: str, *args: str) -> str | None:
    return git.run(folder, *in_repository(folder), *args)


def _stashes(folder: str) -> list[tuple[str, str]]:
    """Oldest first, as they must be put back."""
    lines = (_run(folder, "reflog", "show", "-z", "--format=%H %gs", STASH, "--") or "").split("\0")
    return [(line.partition(" ")[0], line.partition(" ")[2]) for line in reversed(lines) if line]


def is_intact(entry: Entry) -> bool:
    if entry.name == STASH:
        return any(tip == entry.object_id for tip, _ in _stashes(entry.repository))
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
