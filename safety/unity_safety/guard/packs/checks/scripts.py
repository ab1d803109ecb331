"""Checks of the script that a client or an interpreter is given."""

import os
import re

from unity_safety.guard.packs import inputs
from unity_safety.guard.packs.loading import PackEntry
from unity_safety.guard.packs.sql import first_loss
from unity_safety.guard.packs.use import Danger, Use
from unity_safety.guard.packs.words import Words
from unity_shell import paths
from unity_shell.effects import DatabaseWrite
from unity_shell.marks import is_known

MAX_FILES = 100
# How psql, mysql and sqlite3 each run a file.
_INCLUDE = re.compile(r"""(?im)^[ \t]*(?:\\ir?|\\include|\\\.|source|\.read)[ \t]+['"]?([^\s;'"]+)""")
# In Ruby, Python, PHP and JavaScript alike. A short string may name a command, as in `runCommand({"drop": ...})`.
_PIECES = re.compile(r"""(?m)\\.|"(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+'|(?:^|(?<=\s))(?://|#) .*""")


def sql(use: Use, entry: PackEntry) -> Danger | None:
    """SQL that destroys data, in the entry's `dialect`."""
    texts = list(inputs.texts(use, entry))
    included: set[str] = set()
    for text in texts:
        for name in _INCLUDE.findall(text):
            if name not in included and len(included) < MAX_FILES:
                included.add(name)
                texts.append(inputs.read(use.call, name))
    # One text, since a transaction may span them.
    return first_loss("\n;\n".join(texts), entry.dialect)


def sql_on_file(use: Use, entry: PackEntry) -> Danger | None:
    """SQL that destroys data in a database file which no checkpoint will save."""
    trace = use.scene.trace
    effects = trace.remote_effects if use.call.remote else trace.effects
    written = [effect.path for effect in effects if isinstance(effect, DatabaseWrite) and effect.call is use.call]
    return sql(use, entry) if any(_is_at_risk(use, path) for path in written) else None


def _is_at_risk(use: Use, path: str) -> bool:
    scene = use.scene
    is_hosted = paths.name_of(path).startswith(("md:", "motherduck:"))
    if use.call.remote or is_hosted or not is_known(path):
        return True
    if scene.places.is_disposable(path):
        return False
    return bool(scene.places.rule_for_deleting(path)) or (os.path.exists(path) and not scene.config.get("undo.enabled"))


def says(use: Use, entry: PackEntry) -> Danger | None:
    """Code or an answer that one of the regular expressions in the entry's `says` finds."""
    return Danger() if any(_first_found(text, entry.says) for text in inputs.texts(use, entry)) else None


def _first_found(text: str, patterns: list[str]) -> str | None:
    """Comments do not count, nor do strings with a space in them."""
    code = _PIECES.sub(_without_prose, text)
    return next((found[0] for pattern in patterns if (found := re.search(pattern, code, re.MULTILINE))), None)


def _without_prose(found: re.Match[str]) -> str:
    return '"text"' if " " in found[0][1:] else found[0]


def lines(use: Use, entry: PackEntry) -> Danger | None:
    """A client that takes the same commands as arguments and as lines of its input. The patterns are in `says`."""
    if use.words.fit_any(entry.says):
        return Danger()
    starts = {word for pattern in entry.says for word in pattern.split()[0].split("|")}
    for text in inputs.texts(use, entry):
        for line in text.replace(";", "\n").split("\n"):
            words = line.replace('"', " ").replace("'", " ").split()
            if words and words[0].lower() in starts and Words(words).fit_any(entry.says):
                return Danger(line.strip())
    return None
