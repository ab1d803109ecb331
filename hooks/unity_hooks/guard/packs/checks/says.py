"""Code or an answer that one of the regular expressions in the entry's `says` finds."""

from __future__ import annotations

import re

from unity_hooks.guard.packs import inputs
from unity_hooks.guard.packs.use import Loss, Use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


# In Ruby, Python, PHP and JavaScript alike. A short string may name a command, as in `runCommand({"drop": ...})`.
_PROSE = re.compile(r"""(?m)"[^"\n ]{0,200} [^"\n]{0,2000}"|'[^'\n ]{0,200} [^'\n]{0,2000}'|^[ \t]*(?://|#).*""")


def check(use: Use, entry: Entry) -> Loss | None:
    for text in filter(None, inputs.texts(use, entry)):
        code = _PROSE.sub(_without_prose, text)
        if any(re.search(pattern, code, re.MULTILINE) for pattern in entry.says):
            return Loss()
    return None


def _without_prose(found: re.Match[str]) -> str:
    """What looks like a string may be the code between two strings, which has brackets or a dot at its start."""
    text = found[0]
    return text if text[1:2] in ")],.:" and text[0] in "'\"" else '"text"'
