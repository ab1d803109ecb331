"""Asking the source for its refs and for one commit, without ever waiting on a prompt."""

from __future__ import annotations

import contextlib
import io
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from unity_core import git
from unity_core.errors import UnityError
from unity_core.wording import listed
from unity_installer.blobs import EXECUTABLE, PLAIN, Blob
from unity_installer.source import tree
from unity_installer.source.location import Source
from unity_installer.source.tree import Tree

LIST_SECONDS = 30
FETCH_SECONDS = 900
LISTED_REFS = 30
OBJECT_FORMATS = {40: "sha1", 64: "sha256"}  # By the length of an id.
LINK_MODE = "120000"
# The store is thrown away, so it needs neither loose objects nor upkeep.
QUICK_FETCH = ("-c", "fetch.unpackLimit=1", "-c", "maintenance.auto=false", "-c", "gc.auto=0")
NEVER_PROMPT = {
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "30",
}

Reporter = Callable[[str], None]


class Revision(NamedTuple):
    ref: str  # As a user would name it.
    commit: str
    full_ref: str


class Refs(NamedTuple):
    source: Source
    commits: dict[str, str]  # By full ref.
    head: str  # The branch that HEAD names.

    def resolve(self, ref: str | None) -> Revision:
        """A branch, else a tag, else a full commit id. With no `ref`: `main`, else the source's HEAD."""
        if ref and ref != "HEAD":
            candidates = {f"refs/heads/{ref}": ref, f"refs/tags/{ref}": ref}
        else:
            candidates = {"refs/heads/main": "main", "HEAD": self.head}
        for full_ref, name in candidates.items():
            if full_ref in self.commits:
                tagged = self.commits.get(f"{full_ref}^{{}}")
                return Revision(name, tagged or self.commits[full_ref], full_ref)
        if ref and re.fullmatch(r"[0-9a-f]+", commit := ref.lower()) and len(commit) in OBJECT_FORMATS:
            return Revision(commit, commit, commit)
        raise UnityError(
            f"{self.source.name} has no branch or tag named {ref or 'main'!r}.\n"
            f"Branches: {self._names('refs/heads/')}. Tags: {self._names('refs/tags/')}.",
            fix="Name one of those or a full commit id. A folder must start with ./ or / to count as the target.",
        )

    def _names(self, prefix: str) -> str:
        found = [ref.removeprefix(prefix) for ref in self.commits if ref.startswith(prefix) and not ref.endswith("^{}")]
        return listed(found, LISTED_REFS) or "none"


class Commit(NamedTuple):
    id: str
    time: int
    tree: Tree


def list_refs(source: Source, progress: Reporter) -> Refs:
    arguments = ["ls-remote", "--symref", "--", source.url, "HEAD", "refs/heads/*", "refs/tags/*"]
    commits, head = {}, "HEAD"
    for line in _run(source, os.path.abspath(os.sep), arguments, LIST_SECONDS, progress).splitlines():
        value, _, name = line.partition("\t")
        if not value.startswith("ref: "):
            commits[name] = value
        elif name == "HEAD":
            head = value.removeprefix("ref: refs/heads/")
    return Refs(source, commits, head)


def resolve(source: Source, ref: str | None, progress: Reporter) -> Revision:
    return list_refs(source, progress).resolve(ref)


def fetch(source: Source, revision: Revision, progress: Reporter, *paths: str) -> Commit:
    """The commit's files: all, or those under `paths`."""
    with tempfile.TemporaryDirectory(prefix="unity-", ignore_cleanup_errors=True) as store:
        # Both are spelled out, since git's defaults for hashes and for bare repositories are changing.
        object_format, in_store = f"--object-format={OBJECT_FORMATS[len(revision.commit)]}", f"--git-dir={store}"
        _run(source, store, ["init", "--quiet", "--bare", "--template=", object_format], LIST_SECONDS, progress)
        arguments = ["fetch", "--depth=1", "--no-tags", "--progress", "--", source.url, revision.full_ref]
        _run(source, store, [in_store, *QUICK_FETCH, *arguments], FETCH_SECONDS, progress)
        time, commit = git.output(store, in_store, "rev-list", "-1", "--timestamp", "FETCH_HEAD^{commit}").split()
        return Commit(commit, int(time), _read_tree(source.name, store, commit, paths))


