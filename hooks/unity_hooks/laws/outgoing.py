"""Asking git which files and commits the effects of a command would take. Paths are from the top of the checkout."""

from __future__ import annotations

from unity_core import git
from unity_hooks.shell.effects import GitEffect, Push, Stage
from unity_hooks.shell.marks import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.laws.call import ToolCall


def before(call: ToolCall, effect: GitEffect) -> list[GitEffect]:
    """What the command does earlier in the same checkout."""
    steps = [step for step in call.of(GitEffect) if step.checkout == effect.checkout]
    return steps[: steps.index(effect)]


def names(effect: GitEffect, *args: str) -> list[str]:
    """The names that git prints for `args`, which must hold -z."""
    return [name for name in (git.run(effect.checkout or "", *args) or "").split("\0") if name]


def staged(effect: GitEffect) -> list[str]:
    return names(effect, "diff", "--cached", "--name-only", "--no-relative", "--diff-filter=d", "-z")


def new_files(stage: Stage) -> list[str]:
    if not stage.untracked:
        return []
    return _listed(stage, "--others") if stage.ignored else _listed(stage, "--others", "--exclude-standard")


def changed_files(stage: Stage) -> list[str]:
    return _listed(stage, "--modified", "--others", "--exclude-standard") if stage.untracked else _listed(stage, "-m")


def _listed(stage: Stage, *kinds: str) -> list[str]:
    pathspecs = [pathspec for pathspec in stage.pathspecs if is_known(pathspec)] if stage.pathspecs else [":/"]
    return names(stage, "ls-files", "-z", "--full-name", *kinds, "--", *pathspecs) if pathspecs else []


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
