"""What a shell command would leave of the ledger's files, as far as that can be known without running it."""

from __future__ import annotations

import os
import re

from unity_core.ledger import FINALIZED
from unity_hooks.guard.arguments import Arguments
from unity_hooks.guard.calls import Call, Change
from unity_hooks.guard.marks import is_known
from unity_hooks.laws.ledger import ARCHIVE, FINALIZE, KEEP, Books
from unity_hooks.laws.rulings import Rulings

_PATTERN = r"(?:[^/\\]|\\.)"
_SED = rf"(?:(\d+)(?:,(\d+))?|/({_PATTERN}+)/)?\s*(?:d|s/({_PATTERN}+)/([^/\\&]*)/(g?))"


def check(rulings: Rulings, changes: list[tuple[str, Change]]) -> None:
    books = Books(rulings, changes[0][0])
    judged = True
    for path, change in changes:
        if change.kind == "move" and os.path.isdir(path):
            continue  # The ledger stays whole.
        for kind in books.kinds_at(path) if change.kind in ("delete", "move") or not os.path.isdir(path) else ():
            text = _outcome(change, books.after[kind])
            if text is not None and is_known(text):
                books.write(kind, text)
            elif change.kind == "append":
                judged = judged and kind != FINALIZED  # It may be the very entry that a later removal needs.
            elif kind == FINALIZED:
                rulings.broken(KEEP, f"docs/FINALIZED.md only grows, and this would rewrite it. {ARCHIVE}")
            else:
                rulings.remind(FINALIZE, f"Check that this rewrite of {path} loses no task. {ARCHIVE}")
    if judged:
        books.judge()


def _outcome(change: Change, text: str) -> str | None:
    if change.kind == "edit":
        return _after_sed(change.call, text) if change.call.name in ("sed", "gsed") else None
    if change.kind in ("append", "overwrite"):
        return None if change.text is None else (text if change.kind == "append" else "") + change.text
    return ""


def _after_sed(call: Call, text: str) -> str | None:
    """Only the plainest scripts: delete the addressed lines, or put fixed text in place of a pattern."""
    arguments = Arguments(call.args, valued="-e --expression")
    scripts = arguments.values("-e", "--expression") or [script for script in arguments.operands if script][:1]
    if arguments.has("-n", "-z", "-f") or not (len(scripts) == 1 and (sed := re.fullmatch(_SED, scripts[0]))):
        return None
    first, last, address, pattern, replacement, every = sed.groups()
    if "[:" in scripts[0] or not is_known(scripts[0]):
        return None
    if not arguments.has("-E", "-r", "--regexp-extended"):
        address, pattern = _extended(address), _extended(pattern)
    kept = []
    try:
        for number, line in enumerate(text.split("\n"), 1):
            if (first and not int(first) <= number <= int(last or first)) or (address and not re.search(address, line)):
                kept.append(line)
            elif pattern:
                kept.append(re.sub(pattern, replacement, line, count=0 if every else 1))
    except re.error:
        return None
    return "\n".join(kept)


def _extended(basic: str | None) -> str:
    """In a basic expression, these characters are special only with a backslash."""
    swapped = {sign: f"\\{sign}" for sign in "(){}+?|"} | {f"\\{sign}": sign for sign in "(){}+?|"}
    return re.sub(r"\\.|.", lambda part: swapped.get(part[0], part[0]), basic or "")
