"""`adds` and `removes` of an own LAW: the matches that a change brings into a file, or takes out of it."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from unity_core.system.platforms import WINDOWS
from unity_safety.laws.terms import Pattern
from unity_safety.laws.write import Difference
from unity_shell import patterns
from unity_shell.limits import Alarm, OutOfTime

# From this likeness on, a new line is an old one that was touched up.
SAME_LINE = 0.7
MAX_COMPARED = 50
CONTEXT = 200
QUICK_SECONDS = 0.05


def added_matches(adds: list[Pattern], difference: Difference) -> Iterator[str]:
    """The line of each match that comes in. Moving, indenting or touching up a line that matched already adds none."""
    for pattern in adds:
        if not difference.new or not pattern.may_match(difference.lowered):
            continue
        if _surely_absent(pattern, difference.new):
            continue
        new, old = _matches(pattern, difference.new), _matches(pattern, difference.old)
        if new.total() >= patterns.MAX_MATCHES:  # Not all were found, so look only at the lines that differ.
            come, go = Counter(difference.new), Counter(difference.old)
            new, old = _matches(pattern, list((come - go).elements())), _matches(pattern, list((go - come).elements()))
        gone = list((old - new).elements())
        for text, line in (new - old).elements():
            alike = (other for other in gone[:MAX_COMPARED] if other[0] == text and _alike(other[1], line))
            if (earlier := next(alike, None)) is None:
                yield line
            else:
                gone.remove(earlier)


def _surely_absent(pattern: Pattern, lines: list[str]) -> bool:
    """The engine that can stop itself takes half a hook's time to load, so `re` has a moment first, under an alarm."""
    if WINDOWS:
        return False
    try:
        with Alarm(QUICK_SECONDS), warnings.catch_warnings(action="ignore"):
            return re.search(pattern.regex, "\n".join(lines), re.MULTILINE) is None
    except OutOfTime:
        return False


def _matches(pattern: Pattern, lines: list[str]) -> Counter[tuple[str, str]]:
    """Each matching text, with the line around it."""
    text = "\n".join(lines)
    found: Counter[tuple[str, str]] = Counter()
    for start, end in patterns.spans(pattern.regex, text) if lines else ():
        left = text[max(0, start - CONTEXT) : start].rpartition("\n")[2]
        right = text[end : end + CONTEXT].partition("\n")[0]
        found[text[start:end].strip(), (left + text[start:end] + right).strip()] += 1
    return found


def _alike(one: str, other: str) -> bool:
    return one in other or SequenceMatcher(None, one[:500], other[:500]).ratio() >= SAME_LINE
