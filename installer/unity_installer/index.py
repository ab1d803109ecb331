"""The little that Unity asks of, and does to, git's index for `.claude/`."""

import os
import shlex
from collections.abc import Collection, Sequence
from pathlib import Path

from unity_core import git
from unity_core.errors import UnityError
from unity_core.system import platforms
from unity_installer.target import Target


def entries(target: Target, paths: Collection[str]) -> list[str]:
    """The index's lines for these paths, in the form that `track` takes."""
    if not paths:
        return []
    wanted = {path.replace(".claude/", target.git_prefix, 1).casefold() for path in paths}
    listed = _git(target, "--literal-pathspecs", "ls-files", "--stage", "-z", "--", target.git_prefix or ".")
    return [line for line in listed.split("\0") if _path(line).casefold() in wanted]


def untrack(target: Target, lines: Sequence[str]) -> None:
    if lines:
        _change(target, "update-index", "--force-remove", "-z", "--stdin", fed=[_path(line) for line in lines])


def track(target: Target, lines: Sequence[str]) -> None:
    if lines and target.claude_checkout:
        _change(target, "update-index", "-z", "--index-info", fed=lines)


def widen_sparse_checkout(target: Target, *, dry_run: bool) -> bool:
    """Bring `.claude/` into a sparse checkout that leaves it out; gives whether it did.

    Outside the checkout the team's files are missing, and git deletes the ignored ones at its next change of scope.
    """
    if not target.left_out or not _is_set(target, "core.sparseCheckout"):
        return False
    folder = target.git_prefix.rstrip("/")
    arguments = [
        "sparse-checkout",
        "add",
        "--",
        folder if _is_set(target, "core.sparseCheckoutCone") else f"/{folder}/",
    ]
    if dry_run:
        raise UnityError(
            "This sparse checkout leaves out files of .claude/, so there is nothing to compare with.",
            fix=f"A real run adds the folder, as this does:  {shlex.join(['git', *arguments])}",
        )
    _change(target, *arguments)
    for name in {str(part) for path in target.walk() for part in (path, *Path(path).parents)}:
        platforms.give_to_owner_of(str(target.root / name), str(target.root))
    return True


def _is_set(target: Target, key: str) -> bool:
    return git.run(str(target.claude_checkout), "config", "--type=bool", key) == "true\n"


def _path(line: str) -> str:
    return line.partition("\t")[2]


def _change(target: Target, *arguments: str, fed: Sequence[str] = ()) -> None:
    """Git replaces these files, so a run as root would take them from their owner."""
    _git(target, *arguments, fed=fed)
    folder = git.git_dir(str(target.claude_checkout))
    for name in ("index", "info/sparse-checkout"):
        platforms.give_to_owner_of(os.path.join(folder, name), folder)


def _git(target: Target, *arguments: str, fed: Sequence[str] = ()) -> str:
    return git.output(str(target.claude_checkout), *arguments, stdin="".join(f"{line}\0" for line in fed))
