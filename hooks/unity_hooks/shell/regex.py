"""A command's own regular expressions, tried only where they cannot take long."""

from __future__ import annotations

import re
import warnings

from unity_hooks.shell.marks import is_known

MAX_LENGTH = 256
MAX_REPEATS = 3
_CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z", "space": r"\s"}


def from_basic(expression: str) -> str:
    """In grep's default syntax these are operators with a backslash, and plain without."""
    return re.sub(r"(\\?)([(){}|+?])", lambda found: found[2] if found[1] else f"\\{found[2]}", expression)


def finds(expression: str, text: str, *, fold_case: bool = False) -> bool | None:
    """None if it cannot be told."""
    repeats = re.findall(r"(?<!\\)[*+{?]", expression)
    may_explode = len(repeats) > MAX_REPEATS or re.search(r"\)[*+{]", expression)
    if may_explode or max(len(expression), len(text)) > MAX_LENGTH or not is_known(expression + text):
        return None
    expression = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], r"\S"), expression)
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.search(expression, text, re.IGNORECASE * fold_case) is not None
    except (re.error, OverflowError):
        return None
