"""Marks that stand, inside an ordinary string, for text that only running the command would give."""

# Anything at all: nothing, several words, `..` or an absolute path.
UNKNOWN = "\ufff9"
# A number, a date, a random name or a search result. It is never empty, and never leads out of its folder.
SOME = "\ufffa"


class Swept(str):
    """A path that a bare `*` produced, so its siblings are named too."""


def is_known(text: str) -> bool:
    return UNKNOWN not in text and SOME not in text


def readable(text: str) -> str:
    return text.replace(UNKNOWN, "<unknown>").replace(SOME, "<some>")


def quoted(text: str) -> str:
    """As one word of a shell script, with its marks kept."""
    return "'" + text.replace("'", "'\\''") + "'"
