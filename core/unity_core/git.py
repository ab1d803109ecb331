"""What git knows, read from its files where that is enough: starting git costs more than a whole hook."""

from __future__ import annotations

import os
from collections.abc import Mapping

from unity_core.errors import UnityError
from unity_core.files import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import CompletedProcess

SECONDS = 10
# Inherited from a git hook or alias, these would point git at another repository.
REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
)


def checkout_root(folder: str) -> str | None:
    """The top of the checkout or linked worktree that holds `folder`."""
    while not (os.path.isfile(dot_git := os.path.join(folder, ".git")) or os.path.exists(f"{dot_git}/HEAD")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def git_dir(checkout: str) -> str:
    dot_git = os.path.join(checkout, ".git")
    if os.path.isfile(dot_git):
        return os.path.realpath(os.path.join(checkout, read_text(dot_git, 8192).removeprefix("gitdir:").strip()))
    return dot_git


def main_checkout(checkout: str) -> str:
    """The checkout that a linked worktree belongs to; any other checkout is its own."""
    private = git_dir(checkout)
    pointer = os.path.join(private, "commondir")
    if not os.path.exists(pointer):
        return checkout
    common = os.path.realpath(os.path.join(private, read_text(pointer, 8192).strip()))
    return os.path.dirname(common) if os.path.basename(common) == ".git" else checkout


def branch(folder: str) -> str | None:
    """The current branch; None outside git and on a detached HEAD."""
    checkout = checkout_root(folder)
    if checkout is None:
        return None
    head = read_text(os.path.join(git_dir(checkout), "HEAD"), 8192).strip()
    if head == "ref: refs/heads/.invalid":  # The reftable format keeps the real HEAD elsewhere.
        return (run(checkout, "branch", "--show-current") or "").strip() or None
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None


def environment() -> dict[str, str]:
    """An environment in which git never prompts, takes no optional lock and finds the repository by folder."""
    inherited = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    return inherited | {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}


def forget_inherited_repository() -> None:
    """Before a library starts git with this process's own environment."""
    for name in REPOSITORY_VARIABLES:
        os.environ.pop(name, None)


def command(folder: str, *args: str) -> list[str]:
    """For a caller that must stream git's output. Start it with `environment()`."""
    return ["git", "-C", folder, *args]


def call(
    folder: str, *args: str, stdin: bytes = b"", timeout: float | None = None, env: Mapping[str, str] | None = None
) -> CompletedProcess[bytes]:
    """Run git to its end, whatever its exit code. Raises UnityError if it is missing or out of time."""
    import subprocess

    try:
        return subprocess.run(
            command(folder, *args),
            input=stdin,
            capture_output=True,
            env={**environment(), **(env or {})},
            timeout=timeout,
        )
    except OSError as error:
        raise UnityError(f"git cannot be started ({error.strerror}).", fix="Install git, and put it on PATH.") from None
    except subprocess.TimeoutExpired:
        raise UnityError(f"git did not answer within {timeout:g} seconds in {folder}.") from None


def output(
    folder: str, *args: str, stdin: str = "", timeout: float | None = None, env: Mapping[str, str] | None = None
) -> str:
    """Git's output. Raises UnityError, with what git said, if it failed."""
    done = call(folder, *args, stdin=os.fsencode(stdin), timeout=timeout, env=env)
    if done.returncode:
        name = next(word for word in args if not word.startswith("-") and "=" not in word)
        raise UnityError(f"git {name} failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)


def run(folder: str, *args: str, stdin: str = "", timeout: float = SECONDS) -> str | None:
    """Git's output, or None if it failed, timed out or is not installed."""
    try:
        return output(folder, *args, stdin=stdin, timeout=timeout)
    except UnityError:
        return None
