"""What a shell command would leave of the ledger's files, as far as that can be known without running it."""

from __future__ import annotations

import os
import re

from unity_core.ledger import FINALIZED
from unity_hooks.laws.ledger import ARCHIVE, FINALIZE, KEEP, Books
from unity_hooks.laws.rulings import Rulings
from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.call import Call
from unity_hooks.shell.effects import FileChange
from unity_hooks.shell.marks import is_known

MAX_SCRIPT = 2000
_SED = r"""(?x)
    (?: (\d+) (?:,(\d+))? | / ((?:[^/\\]|\\.)+) / )? \s*
    (?: d | s ([/|\#@,]) ((?:(?!\4)[^\\] | \\/ | \\(?!\4)[^/])+) \4 ((?:(?!\4)[^\\&])*) \4 (g?) )
    \s* (?: ;\s* | \Z )
"""


def check(rulings: Rulings, changes: list[tuple[str, FileChange]]) -> None:
    books = Books(rulings, changes[0][0])
    judged = True
    # An edit of docs/*.md is not aimed at the ledger, and will most likely leave it as it is.
    sweeping = len({path for path, change in changes if change.kind == "edit"}) > 1
    for path, change in changes:
        if change.kind == "move" and os.path.isdir(path):
            continue  # The ledger stays whole.
        for kind in books.kinds_at(path) if change.kind in ("delete", "move") or not os.path.isdir(path) else ():
            text = _outcome(change, books.after[kind])
            if text is not None and is_known(text):
                books.write(kind, text)
            elif change.kind == "append":
                judged = judged and kind != FINALIZED  # It may be the very entry that a later removal needs.
            elif kind != FINALIZED:
                rulings.remind(FINALIZE, f"Check that this rewrite of the ledger loses no task. {ARCHIVE}")
            elif sweeping or books.in_conflict(kind):
                rulings.remind(KEEP, "docs/FINALIZED.md only grows. Check that this leaves each entry as it was.")
            else:
                rulings.broken(
                    KEEP,
                    "docs/FINALIZED.md only grows, and this would rewrite it. "
                    f"Append with `>>` or the Edit tool. {ARCHIVE}",
                )
    if judged:
        books.judge()


def _outcome(change: FileChange, text: str) -> str | None:
    if change.kind == "edit":
        return _after_sed(change.call, text) if change.call.name in ("sed", "gsed") else None
    if change.kind in ("append", "overwrite"):
        return None if change.text is None else (text if change.kind == "append" else "") + change.text
    return ""


def _after_sed(call: Call, text: str) -> str | None:
    """Only the plainest commands: delete the addressed lines, or put fixed text in place of a pattern."""
    arguments = Arguments(call.args, valued="-e --expression")
    script = ";".join(arguments.values("-e", "--expression") or [word for word in arguments.operands if word][:1])
    if len(script) > MAX_SCRIPT or "[:" in script or not is_known(script) or arguments.has("-n", "-z", "-f"):
        return None
    commands = list(re.finditer(_SED, script))
    if "".join(command[0] for command in commands) != script:
        return None
    lines = dict(enumerate(text.split("\n"), 1))
    for first, last, address, _, pattern, replacement, every in (command.groups() for command in commands):
        if not arguments.has("-E", "-r", "--regexp-extended"):
            address, pattern = _extended(address), _extended(pattern)
        try:
            for number, line in list(lines.items()):
                if (first and not int(first) <= number <= int(last or first)) or not re.search(address or "", line):
                    continue
                if pattern:
                    lines[number] = re.sub(pattern, replacement, line, count=0 if every else 1)
                else:
                    del lines[number]
        except re.error:
            return None
    return "\n".join(lines.values())


def _extended(basic: str | None) -> str:
    """In a basic expression, these characters are special only with a backslash."""
    swapped = {sign: f"\\{sign}" for sign in "(){}+?|"} | {f"\\{sign}": sign for sign in "(){}+?|"}
    return re.sub(r"\\.|.", lambda part: swapped.get(part[0], part[0]), basic or "")
