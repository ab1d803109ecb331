"""Trying a command or an edit on the LAWs, as the hooks would, for `unity law test`."""

from dataclasses import dataclass

from unity_core.errors import UnityError
from unity_safety import laws
from unity_safety.action import RUN, UNRELATED, Action, Verdict
from unity_safety.laws import edit, from_shell, own_yaml
from unity_safety.laws.call import ToolCall, name_in
from unity_safety.laws.judge import hold_to_laws
from unity_shell.limits import Budget


@dataclass(frozen=True)
class LawVerdict:
    verdict: str  # refuse, ask, remind or allow.
    messages: list[str]
    warnings: list[str]


def judge_by_laws(action: Action, draft: bytes | None) -> LawVerdict:
    """By the project's LAWs, or by one that is not saved yet."""
    call = _call_of(action)
    config, verdict = action.config, Verdict()
    warnings = list(config.problems)
    if draft is None:
        # There is no session here that could have read the file.
        tried = [law for law in config.law_book.laws if law.terms or law.name != "read-before-edit"]
    else:
        tried, warnings = _drafted(draft)
    hold_to_laws(call, verdict, laws.LawBook(tried))
    messages = [text for text in (*verdict.reason.split("\n\n"), *verdict.context) if text]
    return LawVerdict(_word_for(verdict), messages, warnings + verdict.notices)


def _call_of(action: Action) -> ToolCall:
    if action.kind == RUN:
        if action.trace.problem:
            raise UnityError(f"Cannot check this command: {action.trace.problem}.")
        return from_shell.call_of(action)
    if action.kind == UNRELATED:
        return ToolCall(action, Budget())
    if not name_in(action.project, action.real_path):
        raise UnityError(f"{action.real_path} is outside the project, where no LAW binds.")
    return edit.call_of(action)


def _word_for(verdict: Verdict) -> str:
    if verdict.decision:
        return "refuse" if verdict.decision == "deny" else "ask"
    return "remind" if verdict.context else "allow"


def _drafted(source: bytes) -> tuple[list[laws.Law], list[str]]:
    law = own_yaml.parse("draft.yml", source)
    if not law.checked:
        return [law], ["The draft has only a rule, so it is advisory: nothing checks it."]
    if not law.terms or not law.terms.check:
        return [law], []
    # The model may try a draft with no permission, so that must never start a program.
    law.terms.check = ""
    return [law], ["The draft's `check` was not run. Save the LAW to try it."]
