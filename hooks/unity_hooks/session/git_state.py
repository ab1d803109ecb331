"""The state of the working tree. This starts git, so it is for session start and compaction only."""

from __future__ import annotations

from unity_core import git, secrets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from unity_core.project import Project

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
    if git.checkout_root(folder) is None:
        return None
    plain = ("-c", "core.quotePath=false", "-c", "log.showSignature=false")
    status = git.run(folder, *plain, "status", "--porcelain", "--branch", timeout=TIMEOUT_SECONDS)
    header, *changes = (status or "").rstrip("\n").split("\n")
    log = git.run(folder, *plain, "log", "-5", "--no-color", "--format=%h %s", "--", timeout=TIMEOUT_SECONDS)
    return {
        "branch": git.branch(folder),
        "upstream": header.partition("...")[2] or None,
        "changes": None if status is None else len(changes),
        "files": changes[:MAX_FILES],
        "commits": [line[:120] for line in secrets.mask(log or "", project).split("\n") if line],
    }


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
