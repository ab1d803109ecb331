"""SQL that destroys data, in the entry's `dialect`."""

from __future__ import annotations

import re

from unity_hooks.guard.packs import inputs, sql
from unity_hooks.guard.packs.use import Loss, Use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


MAX_FILES = 100
# How psql, mysql and sqlite3 each run a file.
_INCLUDE = re.compile(r"""(?im)^[ \t]*(?:\\ir?|\\include|\\\.|source|\.read)[ \t]+['"]?([^\s;'"]+)""")


def check(use: Use, entry: Entry) -> Loss | None:
    texts = list(inputs.texts(use, entry))
    included: set[str] = set()
    for text in texts:
        for name in _INCLUDE.findall(text):
            if name not in included and len(included) < MAX_FILES:
                included.add(name)
                texts.append(inputs.read(use.call, name))
    # One text, since a transaction may span them.
    return sql.first_loss("\n;\n".join(texts), entry.dialect)
