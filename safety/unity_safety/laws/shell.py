"""Before a shell command runs: put what it would do before the LAWs. An everyday command loads none of them."""

import os

from unity_core.project import OWN_LAWS
from unity_safety.action import Action, Verdict
from unity_shell import effects

CONCERNS = (
    effects.FileChange,
    effects.GitFileChange,
    effects.FolderCopy,
    effects.Creation,
    effects.Stage,
    effects.Commit,
    effects.Merge,
    effects.Tag,
    effects.Push,
    effects.PullRequest,
    effects.UnityCommand,
    effects.NewTask,
)


def judge(action: Action, verdict: Verdict) -> None:
    if verdict.decision == "deny" or action.trace.problem or not action.project.installed:
        return
    if not verdict.allowed_once and (action.trace.has(*CONCERNS) or _may_break_own_law(action)):
        from unity_safety.laws import from_shell

        from_shell.judge_command(action, verdict)


def _may_break_own_law(action: Action) -> bool:
    roots = {action.project.root, action.project.work_root}
    if not any(os.path.isdir(os.path.join(root, ".claude", OWN_LAWS)) for root in roots):
        return False
    from unity_safety.laws import own

    programs = " ".join(word for call in action.trace.calls for word in call.argv).lower()
    return any(law.terms and law.terms.may_run(programs) for law in own.load(action.project).laws)
