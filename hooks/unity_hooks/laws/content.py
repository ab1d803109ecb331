"""The LAWs about the words added to a file: task-numbers and no-attribution."""

from __future__ import annotations

import re

from unity_core import files
from unity_hooks.laws import kinds
from unity_hooks.laws.rulings import Rulings

MAX_CHARACTERS = 2_000_000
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


def check(rulings: Rulings, path: str, edits: list[tuple[str | None, str, bool]]) -> None:
    name = rulings.inside(path) or ""
    if kinds.is_workflow_doc(name):
        return
    added = []
    for old, new, _ in edits:
        present = set((files.read_text(path, MAX_CHARACTERS) if old is None else old).splitlines())
        added += [line for line in new[:MAX_CHARACTERS].splitlines() if line not in present]

    if rulings.in_force("task-numbers") and (reference := _reference(name, added)):
        rulings.broken(
            "task-numbers",
            f"{name} would say {reference!r}. Give the reason itself; the number and who asked belong in the ledger.",
        )
    if any("claude" in line.lower() for line in added):
        from unity_hooks.laws import attribution

        if credit := attribution.credit_in("\n".join(added)):
            rulings.remind(attribution.LAW, f"Take the line {credit!r} out of {name}, unless it is an example.")


def _reference(name: str, lines: list[str]) -> str:
    prose = kinds.is_prose(name)
    for line in lines if prose or kinds.is_code(name) else ():
        if any(hint in line.lower() for hint in ("task", "todo", "user")):
            words = line if prose else "".join(part for parts in re.findall(_COMMENT, line) for part in parts)
            if found := re.search(_REFERENCE if prose else f"{_REFERENCE}|{_LABEL}", words.strip()):
                return found[0]
    return ""
