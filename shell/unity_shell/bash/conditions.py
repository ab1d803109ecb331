"""How a `test`, `[` or `[[` would come out."""

import operator

from unity_shell.bash.state import EITHER, FAILED, LIKELY, SUCCEEDED, UNLIKELY
from unity_shell.call import Call
from unity_shell.disk import Disk
from unity_shell.marks import UNKNOWN, is_known

MAX_WORDS = 64
_ORDERS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")


def is_sure(unset: list[str], call: Call) -> bool:
    """A variable that looks unset may have a value in the user's shell. A script's arguments are known."""
    return all(call.script and name.isdecimal() for name in unset)


def decide(words: list[str], disk: Disk, cwd: str | None, *, sure: bool, patterns: bool = False) -> int:
    def outcome(words: list[str]) -> int:
        for operators, combine in ((("||", "-o"), max), (("&&", "-a"), min)):
            for at, word in enumerate(words):
                if at and word in operators:
                    return combine(outcome(words[:at]), outcome(words[at + 1 :]))
        if words[:1] == ["!"]:
            return -outcome(words[1:])
        if len(words) == 2 and words[0] in ("-d", "-e", "-f") and UNKNOWN not in words[1] and disk.visible:
            path = disk.resolve(words[1], cwd)
            is_there = {"-d": disk.is_folder, "-f": disk.is_file, "-e": disk.exists}[words[0]]
            # An earlier program may have made or removed it, so neither outcome is certain.
            unlikely = not words[1] or words[0] == "-d" or disk.exists(path)
            if words[1] and is_there(path):
                return LIKELY
            return UNLIKELY if unlikely and is_known(path) else EITHER
        holds = _compared(words, patterns)
        if holds is None:
            return EITHER
        if sure:
            return SUCCEEDED if holds else FAILED
        return LIKELY if holds else UNLIKELY

    return EITHER if "(" in words or len(words) > MAX_WORDS else outcome(words)


def _compared(words: list[str], patterns: bool) -> bool | None:
    if len(words) == 2 and words[0] in ("-n", "-z") and UNKNOWN not in words[1]:
        return bool(words[1]) == (words[0] == "-n")
    if not all(map(is_known, words)):
        return None
    if len(words) == 3 and words[1] in _ORDERS and all(word.isdecimal() and len(word) < 10 for word in words[::2]):
        return bool(getattr(operator, words[1][1:])(int(words[0]), int(words[2])))
    if len(words) == 1:
        return bool(words[0])
    if len(words) == 3 and words[1] in ("=", "==", "!="):
        from unity_shell.globbing import matches

        return (matches(words[0], words[2]) if patterns else words[0] == words[2]) == (words[1] != "!=")
    return None
