"""The state of the working tree. This starts git, so it is for session start and compaction only."""

from __future__ import annotations

from unity_core import git, secrets, worktree
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_core.wording import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class GitState(TypedDict):
        branch: str | None
        upstream: str | None
        changes: int | None  # None if git is missing or did not answer in time.
        files: list[str]
        commits: list[str]


TIMEOUT_SECONDS = 4
MAX_FILES = 200


def read(project: Project) -> GitState | None:
    """None outside git."""
    folder = project.work_root
    if not (checkout := git.checkout_root(folder)):
        return None
    try:
        status = worktree.status(checkout, ahead_behind=True, timeout=TIMEOUT_SECONDS)
    except UnityError:
        status = None
    changes = status.changes if status else []
    log = git.run(
        folder, "log", "-5", "--no-color", "--no-show-signature", "--format=%h %s", "--", timeout=TIMEOUT_SECONDS
    )
    return {
        "branch": git.branch(folder),
        "upstream": _upstream(status) if status else None,
        "changes": None if status is None else len(changes),
        "files": [f"{change.code} {printable(change.name)}" for change in changes[:MAX_FILES]],
        "commits": [line[:120] for line in secrets.mask(log or "", project).split("\n") if line],
    }


def _upstream(status: worktree.Status) -> str | None:
    """As `git status --short --branch` gives it."""
    if not status.upstream:
        return None
    if status.ahead_behind is None:
        return f"{status.upstream} [gone]"
    apart = [f"{word} {count}" for word, count in zip(("ahead", "behind"), status.ahead_behind, strict=True) if count]
    return f"{status.upstream} [{', '.join(apart)}]" if apart else status.upstream


def summary(state: GitState | None) -> str:
    if state is None:
        return "Git: not a repository"
    parts = [f"branch {state['branch']}" if state["branch"] else "detached HEAD"]
    if state["upstream"]:
        parts.append(f"tracks {state['upstream']}")
    if state["changes"] is None:
        parts.append("status unknown")
    else:
        parts.append(f"uncommitted changes: {state['changes']}" if state["changes"] else "clean")
        parts.append(f"at {state['commits'][0]}" if state["commits"] else "no commits yet")
    return "Git: " + ", ".join(parts)


def details(state: GitState | None) -> str:
    if state is None:
        return summary(state)
    more = ["(`git status` has the rest)"] if (state["changes"] or 0) > MAX_FILES else []
    commits = ["Recent commits:", *state["commits"]] if len(state["commits"]) > 1 else []
    return "\n".join([summary(state), *state["files"], *more, *commits])
