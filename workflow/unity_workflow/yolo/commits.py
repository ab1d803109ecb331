"""Committing some files under the LAWs, with the rest of the index left as it is. Nothing here pushes."""

import os
import shlex

from unity_core import git, secrets
from unity_core.errors import UnityError
from unity_core.files import read_text
from unity_core.session import Session
from unity_core.worktree import UNTRACKED
from unity_safety.action import RUN, Action
from unity_safety.judge import judge
from unity_workflow.actor import WorkflowActor
from unity_workflow.laws import DOCS_REMINDER
from unity_workflow.yolo.message import wrapped
from unity_workflow.yolo.uncommitted import Changes, name_in

COMMIT_SECONDS = 600
COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-rewrite")
UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply")
MAX_OUTPUT = 2000
SEARCHED_CHARACTERS = 4_000_000  # Of each file, for secrets.


def commit(session: Session, checkout: str, paths: list[str], changed: Changes, message: str) -> list[str]:
    """Commit those of the changed files. Gives the LAWs' reminders; raises UnityError if nothing was committed."""
    if any(os.path.exists(os.path.join(git.git_dir(checkout), name)) for name in UNFINISHED):
        raise UnityError("A merge, rebase or bisect is under way.")
    if not git.branch(checkout):
        raise UnityError("HEAD is on no branch, where a commit is easily lost.")
    _require_no_secret(session, checkout, paths)
    reminders = _judged(session, paths, message)
    before = head(checkout)
    try:
        _commit(checkout, paths, changed, f"--message={message}")
    except UnityError:
        # A hook may object to a long line of the user's, which no other message would mend.
        if wrapped(message) == message or head(checkout) != before:
            raise
        _commit(checkout, paths, changed, f"--message={wrapped(message)}")
    session.write(DOCS_REMINDER, {"told": False})  # The next task gets its own.
    return reminders


def amend(session: Session, checkout: str, paths: list[str], changed: Changes, own_commit: str) -> bool:
    """Add the files to YOLO's last commit, if that is still HEAD and nothing else has it."""
    holders = git.run(checkout, "for-each-ref", "--contains", own_commit, "--format=%(refname)") or ""
    if head(checkout) != own_commit or holders.split() != [f"refs/heads/{git.branch(checkout)}"]:
        return False
    _require_no_secret(session, checkout, paths)
    _commit(checkout, paths, changed, "--no-edit", "--amend")
    return True


def head(checkout: str) -> str:
    return (git.run(checkout, "rev-parse", "--verify", "HEAD") or "").strip()


def has_commit_hooks(checkout: str) -> bool:
    folder = os.path.join(checkout, git.output(checkout, "rev-parse", "--git-path", "hooks").strip())
    configured = git.run(checkout, "config", "--get-regexp", r"^hook\..*\.command$")
    return bool(configured) or any(os.access(os.path.join(folder, name), os.X_OK) for name in COMMIT_HOOKS)


def has_new_url_password(checkout: str, path: str) -> bool:
    if os.path.islink(path) or not (found := secrets.url_passwords(read_text(path, SEARCHED_CHARACTERS))):
        return False
    return bool(found - secrets.url_passwords(_as_committed(checkout, path)))


def _as_committed(checkout: str, path: str) -> str:
    return git.run(checkout, "cat-file", "--filters", f"HEAD:{name_in(checkout, path)}") or ""


def _judged(session: Session, paths: list[str], message: str) -> list[str]:
    """The same decision as if the model had typed the commands."""
    root = session.project.work_root
    names = [name_in(root, path) for path in paths]
    command = (
        f"{shlex.join(['git', 'add', '--', *names])} && {shlex.join(['git', 'commit', '-m', message, '--', *names])}"
    )
    verdict = judge(Action(WorkflowActor(root, session.id), RUN, "Bash", command=command, rehearsal=True))
    if verdict.decision:
        raise UnityError(verdict.reason)
    return verdict.context


def _require_no_secret(session: Session, checkout: str, paths: list[str]) -> None:
    """But for one that the file was committed with, which would otherwise hold it up for good."""
    mask = secrets.Masker(session.project, sure=True).mask
    for path in paths:
        text = "" if os.path.islink(path) else read_text(path, SEARCHED_CHARACTERS)
        if (masked := mask(text)) == text:
            continue
        name, committed = name_in(checkout, path), _as_committed(checkout, path)
        if new_words := set(text.split()) - set(masked.split()) - set(committed.split()):
            line = next(number for number, line in enumerate(text.split("\n"), 1) if new_words & set(line.split()))
            raise UnityError(
                f"{name} has what looks like a secret on line {line}.",
                fix="Read it from the environment instead. If it is no secret, leave the commit to the user.",
            )


def _commit(checkout: str, paths: list[str], changed: Changes, message_option: str, *options: str) -> None:
    untracked = [path for path in paths if changed[path] == UNTRACKED]
    command = ("commit", "--quiet", "--only", "--cleanup=whitespace", *options)
    before = head(checkout)
    try:
        if untracked:
            _on_paths(checkout, untracked, "add")
        _on_paths(checkout, paths, *command, message_option)
        # A hook that ends in `git add -u` takes in everyone's files. It has passed, so it is not run again.
        made = head(checkout)
        if (changed.keys() - paths) & _files_between(checkout, before, made):
            git.output(checkout, "update-ref", *(("HEAD", before, made) if before else ("-d", "HEAD", made)))
            _on_paths(checkout, paths, *command, "--no-verify", f"--reuse-message={made}")
    except UnityError:
        if untracked and head(checkout) == before:
            _on_paths(checkout, untracked, "rm", "--cached", "--quiet", "--force", "--ignore-unmatch")
        raise


def _files_between(checkout: str, old: str, new: str) -> set[str]:
    commits = (old, new) if old else ("--root", "--no-commit-id", new)
    names = git.output(checkout, "diff-tree", "-r", "-z", "--name-only", *commits).split("\0")
    return {os.path.normpath(os.path.join(checkout, name)) for name in names if name}


def _on_paths(checkout: str, paths: list[str], *command: str) -> None:
    names = "\0".join(f":(literal){name_in(checkout, path)}" for path in paths)
    listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
    done = git.call(checkout, *command, *listed, stdin=os.fsencode(names), timeout=COMMIT_SECONDS)
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise UnityError(f"git {command[0]} failed: {secrets.mask(said)[-MAX_OUTPUT:]}")
