"""The regular expressions of grep, sed and find."""

import re

from unity_shell.marks import is_known
from unity_shell.patterns import MAX_LENGTH, PatternError, search

_PIECE = r"\[\^?\]?(?>(?:\[:\w+:\]|[^\]])*)\]|\\.|."
_WORD_EDGES = {"\\<": r"\m", "\\>": r"\M"}
_OPERATORS = "(){}|+?"


def translated(expression: str, *, extended: bool) -> str:
    """In Python's syntax. In a basic expression, some operators need a backslash, and others a fitting place."""
    if len(expression) > MAX_LENGTH:
        return expression  # It will not be run.
    pieces = re.findall(_PIECE, expression, re.DOTALL)
    written = []
    for at, piece in enumerate(pieces):
        starts = at == 0 or pieces[at - 1] in ("\\(", "\\|")
        ends = at == len(pieces) - 1 or pieces[at + 1] in ("\\)", "\\|")
        if piece.startswith("[") and len(piece) > 1:
            written.append(re.sub(r"\\(?![nt])", r"\\\\", piece))
        elif piece in _WORD_EDGES:
            written.append(_WORD_EDGES[piece])
        elif extended:
            written.append(piece)
        elif piece[-1] in _OPERATORS:
            written.append(piece[1:] or f"\\{piece}")
        elif (piece == "^" and not starts) or (piece == "$" and not ends):
            written.append(f"\\{piece}")
        else:
            written.append("\\*" if piece == "*" and (starts or written == ["^"]) else piece)
    return "".join(written)


def finds(expression: str, text: str, *, fold_case: bool = False) -> bool | None:
    """None if it cannot be told."""
    try:
        return search(expression, text, fold_case=fold_case) is not None if is_known(expression + text) else None
    except PatternError:
        return None
