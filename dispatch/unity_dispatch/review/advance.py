"""Moving the user's branch forward to a checked commit. Their uncommitted work never leaves their files."""

from collections.abc import Iterable

from unity_core import git
from unity_core.errors import UnityError
from unity_dispatch import views
from unity_dispatch.review import edits, index, work
from unity_dispatch.review.edits import Edits
from unity_dispatch.review.trial import Conflict, Trial
from unity_dispatch.run import processes

# An editor may be holding the index for a moment.
LOCK_SECONDS = 10
_MAKE_ROOM = "Commit, stash or move that, then merge again."
_NOT_STAGED = "git could not stage your changes again. Any that were staged are in `git stash list`."
_PATHS_ON_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def advance(checkout: str, commit: str, trial: Trial) -> list[str]:
    """Gives notes for the user. Raises UnityError, with nothing changed, if their work cannot be kept."""
    if not (paths := edits.shared_paths(checkout, commit)):
        _fast_forward(checkout, commit)
        return []
    try:
        carried = edits.combine(checkout, paths, commit, trial)
    except Conflict as conflict:
        problem = f"Your uncommitted changes to {views.listed(conflict.paths)} conflict with it."
        raise UnityError(problem, fix=_MAKE_ROOM) from None
    return _carry_over(checkout, commit, carried)


def _fast_forward(checkout: str, commit: str) -> None:
    """git refuses to overwrite uncommitted or untracked files, and with this option ignored ones too."""
    staged = index.changed(checkout, "--cached")
    options = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--no-verify-signatures")
    done = git.call(checkout, "merge", "--quiet", *options, commit)
    if not done.returncode or work.is_ancestor(checkout, commit, "HEAD"):
        return
    # git writes the files before it finds that the branch is locked, or that a hook will not let it move.
    written = index.changed(checkout, "--cached") - staged
    written -= index.changed(checkout, commit) | index.changed(checkout, "--cached", commit)
    if written:
        git.output(checkout, "restore", "--staged", "--worktree", *_PATHS_ON_STDIN, stdin=_literal(written))
    said = done.stderr.decode(errors="replace").strip()
    raise UnityError(f"Something in {checkout} is in the way. git said:\n{said}", fix=_MAKE_ROOM)


def _carry_over(checkout: str, commit: str, carried: Edits) -> list[str]:
    """git leaves a file alone if it is already staged as `commit` has it."""
    before, after = carried.before, carried.after
    paths = set(before.files)
    if index.changed(checkout, "HEAD", before.staged):  # It leaves the index for a moment, and this may be killed.
        git.output(checkout, "stash", "store", f"--message={edits.STASH_MESSAGE}", carried.stash)
    try:
        if changed := edits.replace(checkout, before.files, after.files):
            raise UnityError(f"{views.listed(changed)} changed while the merge was being prepared.", fix="Merge again.")
        if not _stage(checkout, paths, commit):
            raise UnityError(f"git cannot write the index of {checkout}.", fix="Another git may be holding it.")
        _fast_forward(checkout, commit)
    finally:
        has_landed = work.is_ancestor(checkout, commit, "HEAD")
        if not has_landed:
            edits.replace(checkout, after.files, before.files)
        # A post-merge hook can take long, and what was staged meanwhile stands.
        paths -= index.changed(checkout, "--cached", commit)
        is_staged = _stage(checkout, paths, after.staged if has_landed else before.staged)
        if is_staged and work.commit_at(checkout, "refs/stash") == carried.stash:
            git.run(checkout, "stash", "drop", "--quiet")
    return [] if is_staged else [_NOT_STAGED]


def _literal(paths: Iterable[str]) -> str:
    return index.joined(f":(literal){path}" for path in paths)


def _stage(checkout: str, paths: set[str], tree: str) -> bool:
    def is_staged() -> bool:
        return git.run(checkout, "reset", "-q", tree, *_PATHS_ON_STDIN, stdin=_literal(paths), timeout=120) is not None

    return not paths or processes.until(is_staged, LOCK_SECONDS, pause=0.2)
