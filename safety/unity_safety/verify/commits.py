"""The check before a commit."""

from unity_core import git, worktree
from unity_core.paths import is_within_any
from unity_core.wording import listed
from unity_safety import stops
from unity_safety.action import Action, Verdict
from unity_safety.laws.boundary import is_checkout_of
from unity_safety.laws.call import name_in, seen_from
from unity_safety.verify.running import ProjectCheck
from unity_shell.call import OPAQUE, Call
from unity_shell.effects import Commit, FileChange, FolderCopy, GitFileChange, Stage, TreeUpdate
from unity_shell.marks import readable

RULE = "verify"


def judge(action: Action, verdict: Verdict) -> None:
    commits = [
        commit
        for commit in action.trace.of(Commit)
        if commit.action == "commit" and commit.folder and is_checkout_of(action.project, commit.checkout)
    ]
    if not commits:
        return
    if changer := _changes_files_first(action, commits[-1]):
        reason = (
            f"The project's check runs before a command that commits, so it would not see what "
            f"`{readable(changer.name)}` changes. Run that first, and commit in a command of its own."
        )
        return _refuse(action, verdict, reason)
    for folder in dict.fromkeys(commit.folder or "" for commit in commits):
        check = ProjectCheck(seen_from(action.project, folder), action.config)
        if obstacle := check.why_it_cannot_run() or _staged_otherwise(action, commits[-1], folder):
            return _refuse(action, verdict, f"Nothing was committed. {obstacle}")
        now = check.snapshot()
        changed = sorted(now.digests)
        if changed and not check.has_passed(now, changed):
            result = check.run(now, changed, in_hook=True)
            if not result.passed:
                advice = "Nothing was committed. Fix the cause, and commit again. Do not weaken the check."
                return _refuse(action, verdict, f"{check.failure(result)}\n{advice}")


def _changes_files_first(action: Action, commit: Commit) -> Call | None:
    """The first part of the command that may change the project before the commit."""
    trace = action.trace
    for effect in trace.effects[: trace.effects.index(commit)]:
        change = effect.change if isinstance(effect, GitFileChange) else effect
        if isinstance(change, FileChange) and _counts(action, change.path):
            return effect.call
        if isinstance(effect, TreeUpdate) or (isinstance(effect, FolderCopy) and _counts(action, effect.destination)):
            return effect.call
    earlier = [call for call in trace.calls[: trace.calls.index(commit.call)] if call not in _with_parents(commit.call)]
    check = action.config.get("verify.command").split()
    unseen = [call for call in earlier if call.footprint == OPAQUE and call.name != "git" and not call.remote]
    return next((call for call in unseen if not _is_part_of(call, check)), None)


def _is_part_of(call: Call, command: list[str]) -> bool:
    """Models run the tests and commit in one line."""
    return any([each.executable, *each.args] == command for each in _with_parents(call))


def _with_parents(call: Call | None) -> list[Call]:
    return [call, *_with_parents(call.parent)] if call else []


def _staged_otherwise(action: Action, commit: Commit, folder: str) -> str:
    """The check sees the files on the disk, so it says nothing of another version that is staged."""
    staged_again = [spec for stage in action.trace.of(Stage) for spec in stage.pathspecs or [commit.checkout or folder]]
    changes = [] if commit.only_named else worktree.status(commit.checkout or folder).changes
    paths = [
        change.path
        for change in changes
        if change.code[0] in "AMR" and change.code[1] in "MD" and not is_within_any(change.path, set(staged_again))
    ]
    names = [
        name for path in paths if (name := name_in(action.project, path)) and not action.config.is_bookkeeping(name)
    ]
    if not names:
        return ""
    return (
        f"What is staged of {listed(names, 5)} differs from the disk, so the project's check would not see it. "
        "Stage the present form, or first put the rest aside with `git stash --keep-index`."
    )


def _counts(action: Action, path: str) -> bool:
    name = name_in(action.project, path)
    if not name or name.startswith(".git/"):
        return False
    return git.run(action.project.work_root, "check-ignore", "--", path) is None


def _refuse(action: Action, verdict: Verdict, reason: str) -> None:
    verdict.deny(reason)
    stops.note(action, verdict, "deny", RULE, reason.partition("\n")[0])
