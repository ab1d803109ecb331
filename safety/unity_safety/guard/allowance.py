"""Matching a call against the commands that the user allows."""

import shlex
from fnmatch import fnmatchcase

from unity_shell.call import Call, program_name
from unity_shell.marks import UNKNOWN


def is_allowed(call: Call | None, patterns: list[str]) -> bool:
    """Whether the call, or a wrapper that starts it, matches. The rest of the command line is judged as usual."""
    while call and call.parent:
        if any(_fits(call, pattern) for pattern in patterns):
            return True
        call = call.parent
    return False


def _fits(call: Call, pattern: str) -> bool:
    """Word by word, so that `*` cannot take in another target. A last word with `*` may repeat."""
    lexer = shlex.shlex(pattern, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        program, *words = lexer
    except ValueError:
        return False
    if words and "*" in words[-1]:
        words += words[-1:] * (len(call.args) - len(words))
    return (
        program_name(program) == call.name
        and len(words) == len(call.args)
        and all(_word_fits(arg, word, call.machine.home) for arg, word in zip(call.args, words, strict=True))
    )


def _word_fits(arg: str, word: str, home: str) -> bool:
    spellings = [word] + [home + word[len(start) :] for start in ("~", "$HOME", "${HOME}") if word.startswith(start)]
    strays = word != "*" and (UNKNOWN in arg or arg.count("..") > word.count(".."))
    return not strays and any(arg == spelling or fnmatchcase(arg, spelling) for spelling in spellings)
