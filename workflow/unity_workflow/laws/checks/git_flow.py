"""Work on a protected branch of this project's repository."""

import os

from unity_core import git
from unity_safety.branches import is_protected
from unity_safety.laws.boundary import is_checkout_of
from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_safety.laws.write import EMPTY_NEW, LEAVING, Write
from unity_shell.effects import Commit, Merge, PullRequest, Push
from unity_shell.marks import is_known
from unity_workflow.laws import REVIEW, kinds

MAX_FILES = 10  # Each may start git.


def check(call: ToolCall, law: Ruling) -> None:
    for write in [write for write in call.writes if write.kind not in EMPTY_NEW][:MAX_FILES]:
        _check_write(call, law, write)
    merging = set()
    for effect in call.effects:
        if isinstance(effect, PullRequest) and effect.action == "merge":
            law.remind(REVIEW)
        elif isinstance(effect, Push):
            _check_push(call, law, effect)
        elif isinstance(effect, (Merge, Commit)) and _protected(call, effect.checkout, effect.on_branch):
            if isinstance(effect, Merge):
                merging.add(effect.checkout)
                law.remind(REVIEW)
            elif effect.checkout not in merging and not _exempt(effect.checkout or ""):
                _refuse(law, effect.on_branch)


def _check_write(call: ToolCall, law: Ruling, write: Write) -> None:
    checkout = git.checkout_root(os.path.dirname(write.path))
    if not checkout or write.name.startswith((".claude/", ".git/")) or kinds.is_ledger(call, write.name):
        return
    switches = [switch for switch in write.switches if switch.checkout == checkout]
    branch = switches[-1].branch if switches else git.branch(checkout)
    if not _protected(call, checkout, branch) or git.run(checkout, "check-ignore", write.path):
        return
    # In the shell, tidying up and saving a program's output are not work on the branch.
    is_work = not write.call or (
        write.kind not in LEAVING and (kinds.is_code(write.name) or kinds.is_prose(write.name))
    )
    if (is_work or git.run(checkout, "ls-files", "--", f":(literal){write.path}")) and not _exempt(checkout):
        _refuse(law, branch)


def _check_push(call: ToolCall, law: Ruling, push: Push) -> None:
    """Pushing a protected branch is how a reviewed merge goes out. Pushing other work onto it skips the merge."""
    for ref in push.targets:
        source = push.on_branch if ref.source in ("HEAD", "@") else ref.source.removeprefix("refs/heads/")
        is_other_work = ref.source and is_known(ref.source) and not _protected(call, push.checkout, source)
        if is_other_work and _protected(call, push.checkout, ref.branch):
            law.broken(
                f"{ref.branch} is a protected branch, and this would put work on it with no merge and no review. "
                f"Push the feature branch under its own name, or have it reviewed and merge it into {ref.branch}."
            )


def _protected(call: ToolCall, checkout: str | None, branch: str | None) -> bool:
    return is_protected(branch, call.action.config) and is_checkout_of(call.project, checkout)


def _exempt(checkout: str) -> bool:
    """A merge is being resolved, or there is no commit yet to branch from."""
    merging = any(os.path.exists(os.path.join(git.git_dir(checkout), name)) for name in ("MERGE_HEAD", "SQUASH_MSG"))
    return merging or git.run(checkout, "rev-parse", "--verify", "--quiet", "HEAD") is None


def _refuse(law: Ruling, branch: str | None) -> None:
    law.broken(
        f"{branch} is a protected branch. Run `git switch -c feature/NAME`, which takes uncommitted work along, "
        "then repeat this there."
    )
