"""Asking the source for its refs and for one commit, without ever waiting on a prompt."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from unity_core import git
from unity_core.errors import UnityError
from unity_installer.source.location import Source

LIST_SECONDS = 30
FETCH_SECONDS = 900
MAX_TREE_BYTES = 200 * 1024 * 1024
NEVER_PROMPT = {
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "30",
}

Reporter = Callable[[str], None]


@dataclass(frozen=True)
class Revision:
    ref: str  # As a user would name it.
    commit: str
    full_ref: str


def resolve(source: Source, ref: str | None, progress: Reporter) -> Revision:
    """A branch, else a tag, else a full commit id. With no `ref`: `main`, else the source's HEAD."""
    arguments = ["ls-remote", "--symref", "--", source.url, "HEAD", "refs/heads/*", "refs/tags/*"]
    listing = _run(source, os.path.abspath(os.sep), arguments, LIST_SECONDS, progress)
    pairs = [line.split("\t") for line in listing.splitlines()]
    commits = {name: value for value, name in pairs if not value.startswith("ref: ")}
    head = next((value.removeprefix("ref: refs/heads/") for value, _ in pairs if value.startswith("ref: ")), "HEAD")

    candidates = (
        {f"refs/heads/{ref}": ref, f"refs/tags/{ref}": ref} if ref else {"refs/heads/main": "main", "HEAD": head}
    )
    for full_ref, name in candidates.items():
        if full_ref in commits:
            return Revision(name, commits.get(f"{full_ref}^{{}}", commits[full_ref]), full_ref)
    if ref and re.fullmatch(r"[0-9a-f]{40}", commit := ref.lower()):
        return Revision(commit, commit, commit)

    def names(prefix: str) -> str:
        found = [name.removeprefix(prefix) for name in commits if name.startswith(prefix) and not name.endswith("^{}")]
        return (", ".join(found[:30]) or "none") + (f" and {len(found) - 30} more" if len(found) > 30 else "")

    raise UnityError(
        f"{source.name} has no branch or tag named {ref or 'main'!r}.\n"
        f"Branches: {names('refs/heads/')}. Tags: {names('refs/tags/')}.",
        fix="Name one of those or a full commit id. A folder must start with ./ or / to count as the target.",
    )


@contextlib.contextmanager
def fetched(source: Source, revision: Revision, progress: Reporter, *folders: str) -> Iterator[tuple[Path, str]]:
    """A plain folder with the commit's files (under `folders`, if any are named), and the commit's id."""
    for name in git.REPOSITORY_VARIABLES:
        os.environ.pop(name, None)  # GitPython and Copier start git with this process's environment.
    from git import Blob, Repo  # Slow to import, and an update with nothing to do never gets here.

    with tempfile.TemporaryDirectory(prefix="unity-", ignore_cleanup_errors=True) as scratch:
        store, tree = Path(scratch, "store"), Path(scratch, "tree")
        _run(source, scratch, ["init", "--quiet", "--bare", "--template=", "store"], LIST_SECONDS, progress)
        arguments = ["fetch", "--depth=1", "--no-tags", "--progress", "--", source.url, revision.full_ref]
        _run(source, str(store), [f"--git-dir={store}", *arguments], FETCH_SECONDS, progress)
        # Read from the object store: a checkout would run the user's filters and convert line endings.
        with Repo(store, expand_vars=False) as repository:
            commit = repository.commit(repository.git.rev_parse("FETCH_HEAD^{commit}"))
            try:
                tops = [item for item in commit.tree if not folders or item.name in folders]
                items = [item for top in tops for item in (top.traverse() if top.type == "tree" else [top])]
            except ValueError as error:  # GitPython's word on a name such as `.git` or `..`.
                raise UnityError(f"{source.name} holds a path that is not allowed: {error}") from None
            blobs = [item for item in items if isinstance(item, Blob)]
            if sum(blob.size for blob in blobs) > MAX_TREE_BYTES:
                raise UnityError(f"{source.name} holds more than the limit of {MAX_TREE_BYTES >> 20} MB.")
            for blob in blobs:
                path = tree / blob.path
                if blob.mode == Blob.link_mode or not path.resolve().is_relative_to(tree.resolve()):
                    if Path(blob.path).parts[0] != "template":
                        continue
                    raise UnityError(f"{blob.path} in {source.name} is a link or lies outside the template.")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(blob.data_stream.read())
                path.chmod(blob.mode & 0o755)
        yield tree, commit.hexsha


def _run(source: Source, folder: str, arguments: list[str], seconds: float, progress: Reporter) -> str:
    started = time.monotonic()
    # In a session of its own, ssh has no terminal on which to ask for a password.
    with subprocess.Popen(
        ["git", *arguments],
        cwd=folder,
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
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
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
