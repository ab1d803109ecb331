"""A dispatch's place in git. Unity makes the worktree, since the client's own starts from origin and stays locked."""

import itertools
import os
import re
import shlex
import shutil

from unity_core import files, git
from unity_core.errors import UnityError
from unity_core.system import locks
from unity_dispatch import records
from unity_dispatch.parts import Worktree
from unity_dispatch.review import work

# Many dispatches may start at once.
LOCK_SECONDS = 120


def home(main: str) -> str:
    """The folder that holds a repository's worktrees, which git is made to ignore."""
    parent = os.path.join(main, ".claude", "worktrees")
    ignore = os.path.join(parent, ".gitignore")
    if not os.path.exists(ignore) and git.run(main, "check-ignore", ignore) is None:
        files.write_atomic(ignore, "*\n")
    return os.path.realpath(parent)


def lock() -> locks.Lock:
    """git can trip over a worktree that another git is half-way through adding."""
    records.make_folder(records.store())
    return locks.exclusive(os.path.join(records.store(), "worktrees.lock"), LOCK_SECONDS)


def add(checkout: str, path: str, commit: str, *options: str) -> None:
    """Add an empty worktree, which takes no time. Hold `lock`."""
    git.output(checkout, "worktree", "add", "--quiet", "--no-checkout", *options, path, commit)


def _write_files(path: str) -> None:
    """If an earlier try was cut short, somebody may have worked there since, so nothing is overwritten."""
    marker = os.path.join(path, ".git")
    if not os.path.isfile(marker):  # git would find the user's checkout instead.
        raise UnityError(f"{path} is no longer a worktree.")
    present = (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
    if any(file != marker for file in present):
        git.output(path, "reset", "--quiet")
        git.call(path, "checkout-index", "--all", "--quiet", "--index")
    else:
        git.output(path, "-c", "checkout.workers=0", "reset", "--quiet", "--hard", "--no-recurse-submodules")


def fill(checkout: str, path: str) -> None:
    """The slow rest of `git worktree add`, for a worktree that was made from `checkout`."""
    _write_files(path)
    hook = os.path.join(checkout, git.output(checkout, "rev-parse", "--git-path", "hooks/post-checkout").rstrip("\n"))
    if os.path.isfile(hook) and os.access(hook, os.X_OK):
        head = git.output(path, "rev-parse", "HEAD").strip()
        # As an alias, it gets the shell and the PATH that git gives a hook. The zeros say that all is new.
        run_hook = f"alias.post-checkout=!unset {' '.join(git.REPOSITORY_VARIABLES)}; {shlex.quote(hook)}"
        if (done := git.call(path, "-c", run_hook, "post-checkout", "0" * len(head), head, "1")).returncode:
            raise UnityError(f"The hook {hook} failed in {path}: {os.fsdecode(done.stderr).strip()}")
    _copy_included(checkout, path)


def create(folder: str, name: str, branch: str | None = None, base: str | None = None) -> Worktree:
    """A new worktree at `base`, or else at the HEAD of `folder`. It is empty until `fill` has run."""
    checkout = git.checkout_root(folder)
    if not checkout or not work.commit_at(checkout, "HEAD"):
        raise UnityError(f"--worktree needs a git repository with a commit, and {folder} is not in one.")
    start, base_branch = _starting_point(checkout, base or "HEAD")
    main = git.main_checkout(checkout)
    parent = home(main)
    with lock():
        branches = git.output(checkout, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
        if branch:
            _check_is_new_branch(checkout, branch, branches)
        for number in itertools.count(1):
            free = name if number == 1 else f"{name}-{number}"
            path, chosen = os.path.join(parent, free), branch or f"worktree-{free}"
            if chosen not in branches and not os.path.lexists(path):
                break
        add(checkout, path, start, "--no-track", "-b", chosen)
    return Worktree(
        path=path,
        branch=chosen,
        origin=checkout,
        main=main,
        start=start,
        base_ref=base or "HEAD",
        base_branch=base_branch,
        needs_files=True,
    )


def _starting_point(checkout: str, base: str) -> tuple[str, str]:
    """Its commit, and its branch if it is one. As with `git switch`, a branch may be one that only origin has."""
    for ref in (base, f"origin/{base}"):
        if commit := work.commit_at(checkout, ref):
            full_name = git.run(checkout, "rev-parse", "--symbolic-full-name", ref) or ""
            found = re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.*)\n", full_name)
            return commit, found[1] if found else ""
    raise UnityError(f"--base {base} names no commit in {checkout}.", fix="Check the name, or run `git fetch` first.")


def _check_is_new_branch(checkout: str, branch: str, branches: list[str]) -> None:
    if git.run(checkout, "check-ref-format", "--branch", branch) != f"{branch}\n":
        raise UnityError(f"git does not take {branch!r} as the name of a branch.")
    if twin := next((other for other in branches if other.casefold() == branch.casefold()), None):
        raise UnityError(
            f"The branch {twin} already exists.",
            fix=f"Give --branch a new name. To build on that one, add:  --base {twin}",
        )


def counterpart(made: Worktree, folder: str) -> str:
    """The place in the worktree that corresponds to a folder of its origin."""
    return os.path.normpath(os.path.join(made["path"], os.path.relpath(folder, made["origin"])))


def _copy_included(checkout: str, path: str) -> None:
    """The client copies the ignored files that `.worktreeinclude` names, such as `.env`, into its own worktrees."""
    if not os.path.isfile(os.path.join(checkout, ".worktreeinclude")):
        return
    named = git.output(checkout, "ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude")
    for name in (git.run(checkout, "check-ignore", "-z", "--stdin", stdin=named) or "").split("\0"):
        source, target = os.path.join(checkout, name), os.path.join(path, name)
        if os.path.isfile(source) and not os.path.lexists(target):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy2(source, target)
