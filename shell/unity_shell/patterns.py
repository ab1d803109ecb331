"""Running a regular expression that a user or the model wrote, so that it cannot stall a hook on any system."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable
from functools import lru_cache
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from regex import Match

MAX_SECONDS = 1.0  # Of work, over all the uses of one pattern.
MAX_MATCHES = 10_000
MAX_LENGTH = 4_000
MAX_COPIES = 20_000  # Compiling writes `a{5}` out, and cannot be stopped.


class PatternError(Exception):
    """The pattern is malformed or too slow. The message completes "The pattern "."""


class Pattern:
    """Python's syntax, with POSIX classes. `^` and `$` match at each line. With `longest`, POSIX picks the match."""

    def __init__(self, expression: str, *, fold_case: bool = False, longest: bool = False) -> None:
        import regex  # Unlike `re`, it can stop in the middle of a match.

        copies = math.prod(int(count) or 1 for count in re.findall(r"\{\s*(\d+)", expression[:MAX_LENGTH]))
        nested = re.search(r"[)}]\s*\{", expression[:MAX_LENGTH])
        if len(expression) > MAX_LENGTH or (copies > MAX_COPIES and (nested or re.search(r"\{\s*\d{5}", expression))):
            raise PatternError("is too large")
        flags = regex.MULTILINE | (regex.IGNORECASE if fold_case else 0) | (regex.POSIX if longest else 0)
        try:
            self.compiled = regex.compile(expression, flags)
        except Exception as error:  # Its parser raises many kinds.
            raise PatternError(f"is not a regular expression ({error})") from None
        self.seconds_left = MAX_SECONDS

    def search(self, text: str) -> str | None:
        with self:
            found = self.compiled.search(text, timeout=self.seconds_left)
        return found[0] if found else None

    def spans(self, text: str) -> list[tuple[int, int]]:
        with self:
            matches = self.compiled.finditer(text, timeout=self.seconds_left)
            return [found.span() for found in islice(matches, MAX_MATCHES)]

    def substitute(self, replacement: Callable[[Match[str]], str], text: str) -> str:
        with self:
            return self.compiled.sub(replacement, text, timeout=self.seconds_left)

    def __enter__(self) -> None:
        self.started = time.process_time()
        if self.seconds_left <= 0:
            raise PatternError("takes too long")

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.seconds_left -= time.process_time() - self.started
        if isinstance(error, TimeoutError | MemoryError):
            self.seconds_left = 0
            raise PatternError("takes too long") from None


def search(pattern: str, text: str, *, fold_case: bool = False) -> str | None:
    """The first text that matches, which may be empty; None if none does. Raises PatternError."""
    if plain := _plain(pattern, fold_case):
        found = plain.search(text)
        return found[0] if found else None
    return _compiled(pattern, fold_case).search(text)


def spans(pattern: str, text: str) -> list[tuple[int, int]]:
    """Where each match starts and ends, up to MAX_MATCHES. Raises PatternError."""
    if plain := _plain(pattern, False):
        return [found.span() for found in islice(plain.finditer(text), MAX_MATCHES)]
    return _compiled(pattern, False).spans(text)


def _plain(pattern: str, fold_case: bool) -> re.Pattern[str] | None:
    """With nothing to repeat it cannot be slow, and `re` is loaded already."""
    if len(pattern) > 100 or not set(re.sub(r"\\.", "", pattern)).isdisjoint("*+?{(["):
        return None
    try:
        return re.compile(pattern, re.MULTILINE | (re.IGNORECASE if fold_case else 0))
    except re.error:
        return None


@lru_cache(maxsize=64)
def _compiled(pattern: str, fold_case: bool) -> Pattern:
    return Pattern(pattern, fold_case=fold_case)
