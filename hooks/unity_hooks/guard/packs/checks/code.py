"""A script given on the command line or the input, which has a database's or a cloud's library destroy something."""

from __future__ import annotations

import re

from unity_hooks.guard.packs import inputs
from unity_hooks.guard.packs.use import Loss, Use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry

_HINTS = ("drop", "truncate", "delete", "update", "flush", "terminate", "destroy", "purge", "force")
_RUNS_SQL = (
    r"(?:execute(?:script|_?sql|Raw(?:Unsafe)?)?|exec|query|raw|sql|->do)\s*+(?:\(\s*+(?:\w{0,12}\.?text\(\s*+)?)?[fr]?"
    r"""(\"\"\"|'''|["'`])((?:(?!\1)[\s\S]){1,4000})\1(\s*+\+)?"""
)
# A checkpoint saves a database that is a file.
_LOCAL_DATABASES = ("sqlite", "duckdb", ":memory:")
# A script that rewrites source code holds such calls as text.
_WRITES_CODE = (".replace(", "write_text(", "writefile", "re.sub(", ".write(")


def check(use: Use, entry: Entry) -> Loss | None:
    for text in inputs.texts(use, entry):
        lowered = text.lower()
        if not any(hint in lowered for hint in _HINTS) or any(word in lowered for word in _WRITES_CODE):
            continue
        from unity_hooks.guard.packs import sql
        from unity_hooks.guard.packs.checks import says

        if not any(name in lowered for name in _LOCAL_DATABASES):
            whole = [statement for _, statement, goes_on in re.findall(_RUNS_SQL, text) if not goes_on]
            if loss := sql.first_loss(";\n".join(whole), "postgres"):
                return loss
        if found := says.first_found(text, entry.says):
            return Loss(found)
    return None
