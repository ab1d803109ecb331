"""Asking the source for its refs, without ever waiting on a prompt."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple

from unity_core import git
from unity_core.errors import UnityError
from unity_core.wording import listed
from unity_installer.source.location import Source
from unity_installer.source.tree import Tree

LIST_SECONDS = 30
LISTED_REFS = 30
OBJECT_FORMATS = {40: "sha1", 64: "sha256"}  # By the length of an id.
NEVER_PROMPT = {
    "GIT_TERMINAL_PROMPT": "0",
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
        if not self.commits:
            raise UnityError(f"{self.source.name} has no commits.", fix="Commit its files, then try again.")
        raise UnityError(
            f"{self.source.name} has no branch or tag named {ref or 'main'!r}.\n"
            f"Branches: {self._names('refs/heads/')}. Tags: {self._names('refs/tags/')}.",
            fix="Name one of those or a full commit id. A folder must start with ./ or / to count as the target.",
        )

    def _names(self, prefix: str) -> str:
        found = [ref.removeprefix(prefix) for ref in self.commits if ref.startswith(prefix) and not ref.endswith("^{}")]
        return listed(found, LISTED_REFS) or "none"


class FetchedCommit(NamedTuple):
    id: str
    time: int
    tree: Tree


def list_refs(source: Source, progress: Reporter) -> Refs:
    arguments = ["ls-remote", "--symref", "--", source.url, "HEAD", "refs/heads/*", "refs/tags/*"]
    # Every update asks this, and most then have nothing to fetch, so it does without GitPython.
    process = subprocess.Popen(
        git.command(os.path.abspath(os.sep), *arguments),
        env=git.environment() | NEVER_PROMPT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    commits, head = {}, "HEAD"
    for line in output_of(process, source, LIST_SECONDS, progress).splitlines():
        value, _, name = line.partition("\t")
        if not value.startswith("ref: "):
            commits[name] = value
        elif name == "HEAD":
            head = value.removeprefix("ref: refs/heads/")
    return Refs(source, commits, head)


def resolve(source: Source, ref: str | None, progress: Reporter) -> Revision:
    return list_refs(source, progress).resolve(ref)


def output_of(process: subprocess.Popen[bytes], source: Source, seconds: float, progress: Reporter) -> str:
    """Wait for a git that talks to the source. Start it in its own session, where ssh cannot ask for a password."""
    with process:
        try:
            output, said = _wait(process, source, time.monotonic() + seconds, progress)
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
    if "corrupt" in cause:
        return UnityError(f"{source.name} is damaged: {cause}", fix="Repair it there; `git fsck` names the damage.")
    return UnityError(f"Cannot reach {source.name}: {cause}", fix="Check the address, or name another with --source.")
