"""Fetching one commit into a scratch repository, and reading it there. The only module that knows GitPython.

GitPython's objects take SHA-1 ids alone, and a source may use SHA-256, so this goes through its commands.
"""

import io
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import NamedTuple

from git import Git, GitCommandError

from unity_core import git as unity_git
from unity_core.errors import UnityError
from unity_installer.blobs import EXECUTABLE, PLAIN, Blob
from unity_installer.source import remote, tree
from unity_installer.source.location import Source
from unity_installer.source.remote import FetchedCommit, Reporter, Revision
from unity_installer.source.tree import Tree

FETCH_SECONDS = 900
LINK_MODE = "120000"
# The store is thrown away, so it needs neither loose objects nor upkeep.
QUICK_FETCH = ("-c", "fetch.unpackLimit=1", "-c", "maintenance.auto=false", "-c", "gc.auto=0")


class _ListedFile(NamedTuple):
    path: str
    mode: int
    object_id: str
    size: int


def fetch(source: Source, revision: Revision, progress: Reporter, *paths: str) -> FetchedCommit:
    """The commit's files: all, or those under `paths`."""
    unity_git.forget_inherited_repository()
    with tempfile.TemporaryDirectory(prefix="unity-", ignore_cleanup_errors=True) as folder:
        store = Git(folder)
        # Both are spelled out, since git's defaults for bare repositories and for hashes are changing.
        store.update_environment(GIT_DIR=folder, **remote.NEVER_PROMPT)
        object_format = remote.OBJECT_FORMATS[len(revision.commit)]
        try:
            store.init("--template=", quiet=True, bare=True, object_format=object_format)
            _download(store, source, revision, progress)
            time, commit = store.rev_list("FETCH_HEAD^{commit}", max_count=1, timestamp=True).split()
            return FetchedCommit(commit, int(time), _read_tree(store, source.name, commit, paths))
        except GitCommandError as error:
            said = " ".join(error.stderr.split()).removeprefix("stderr: ")
            raise UnityError(f"What is fetched from {source.name} cannot be kept in {folder}: {said}") from None


def _download(store: Git, source: Source, revision: Revision, progress: Reporter) -> None:
    arguments = ["fetch", "--depth=1", "--no-tags", "--progress", "--", source.url, revision.full_ref]
    # GitPython's own time limit does not work on Windows, and would leave ssh running.
    fetching = store.execute(["git", *QUICK_FETCH, *arguments], as_process=True, start_new_session=True)
    assert fetching.proc
    remote.output_of(fetching.proc, source, FETCH_SECONDS, progress)


def _read_tree(store: Git, origin: str, commit: str, paths: Sequence[str]) -> Tree:
    """From the object store: a checkout would run the user's filters and convert line endings."""
    listing = os.fsdecode(store.ls_tree("-r", "-l", "-z", commit, "--", *paths, stdout_as_string=False))
    listed, links = [], []
    for line in filter(None, listing.split("\0")):
        details, _, path = line.partition("\t")
        mode, kind, object_id, size = details.split()
        if {"", ".", "..", ".git"} & set(re.split(r"[/\\]", path.casefold())) or PureWindowsPath(path).drive:
            raise UnityError(f"{origin} holds a path that is not allowed: {path!r}")
        if mode == LINK_MODE:
            links.append(path)
        elif kind == "blob":
            listed.append(_ListedFile(path, EXECUTABLE if int(mode, 8) & 0o100 else PLAIN, object_id, int(size)))
    tree.check_size(origin, sum(file.size for file in listed))
    return Tree(origin, _contents(store, listed), links)


def _contents(store: Git, listed: list[_ListedFile]) -> dict[str, Blob]:
    with tempfile.TemporaryFile() as wanted:
        wanted.writelines(f"{file.object_id}\n".encode() for file in listed)
        wanted.seek(0)
        output = io.BytesIO(
            store.cat_file(batch=True, istream=wanted, stdout_as_string=False, strip_newline_in_stdout=False)
        )
    found = {}
    for file in listed:
        output.readline()  # Each object comes between a header line and a newline.
        found[file.path] = Blob(output.read(file.size), file.mode)
        output.readline()
    return found
