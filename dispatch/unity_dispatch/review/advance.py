"""Moving the user's branch forward to a checked commit, around their uncommitted work."""

from __future__ import annotations

from unity_core import git
from unity_core.errors import UnityError
from unity_dispatch.review import work
from unity_dispatch.review.trial import Conflict, Trial
from unity_dispatch.run import processes

# An editor may be holding the index for a moment.
LOCK_SECONDS = 10
_MAKE_ROOM = "Commit, stash or move that, then merge again."


def _names(checkout: str, *args: str) -> set[str]:
    return set(git.output(checkout, "diff", "--name-only", "-z", "--no-renames", *args, "--").split("\0")[:-1])


def _fast_forward(checkout: str, commit: str) -> None:
    """git refuses to overwrite uncommitted or untracked files, and with this option ignored ones too."""
    options = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--no-verify-signatures")
    done = git.call(checkout, "merge", "--quiet", *options, commit)
    if done.returncode and work.commit_at(checkout, "HEAD") != commit:
        said = done.stderr.decode(errors="replace").strip()
        raise UnityError(f"Something in {checkout} is in the way. git said:\n{said}", fix=_MAKE_ROOM)


def _restore(checkout: str, paths: set[str], *, staged: str, files: str) -> None:
    names = "\0".join(f":(literal){path}" for path in paths)
    listed = ("--pathspec-from-file=-", "--pathspec-file-nul")

    def restored() -> bool:
        return all(
            git.run(checkout, "restore", f"--source={source}", place, *listed, stdin=names, timeout=120) is not None
            for place, source in (("--staged", staged), ("--worktree", files))
        )

    if not processes.until(restored, LOCK_SECONDS, pause=0.2):
        raise UnityError(
            f"git could not write the files of {checkout}.",
            state="Your uncommitted work is also the first entry of `git stash list`.",
            fix="Compare it with your files:  git diff stash",
        )


def advance(checkout: str, commit: str, trial: Trial) -> None:
    """Raises UnityError, with nothing changed, if the user's work cannot be kept."""
    edited = _names(checkout, "--diff-filter=M") | _names(checkout, "--diff-filter=M", "--cached")
    shared = edited and edited & _names(checkout, "--diff-filter=M", "HEAD", commit)
    if shared and not shared & _names(checkout, "--diff-filter=m"):
        _carry_over(checkout, commit, shared, trial)
    else:
        _fast_forward(checkout, commit)


def _carry_over(checkout: str, commit: str, paths: set[str], trial: Trial) -> None:
    """The user has edited files that the merge changes too, as is usual for the ledger. git alone would refuse."""
    trial.go_to(commit)  # This is the slow step, so it comes before the user's files are read.
    if not (saved := (git.run(checkout, "stash", "create", timeout=120) or "").strip()):
        return _fast_forward(checkout, commit)
    try:
        staged, files = trial.tree_with(commit, f"{saved}^2"), trial.tree_with(commit, saved)
    except Conflict as conflict:
        problem = f"Your uncommitted changes to {', '.join(conflict.paths[:10])} conflict with it."
        raise UnityError(problem, fix=_MAKE_ROOM) from None
    if paths & _names(checkout, saved):
        raise UnityError("Your files changed while the merge was being prepared.", fix="Merge again.")
    # Should this process be killed in the next moment, `git stash list` has the work.
    git.output(checkout, "stash", "store", "--message=Uncommitted work during unity dispatch merge", saved)
    try:
        _restore(checkout, paths, staged="HEAD", files="HEAD")
        _fast_forward(checkout, commit)
    finally:
        if work.commit_at(checkout, "HEAD") == work.commit_at(checkout, f"{saved}^"):
            staged, files = f"{saved}^2", saved
        _restore(checkout, paths, staged=staged, files=files)
        if work.commit_at(checkout, "refs/stash") == saved:
            git.output(checkout, "stash", "drop", "--quiet")
