"""A comment or a public doc that cites a task's number, or says who asked."""

import re

from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_safety.laws.write import Write
from unity_workflow.laws import kinds

_COMMENT = r"""(?:^|\s)(?:#|//|/\*|<!--|--\s|"{3})(.*)|^\s*\*(.*)"""
# A bare "task 2" or "the user requested a reset" is as likely to be about the program itself.
_REFERENCE = (
    r"(?i)\b(?:task|todo)[ (:]{0,2}(?:#\d+|t-?\d[\d.]*\b|t[0-9a-f]{6}\b)"
    r"|\b(?:for|see|per|from|implements|closes) task \d+"
    r"|\b(?:per|at) (?:the )?user(?:'s)? (?:request|instruction)s?(?=[.:)]|$)"
    r"|\bas (?:requested|asked|instructed) by (?:the )?user\b|\bas the user (?:asked|requested)\b"
    r"""|\buser (?:said|asked|requested|wants):? ["\u201c]"""
)
_LABEL = r"^task \d[\d.]*(?=:| -|$)"  # In prose, this is a tutorial's heading.
# Compiling the patterns takes a millisecond, and few lines hold one of these.
HINTS = ("task", "todo", "user ", "user'", "the user")


def check(call: ToolCall, law: Ruling) -> None:
    for write in call.sampled_writes:
        if write.moved_from or kinds.is_workflow_doc(call, write.name):
            continue
        if reference := _reference(write):
            law.broken(
                f"{write.name} would say {reference!r}. "
                "Give the reason itself; the number and who asked belong in the ledger.",
                write.name,
                reference,
            )


def _reference(write: Write) -> str:
    prose = kinds.is_prose(write.name)
    if not (prose or kinds.is_code(write.name)) or not any(hint in write.difference.lowered for hint in HINTS):
        return ""
    for line in write.difference.added.split("\n"):
        if any(hint in line.lower() for hint in HINTS):
            words = line if prose else "".join(part for parts in re.findall(_COMMENT, line) for part in parts)
            if words and (found := re.search(_REFERENCE if prose else f"{_REFERENCE}|{_LABEL}", words.strip())):
                return found[0]
    return ""
