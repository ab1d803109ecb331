"""The user's uncommitted edits to files that a merge changes too, as is usual for the ledger."""

from __future__ import annotations

import os
import stat
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from unity_core import files, git
from unity_core.errors import UnityError
from unity_dispatch.review import index
from unity_dispatch.review.trial import Trial
from unity_workflow.ledger import merge_driver

STASH_MESSAGE = "Uncommitted work during unity dispatch merge"
# The commits made here go on no branch, and must not need the user to have a name.
_NOBODY = ("-c", "user.name=Unity", "-c", "user.email=unity@localhost")


@dataclass(frozen=True)
class File:
    content: bytes
    mode: int

    @classmethod
    def at(cls, folder: str, name: str) -> File:
        path = Path(folder, name)
        return cls(path.read_bytes(), stat.S_IMODE(path.stat().st_mode))


@dataclass(frozen=True)
class Version:
    """Those files as they are on disk, and a tree that has them as they are staged."""

    files: dict[str, File]
    staged: str


@dataclass(frozen=True)
class Edits:
    before: Version
    after: Version  # With the merge's changes too.
    stash: str  # A commit that `git stash` would take for its own.


def shared_paths(checkout: str, commit: str) -> set[str]:
    """Plain edits to plain files are carried over, and a new ledger file. For anything else in the way, git refuses."""
    shared = index.changed(checkout, "--diff-filter=M") | index.changed(checkout, "--diff-filter=M", "--cached")
    if shared:
        shared &= index.changed(checkout, "--diff-filter=M", "HEAD", commit)
        shared -= index.changed(checkout, "--diff-filter=m")
    shared |= _new_ledger_files(checkout, commit)
    return {name for name in shared if stat.S_ISREG(os.lstat(os.path.join(checkout, name)).st_mode)}


def _new_ledger_files(checkout: str, commit: str) -> set[str]:
    """Those that the commit adds, and that the user has made too. They can be merged task by task."""
    added = index.changed(checkout, "--diff-filter=A", "HEAD", commit)
    if not (present := [name for name in added if os.path.lexists(os.path.join(checkout, name))]):
        return set()
    fields = git.output(checkout, "check-attr", "-z", "--stdin", "merge", stdin=index.joined(present)).split("\0")
    return {name for name, driver in zip(fields[:-1:3], fields[2::3], strict=True) if driver == merge_driver.NAME}


def combine(checkout: str, paths: set[str], commit: str, trial: Trial) -> Edits:
    """Work out what the edits come to on top of `commit`. Nothing of the user's changes. Raises Conflict."""
    trial.go_to(commit)  # This is the slow step, so it comes before the user's files are read.
    own = {name: File.at(checkout, name) for name in paths}
    staged, stash = _store(checkout, paths)
    stored = _checked_out(checkout, stash, paths)
    merged = _checked_out(checkout, trial.tree_with(commit, stash), paths)
    for name in paths:
        if own[name].content.replace(b"\r\n", b"\n") != stored[name].content.replace(b"\r\n", b"\n"):
            raise UnityError(
                f"Your uncommitted {name} is changing, or a git filter would drop some of it.",
                fix="Commit or move it, then merge again.",
            )
        if merged[name].mode == stored[name].mode:  # git knows only whether a file is executable.
            merged[name] = File(merged[name].content, own[name].mode)
    return Edits(Version(own, staged), Version(merged, trial.tree_with(commit, staged)), stash)


def _store(checkout: str, paths: set[str]) -> tuple[str, str]:
    """Two commits on top of HEAD: these paths as they are staged, and as they are on disk."""
    entries = git.output(checkout, "ls-files", "--stage", "-z").split("\0")
    own_entries = [entry for entry in entries if entry.partition("\t")[2] in paths]
    with index.scratch() as env:

        def commit(*parents: str) -> str:
            tree = git.output(checkout, "write-tree", env=env).strip()
            options = ("--no-gpg-sign", "-m", STASH_MESSAGE, *parents)
            return git.output(checkout, *_NOBODY, "commit-tree", *options, tree).strip()

        git.output(checkout, "read-tree", "HEAD", env=env)
        git.output(checkout, "update-index", "-z", "--index-info", stdin=index.joined(own_entries), env=env)
        staged = commit("-p", "HEAD")
        git.output(checkout, "update-index", "--add", "-z", "--stdin", stdin=index.joined(paths), env=env)
        return staged, commit("-p", "HEAD", "-p", staged)


def _checked_out(checkout: str, tree: str, paths: set[str]) -> dict[str, File]:
    """As git would write them, with its line endings and filters."""
    with index.scratch() as env, tempfile.TemporaryDirectory(prefix="unity-") as folder:
        git.output(checkout, "read-tree", tree, env=env)
        options = (f"--prefix={folder}/", "-z", "--stdin")
        git.output(checkout, "checkout-index", *options, stdin=index.joined(paths), env=env)
        return {name: File.at(folder, name) for name in paths}


def replace(checkout: str, old: Mapping[str, File], new: Mapping[str, File]) -> list[str]:
    """Gives the files that were left alone, since somebody has changed them."""
    changed = []
    for name, file in new.items():
        path = os.path.join(checkout, name)
        if os.path.isfile(path) and File.at(checkout, name).content == old[name].content:
            files.write_atomic(path, file.content, mode=file.mode, durable=True)
        else:
            changed.append(name)
    return changed
