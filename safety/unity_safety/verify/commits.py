"""The check before a commit."""

from unity_core import git
from unity_safety import stops
from unity_safety.action import Action, Verdict
from unity_safety.laws.boundary import is_checkout_of
from unity_safety.laws.call import name_in, seen_from
from unity_safety.verify.running import ProjectCheck
from unity_shell.call import OPAQUE, Call
from unity_shell.effects import Commit, FileChange, FolderCopy, GitFileChange, TreeUpdate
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
        now = check.snapshot()
        changed = sorted(now.digests)
        if changed and not check.has_passed(now, changed):
            result = check.run(now, changed, in_hook=True)
            if not result.passed:
                advice = "Nothing was committed. Mend the cause, and commit again. Do not weaken the check."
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
    earlier = trace.calls[: trace.calls.index(commit.call)]
    check = action.config.get("verify.command").split()
    unseen = [call for call in earlier if call.footprint == OPAQUE and call.name != "git" and not call.remote]
    return next((call for call in unseen if not _is_part_of(call, check)), None)


def _is_part_of(call: Call | None, command: list[str]) -> bool:
    """Models run the tests and commit in one line."""
    while call and [call.executable, *call.args] != command:
        call = call.parent
    return call is not None


def _counts(action: Action, path: str) -> bool:
    name = name_in(action.project, path)
    if not name or name.startswith(".git/"):
        return False
    return git.run(action.project.work_root, "check-ignore", "--", path) is None


def _refuse(action: Action, verdict: Verdict, reason: str) -> None:
    verdict.deny(reason)
    stops.note(action, verdict, "deny", RULE, reason.partition("\n")[0])
