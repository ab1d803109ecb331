"""git-flow: no work on a protected branch of this project's repository."""

from __future__ import annotations

import os

from unity_core import git, laws
from unity_core.ledger import is_ledger_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.laws.git_steps import GitStep
    from unity_hooks.laws.rulings import Rulings
    from unity_hooks.shell.call import Call

LAW = "git-flow"
REVIEW = "Each merge into a protected branch needs a review. If this one has had none, run the reviewer agent on it."
COMMITTING = ("commit", "cherry-pick", "revert", "am")


def check_write(rulings: Rulings, path: str, only_if_tracked: bool = False) -> None:
    name = rulings.inside(path) or ""
    checkout = git.checkout_root(os.path.dirname(path))
    if not checkout or is_ledger_name(name) or name.startswith((".claude/", ".git/")):
        return
    branch = git.branch(checkout)
    if not _protected(rulings, checkout, branch) or git.run(checkout, "check-ignore", path):
        return
    if (not only_if_tracked or git.run(checkout, "ls-files", "--", f":(literal){path}")) and not _exempt(checkout):
        _refuse(rulings, branch)


def may_switch(call: Call) -> bool:
    if call.name in ("gh", "glab"):
        return not {"checkout", "co", "develop"}.isdisjoint(call.args[:2])
    words = set(call.args)
    return call.name == "git" and (not words.isdisjoint(("switch", "checkout", "flow")) or words >= {"stash", "branch"})


def check_steps(rulings: Rulings, steps: list[GitStep]) -> None:
    branches: dict[str, str | None] = {}  # As the command goes along.
    merging = set()
    for step in steps:
        if not (checkout := step.checkout) or step.rehearsal or step.arguments.has("--abort", "--quit"):
            continue
        branch = branches[checkout] = _branch_after(step, branches.get(checkout, git.branch(checkout)))
        if not _protected(rulings, checkout, branch):
            continue
        if step.name == "merge":
            merging.add(checkout)
            rulings.remind(LAW, REVIEW)
        elif step.name in COMMITTING and checkout not in merging and not _exempt(checkout):
            _refuse(rulings, branch)


def _branch_after(step: GitStep, branch: str | None) -> str | None:
    """None if it cannot be known."""
    arguments = step.arguments
    renames = step.name == "branch" and arguments.has("-m", "-M", "--move")
    if renames or step.name == "flow" or (step.name == "stash" and arguments.operands[:1] == ["branch"]):
        return None
    if step.name not in ("switch", "checkout"):
        return branch
    if created := arguments.value("-c", "-C", "-b", "-B", "--create", "--force-create", "--orphan"):
        return created
    if arguments.has("-d", "--detach"):
        return None
    operands = arguments.operands
    restores = len(operands) != 1 or arguments.before_dashes == 0 or os.path.isfile(f"{step.folder}/{operands[0]}")
    return branch if step.name == "checkout" and restores else next(iter(operands), None)


def _protected(rulings: Rulings, checkout: str, branch: str | None) -> bool:
    roots = (rulings.project.root, rulings.project.work_root)
    return laws.is_protected(branch, rulings.event.config) and checkout in map(git.checkout_root, roots)


def _exempt(checkout: str) -> bool:
    """A merge is being resolved, or there is no commit yet to branch from."""
    merging = any(os.path.exists(os.path.join(git.git_dir(checkout), name)) for name in ("MERGE_HEAD", "SQUASH_MSG"))
    return merging or git.run(checkout, "rev-parse", "--verify", "--quiet", "HEAD") is None


def _refuse(rulings: Rulings, branch: str | None) -> None:
    rulings.broken(
        LAW,
        f"{branch} is a protected branch. Run `git switch -c feature/NAME`, which takes uncommitted work along, "
        "then repeat this there.",
    )
