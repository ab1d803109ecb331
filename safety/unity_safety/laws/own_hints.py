"""Plain texts that any match of a regular expression must hold. A hook looks for them before it compiles anything."""

import re
from collections import deque

_ESCAPE = r"\\(?:x..|u.{4}|U.{8}|N\{[^}]*\}|\d{1,3}|.)"
_SET = r"\[\^?\]?(?:\\.|[^\]\\])*\]"
_MATCHING_GROUP = r"\((?:\?:|\?P<\w+>|(?!\?))"
_REPEAT = r"[*?+]|\{\d*,?\d*\}"
_TOKEN = rf"(?s){_ESCAPE}|{_SET}|{_MATCHING_GROUP}|\(\?|{_REPEAT}|."
_PLAIN_CHARACTER = r"(?a)[^\\.^$*+?{}\[\]|()\x80-\U0010ffff]|\\[^\w\x80-\U0010ffff]"
_HAS_COMMENTS = r"\(\?(#|[a-z]*x)"


def hints_of(regex: str) -> list[str]:
    """Every match holds at least one of these, in lower case. An empty one rules nothing out."""
    if re.search(_HAS_COMMENTS, regex):
        return [""]
    return _hints_of_group(deque(re.findall(_TOKEN, regex)))


def _hints_of_group(tokens: deque[str]) -> list[str]:
    """Takes the tokens up to the group's end. Each alternative gives its longest hints."""
    hints: list[str] = []
    candidates: list[list[str]] = []
    text = ""
    while True:
        token = tokens.popleft() if tokens else ")"
        inner = _hints_of_group(tokens) if token.startswith("(") else []
        is_repeated = bool(tokens and re.fullmatch(_REPEAT, tokens[0]))
        if re.fullmatch(_PLAIN_CHARACTER, token) and not is_repeated:
            text += token[-1].lower()
            continue
        candidates.append([text])
        text = ""
        if re.fullmatch(_MATCHING_GROUP, token) and not is_repeated:
            candidates.append(inner)
        if token in ("|", ")"):
            hints += max(candidates, key=lambda texts: min(map(len, texts)))
            candidates = []
        if token == ")":
            return hints
