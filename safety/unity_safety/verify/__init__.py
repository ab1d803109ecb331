"""The project's check, `verify.command`, in an ordinary session: before a commit, and before a turn ends."""

from unity_safety.action import Action, Verdict
from unity_shell.effects import Commit


def judge(action: Action, verdict: Verdict) -> None:
    if verdict.decision == "deny" or verdict.allowed_once or action.rehearsal or not action.trace.has(Commit):
        return
    if action.project.installed and action.config.checks_at("commit"):
        from unity_safety.verify import commits

        commits.judge(action, verdict)
