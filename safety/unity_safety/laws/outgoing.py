"""Asking git which files and commits the effects of a command would take. Paths are from the top of the checkout."""

import os
import posixpath
import re
from fnmatch import fnmatchcase

from unity_core import git, worktree
from unity_core.errors import UnityError
from unity_core.paths import is_within
from unity_safety.laws.call import ToolCall
from unity_safety.laws.write import LEAVING
from unity_shell.effects import Commit, GitEffect, Push, Stage
from unity_shell.marks import is_known


def before(call: ToolCall, effect: GitEffect) -> list[GitEffect]:
    """What the command does earlier in the same checkout."""
    steps = [step for step in call.of(GitEffect) if step.checkout == effect.checkout]
    return steps[: steps.index(effect)]


def names(effect: GitEffect, *args: str) -> list[str]:
    """The names that git prints for `args`, which must hold -z."""
    return [name for name in (git.run(effect.checkout or "", *args) or "").split("\0") if name]


def staged(effect: GitEffect) -> list[str]:
    return names(effect, "diff", "--cached", "--name-only", "--no-relative", "--diff-filter=d", "-z")


def stages_before(call: ToolCall, effect: GitEffect) -> list[Stage]:
    return [step for step in before(call, effect) if isinstance(step, Stage)]


def commits_first(call: ToolCall, push: Push) -> bool:
    return any(isinstance(step, Commit) for step in before(call, push))


def takes_all(stage: Stage) -> bool:
    tops = {":/", os.path.normpath(stage.checkout or "")}
    return any(pathspec in tops or os.path.normpath(pathspec) in tops for pathspec in _pathspecs(stage))


def staged_after(effect: GitEffect, stages: list[Stage]) -> list[str]:
    """What the index would hold, once the stages have run."""
    if len(stages) != 1 or stages[0].ignored or len(_pathspecs(stages[0])) != 1 or not takes_all(stages[0]):
        return staged(effect) + [name for stage in stages for name in _changed_files(stage)]
    # The common case takes one start of git, not two.
    untracked = "all" if stages[0].untracked else "no"
    try:
        status = worktree.status(
            effect.checkout or "", untracked=untracked, ignore_submodules="all", timeout=git.SECONDS
        )
    except UnityError:
        return []
    return [change.name for change in status.changes if not change.code.startswith("D")]


def committed(call: ToolCall, commit: Commit) -> list[str]:
    stages = stages_before(call, commit)
    found = staged_after(commit, stages)
    if not commit.only_named:
        return found
    pathspecs = _pathspecs(stages[-1])
    listing = ("ls-files", "-z", "--full-name", "--cached", "--others", "--exclude-standard", "--", *pathspecs)
    named = set(names(commit, *listing)) if pathspecs else set()
    return [name for name in found if name in named]


def written_and_staged(call: ToolCall, commit: Commit) -> list[str]:
    """The files that the same command writes and then stages. Git cannot know of them yet."""
    top = os.path.join(os.path.normpath(commit.checkout or ""), "")
    found = []
    for write in call.all_writes:
        if write.kind in (*LEAVING, "mkdir") or not write.path.startswith(top) or not is_known(write.path):
            continue
        name = write.path.removeprefix(top).replace(os.sep, "/")
        stages = [stage for stage in stages_before(call, commit) if _names_path(stage, write.path)]
        if (write.call and write.call.args[:1] == ["mv"]) or any(_would_take(stage, name) for stage in stages):
            found.append(name)
    return found


def _names_path(stage: Stage, path: str) -> bool:
    pathspecs = map(os.path.normpath, _pathspecs(stage))
    return takes_all(stage) or any(is_within(path, each) or fnmatchcase(path, each) for each in pathspecs)


def _would_take(stage: Stage, name: str) -> bool:
    if not stage.untracked:
        return bool(names(stage, "--literal-pathspecs", "ls-files", "-z", "--", name))
    return stage.ignored or git.run(stage.checkout or "", "check-ignore", "--", name) is None


def new_files(stage: Stage, within: str) -> list[str]:
    """Those in the folder `within`, and perhaps others. Git walks all that it is asked about, so it is asked little."""
    if not stage.untracked or not (pathspecs := _narrowed(_pathspecs(stage), within.replace(os.sep, "/"))):
        return []
    kinds = ["--others"] if stage.ignored else ["--others", "--exclude-standard"]
    return names(stage, "ls-files", "-z", "--full-name", *kinds, "--", *pathspecs)


def _narrowed(pathspecs: list[str], folder: str) -> list[str]:
    excluded = [pathspec for pathspec in pathspecs if re.match(r":(/?[!^]|\([^)]*exclude)", pathspec)]
    included = [pathspec for pathspec in pathspecs if pathspec not in excluded]
    if excluded and not included:
        included = [":/"]
    kept = []
    for pathspec in included:
        path = f"{posixpath.normpath(pathspec).rstrip('/')}/".lower()
        if pathspec == ":/" or f"{folder}/".lower().startswith(path):
            kept.append(f":(icase,literal){folder}")
        elif path.startswith((":", f"{folder}/".lower())) or not set(path).isdisjoint("*?["):
            kept.append(pathspec)
    return kept + excluded if kept else []


def _changed_files(stage: Stage) -> list[str]:
    kinds = ["--modified", "--others"] if stage.untracked else ["--modified"]
    if not stage.ignored:
        kinds.append("--exclude-standard")
    pathspecs = _pathspecs(stage)
    found = names(stage, "ls-files", "-z", "--full-name", *kinds, "--", *pathspecs) if pathspecs else []
    return [name for name in found if os.path.lexists(f"{stage.checkout}/{name}")]


def _pathspecs(stage: Stage) -> list[str]:
    return [pathspec for pathspec in stage.pathspecs if is_known(pathspec)] if stage.pathspecs else [":/"]


def remote_of(push: Push) -> str:
    """A name or a URL."""
    if push.remote:
        return push.remote
    head = f"refs/heads/{push.on_branch}"
    configured = git.run(push.checkout or "", "for-each-ref", "--format=%(push:remotename)", head) or ""
    return configured.strip() or "origin"


def revisions_of(push: Push) -> list[str]:
    """For `git log`."""
    revisions = []
    for source in push.sources:
        if source.startswith("--"):
            revisions.append(source)
        else:
            # A branch that does not exist yet is one that the same command starts from HEAD.
            named = push.on_branch if source == "HEAD" and push.on_branch else source
            revisions += _commit(push, named) or _commit(push, "HEAD")
    return revisions


def _commit(push: Push, revision: str) -> list[str]:
    return (
        git.run(push.checkout or "", "rev-parse", "--verify", "--quiet", "--end-of-options", revision) or ""
    ).split()