@contextlib.contextmanager
def fetched(source: Source, revision: Revision, progress: Reporter) -> Iterator[tuple[Path, str]]:
    """A plain folder with the commit's files, and the commit's id."""
    commit = fetch(source, revision, progress)
    with tempfile.TemporaryDirectory(prefix="unity-", ignore_cleanup_errors=True) as folder:
        tree.write_folder(commit.tree.files, Path(folder))
        yield Path(folder), commit.id


def _read_tree(origin: str, store: str, commit: str, paths: Sequence[str]) -> Tree:
    """From the object store: a checkout would run the user's filters and convert line endings."""
    listing = git.output(store, f"--git-dir={store}", "ls-tree", "-r", "-l", "-z", commit, "--", *paths)
    entries, links = [], []
    for line in filter(None, listing.split("\0")):
        details, _, path = line.partition("\t")
        mode, kind, object_id, size = details.split()
        if {"", ".", "..", ".git"} & set(re.split(r"[/\\]", path.casefold())) or PureWindowsPath(path).drive:
            raise UnityError(f"{origin} holds a path that is not allowed: {path!r}")
        if mode == LINK_MODE:
            links.append(path)
        elif kind == "blob":
            entries.append(_Entry(path, EXECUTABLE if int(mode, 8) & 0o100 else PLAIN, object_id, int(size)))
    tree.check_size(origin, sum(entry.size for entry in entries))

    wanted = "".join(f"{entry.object_id}\n" for entry in entries).encode()
    done = git.call(store, f"--git-dir={store}", "cat-file", "--batch", stdin=wanted)
    if done.returncode:
        raise UnityError(f"What was fetched from {origin} cannot be read: {os.fsdecode(done.stderr).strip()}")
    contents, found = io.BytesIO(done.stdout), {}
    for entry in entries:
        contents.readline()  # Each object comes between a header line and a newline.
        found[entry.path] = Blob(contents.read(entry.size), entry.mode)
        contents.readline()
    return Tree(origin, found, links)


class _Entry(NamedTuple):
    path: str
    mode: int
    object_id: str
    size: int


def _run(source: Source, folder: str, arguments: list[str], seconds: float, progress: Reporter) -> str:
    started = time.monotonic()
    # In a session of its own, ssh has no terminal on which to ask for a password.
    with subprocess.Popen(
        git.command(folder, *arguments),
        env=git.environment() | NEVER_PROMPT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            output, said = _wait(process, source, started + seconds, progress)
        finally:
            if process.poll() is None:
                from unity_core.system.processes import end_trees  # psutil is slow to load.

                end_trees([process.pid])
    if process.returncode:
        lines = source.redact(said.decode(errors="replace")).strip().splitlines()
        raise _unreachable(source, " ".join(line for line in lines[-6:] if line and not line.startswith("remote: ")))
    return output.decode(errors="replace")


def _wait(process: subprocess.Popen[bytes], source: Source, deadline: float, progress: Reporter) -> tuple[bytes, bytes]:
    while time.monotonic() < deadline:
        try:
            return process.communicate(timeout=1.5)
        except subprocess.TimeoutExpired as waiting:
            latest = (waiting.stderr or b"").decode(errors="replace").strip().splitlines()[-1:]
            progress(f"Fetching {source.name}: {source.redact(latest[0]) if latest else 'waiting for an answer'}")
    raise _unreachable(source, "it did not answer in time.")


def _unreachable(source: Source, cause: str) -> UnityError:
    if "not our ref" in cause or "unadvertised object" in cause:
        return UnityError(f"{source.name} does not offer that commit.", fix="Check the id, or name a branch or tag.")
    if "No space left on device" in cause:
        return UnityError(f"There is no space left in {tempfile.gettempdir()}.", fix="Free some, then try again.")
    if re.search(r"could not read (Username|Password)|Authentication failed|Permission denied \(", cause):
        return UnityError(
            f"{source.name} wants credentials, and Unity never prompts for them: {cause}",
            fix="Set up a git credential helper or an ssh agent, so that `git ls-remote` works there without a prompt.",
        )
    return UnityError(f"Cannot reach {source.name}: {cause}", fix="Check the address, or name another with --source.")
