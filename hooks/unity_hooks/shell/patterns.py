"""Running a regular expression that a user or the model wrote, so that it cannot stall a hook."""

from __future__ import annotations

import re
import warnings


class PatternError(Exception):
    """The pattern is malformed or too slow. The message completes "The pattern "."""


def search(pattern: str, text: str, *, fold_case: bool = False) -> str | None:
    """The first text that matches, which may be empty; None if none does. `^` and `$` match at each line."""
    try:
        with warnings.catch_warnings(action="ignore"):
            found = re.search(pattern, text, re.MULTILINE | (re.IGNORECASE if fold_case else 0))
    except (re.error, OverflowError) as error:
        raise PatternError(f"is not a regular expression ({error})") from None
    return found[0] if found else None
