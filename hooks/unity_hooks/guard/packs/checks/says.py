"""Code or an answer that one of the regular expressions in the entry's `says` finds."""

from __future__ import annotations

import re

from unity_hooks.guard.packs import inputs
from unity_hooks.guard.packs.use import Loss, Use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


# In Ruby, Python, PHP and JavaScript alike. A short string may name a command, as in `runCommand({"drop": ...})`.
_PIECES = re.compile(r"""(?m)\\.|"(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+'|(?:^|(?<=\s))(?://|#) .*""")


def check(use: Use, entry: Entry) -> Loss | None:
    return Loss() if any(first_found(text, entry.says) for text in inputs.texts(use, entry)) else None


def first_found(text: str, patterns: list[str]) -> str | None:
    """Comments do not count, nor do strings with a space in them."""
    code = _PIECES.sub(_without_prose, text)
    return next((found[0] for pattern in patterns if (found := re.search(pattern, code, re.MULTILINE))), None)


def _without_prose(found: re.Match[str]) -> str:
    return '"text"' if " " in found[0][1:] else found[0]
