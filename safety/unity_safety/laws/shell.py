"""Before a command or another tool runs: put what it would do before the LAWs. An everyday call loads none."""

from unity_safety.action import UNRELATED, Action, Verdict
from unity_safety.laws import LawBook
from unity_shell import effects
from unity_shell.limits import Budget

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
    if verdict.decision == "deny" or verdict.allowed_once or not action.project.installed:
        return
    is_readable = action.kind != UNRELATED and not action.trace.problem
    if is_readable and action.trace.has(*CONCERNS):
        return _judge_command(action, verdict)
    if not action.project.own_law_folders():
        return
    from unity_safety.laws import own

    every_terms = [law.terms for law in own.load(action.project).laws if law.terms]
    programs = " ".join(word for call in action.trace.calls for word in call.argv).lower() if is_readable else ""
    if is_readable and any(terms.may_run(programs) for terms in every_terms):
        _judge_command(action, verdict)
    elif any(terms.forbids_tool(action.tool) for terms in every_terms):
        _judge_tool_alone(action, verdict)


def _judge_command(action: Action, verdict: Verdict) -> None:
    from unity_safety.laws import from_shell

    from_shell.judge_command(action, verdict)


def _judge_tool_alone(action: Action, verdict: Verdict) -> None:
    from unity_safety.laws.call import ToolCall
    from unity_safety.laws.judge import hold_to_laws

    book = action.config.law_book
    forbidding = [law for law in book.own if law.terms and law.terms.forbids_tool(action.tool)]
    hold_to_laws(ToolCall(action, Budget()), verdict, LawBook(forbidding))
