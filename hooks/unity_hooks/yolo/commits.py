"""Committing some files under the LAWs, with the rest of the index left as it is. Nothing here pushes."""

from __future__ import annotations

import os
import shlex

from unity_core import git, secrets
from unity_core.errors import UnityError
from unity_core.laws.obey import commit_message
from unity_core.ledger.markdown import Task, clip
from unity_core.session import Session
from unity_hooks.event import Event
from unity_hooks.main import answer
from unity_hooks.yolo.ownership import pathspec

SUBJECT_LENGTH = 72
COMMIT_SECONDS = 600
COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-rewrite")
UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply")
MAX_OUTPUT = 2000


def message_for(session: Session, task: Task) -> str:
    """The task's own words, whole."""
    subject = clip(task.text, SUBJECT_LENGTH)
    body = "\n".join([task.text, *task.notes] if subject != task.text else task.notes)
    message = secrets.mask(f"{subject}\n\n{clip(body, MAX_OUTPUT * 10)}".strip(), session.project)
    return commit_message(session.project, message)


def commit(session: Session, checkout: str, files: dict[str, str], message: str) -> list[str]:
    """`files` have git's letters for them. Gives the LAWs' reminders; raises UnityError if nothing was committed."""
    if any(os.path.exists(os.path.join(git.git_dir(checkout), name)) for name in UNFINISHED):
        raise UnityError("A merge, rebase or bisect is under way.")
    if not git.branch(checkout):
        raise UnityError("HEAD is on no branch, where a commit is easily lost.")
    reminders = _judged(session, list(files), message)
    _commit(checkout, files, "--cleanup=whitespace", f"--message={message}")
    return reminders


def amend(checkout: str, files: dict[str, str], own_commit: str) -> bool:
    """Add the files to YOLO's last commit, if that is still HEAD and nothing else has it."""
    holders = git.run(checkout, "for-each-ref", "--contains", own_commit, "--format=%(refname)") or ""
    if head(checkout) != own_commit or holders.split() != [f"refs/heads/{git.branch(checkout)}"]:
        return False
    _commit(checkout, files, "--amend", "--no-edit")
    return True


def head(checkout: str) -> str:
    return (git.run(checkout, "rev-parse", "HEAD") or "").strip()


def has_commit_hooks(checkout: str) -> bool:
    folder = os.path.join(checkout, git.output(checkout, "rev-parse", "--git-path", "hooks").strip())
    configured = git.run(checkout, "config", "--get-regexp", r"^hook\..*\.command$")
    return bool(configured) or any(os.access(os.path.join(folder, name), os.X_OK) for name in COMMIT_HOOKS)


def _judged(session: Session, paths: list[str], message: str) -> list[str]:
    """The same decision as if the model had typed the commands."""
    root = session.project.work_root
    names = [os.path.relpath(path, root).replace(os.sep, "/") for path in paths]
    command = (
        f"{shlex.join(['git', 'add', '--', *names])} && {shlex.join(['git', 'commit', '-m', message, '--', *names])}"
    )
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    reply = answer("guard", Event(call | {"session_id": session.id, "cwd": root}, rehearsal=True))
    if reply.decision:
        raise UnityError(reply.reason)
    return reply.context


def _commit(checkout: str, files: dict[str, str], *options: str) -> None:
    untracked = [path for path, letters in files.items() if letters == "??"]
    try:
        if untracked:
            _on_paths(checkout, untracked, "add")
        _on_paths(checkout, list(files), "commit", "--quiet", "--only", *options)
    except UnityError:
        if untracked:
            _on_paths(checkout, untracked, "rm", "--cached", "--quiet", "--force", "--ignore-unmatch")
        raise


def _on_paths(checkout: str, paths: list[str], *command: str) -> None:
    names = "\0".join(pathspec(checkout, path) for path in paths)
    listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
    done = git.call(checkout, *command, *listed, stdin=os.fsencode(names), timeout=COMMIT_SECONDS)
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise UnityError(f"git {command[0]} failed: {secrets.mask(said)[-MAX_OUTPUT:]}")
