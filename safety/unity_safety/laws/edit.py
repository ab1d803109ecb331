"""Before a file tool runs: put the change before the LAWs."""

from functools import partial

from unity_safety.action import Action, Verdict
from unity_safety.laws import Occasion, consent
from unity_safety.laws.call import ToolCall, name_in
from unity_safety.laws.judge import hold_to_laws
from unity_safety.laws.write import Write, plain
from unity_shell.limits import Budget

STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def judge(action: Action, verdict: Verdict) -> None:
    if action.path and action.project.installed and verdict.decision != "deny" and not verdict.allowed_once:
        write = _write_of(action)
        consent.check(action, verdict, write)
        hold_to_laws(_call_with(action, write), verdict)


def after(action: Action, verdict: Verdict) -> None:
    """The file tool has run."""
    if (write := _write_of(action)).name:
        call = _call_with(action, write)
        call.occasions.add(Occasion.EDITED)
        hold_to_laws(call, verdict)


def call_of(action: Action) -> ToolCall:
    return _call_with(action, _write_of(action))


def _call_with(action: Action, write: Write) -> ToolCall:
    call = ToolCall(action, Budget())
    if write.name:
        call.add(write)
    return call


def _write_of(action: Action) -> Write:
    kind = "edit" if action.content is None else "overwrite"
    write = Write(kind, action.real_path, name_in(action.project, action.real_path), partial(_text_after, action))
    write.fragments = lambda: [
        "\n".join(each.old or "" for each in action.replacements),
        action.content or action.addition or "\n".join(each.new for each in action.replacements),
    ]
    return write


def _text_after(action: Action, text: str) -> str | None:
    if action.content is not None:
        return action.content
    if action.addition is not None:
        return f"{text}\n{action.addition}" if text else action.addition
    for replacement in action.replacements:
        if replacement.old is None:
            return None
        old = _as_in(text, plain(replacement.old))
        if old not in text or (text and not old):
            return None
        text = text.replace(old, plain(replacement.new), -1 if replacement.everywhere else 1)
    return text


def _as_in(text: str, old: str) -> str:
    """The client finds the old text even where the file has curly quotes for its straight ones."""
    if old in text:
        return old
    start = text.translate(STRAIGHT_QUOTES).find(old.translate(STRAIGHT_QUOTES))
    return text[start : start + len(old)] if start >= 0 else old
