"""A client that takes the same commands as arguments and as lines of its input. The patterns are in `says`."""

from __future__ import annotations

from unity_hooks.guard.packs import inputs
from unity_hooks.guard.packs.use import Loss, Use
from unity_hooks.guard.packs.words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


def check(use: Use, entry: Entry) -> Loss | None:
    if use.words.fit_any(entry.says):
        return Loss()
    starts = {word for pattern in entry.says for word in pattern.split()[0].split("|")}
    for text in inputs.texts(use, entry):
        for line in text.replace(";", "\n").split("\n"):
            words = line.replace('"', " ").replace("'", " ").split()
            if words and words[0].lower() in starts and Words(words).fit_any(entry.says):
                return Loss(line.strip())
    return None
