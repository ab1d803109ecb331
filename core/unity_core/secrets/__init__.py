"""Masking secrets in text that Unity stores, shows or sends."""

import re

from unity_core.project import Project
from unity_core.secrets import env_files
from unity_core.secrets.forms import CONTEXT_FORMS, MASK, QUERY_PASSWORD, TOKEN_FORMS, URL_PASSWORD

__all__ = ["MASK", "Masker", "mask", "url_passwords"]

# As in "add a --password option", "token=None" and "the token is base64".
_WORDS_ABOUT_SECRETS = {"option", "flag", "argument", "parameter", "and", "or", "is", "to", "none", "null", "base64"}
_STAND_IN = (
    r"(?i)[{}<>\[\]\"'`,()\\]|^%s$"
    r"|^(?:[*x.]+|pass|pwd?|passwd|token|changeme|(?:your|my|db)_?password|(?-i:[A-Z_]+))$"
)


def mask(text: str, project: Project | None = None) -> str:
    """The text with each secret replaced by `MASK`. Given a project, that includes the values in its `.env` files."""
    return Masker(project, only_for=text).mask(text)


def url_passwords(text: str) -> set[str]:
    """Without the variables and stand-ins that source code and docs have in that place."""
    found = (
        [word for form in (URL_PASSWORD, QUERY_PASSWORD) for word in re.findall(form, text)] if "://" in text else []
    )
    return {word for word in found if word.lower() not in env_files.PLACEHOLDERS and not re.search(_STAND_IN, word)}


class Masker:
    """For many texts: it reads the `.env` files once. `sure` is for where a false alarm costs the user something."""

    def __init__(self, project: Project | None = None, *, only_for: str | None = None, sure: bool = False) -> None:
        self._values = env_files.values(project, only_for, sure=sure) if project else []
        self._forms = TOKEN_FORMS if sure else TOKEN_FORMS + CONTEXT_FORMS

    def mask(self, text: str) -> str:
        for value in self._values:
            if value in text:
                # A short value may also be part of an ordinary word.
                edge = r"(?<![^\W_]){}(?![^\W_])" if len(value) < 8 else "{}"
                text = re.sub(edge.format(re.escape(value)), MASK, text)
        lowered = text.lower()
        for hints, pattern in self._forms:
            if any(hint in lowered for hint in hints):
                text = re.sub(pattern, _masked, text)
        return text


def _masked(match: re.Match[str]) -> str:
    start, end = match.span(match.lastgroup or 0)
    if match.string.startswith(MASK, start, end) and end - start <= len(MASK) + 1:
        return match[0]
    if match.string[start:end].isdecimal() and end - start < 6:  # As in max_token=4096.
        return match[0]
    if match.string[start:end].lower().rstrip(".,:") in _WORDS_ABOUT_SECRETS:
        return match[0]
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
