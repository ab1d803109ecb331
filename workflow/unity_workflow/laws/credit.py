"""Finding Claude's co-author trailer or footer in a text."""

import re

# Whole lines, or the client's own footer at a line's end: a message may talk about them. People are called Claude too.
_CLAUDE = r"claude(?:[ -](?:code|ai|(?:[\d.]+ )?(?:opus|sonnet|haiku))\b[^<\n]{0,40})?"
_TRAILER = rf"co-authored-by ?[:=] *(?:[^\n]{{0,80}}noreply@anthropic\.com|{_CLAUDE} *(?:<|\r?$))"
_DRESSING = r"(?:</?\w{1,6}>|[^\w\n]|_){0,12}"  # Emoji, Markdown and HTML around the words.
_FOOTER = r"(?:generated|created|written|made) (?:with|by|using) \[?claude(?: code| (?:opus|sonnet|haiku)[ \d.]{0,6})?"
_CREDIT = (
    rf"(?im)^{_DRESSING}(?:{_TRAILER}|{_FOOTER}(?:\]|{_DRESSING}$| \(http))[^\n]*"
    rf"|\N{{ROBOT FACE}} {_FOOTER}\]\(http[^\s)]{{0,80}}\)\r?$"
)


def credit_in(text: str) -> str:
    """The first such line; empty if there is none."""
    lower = text.lower()
    if "claude" not in lower and "anthropic" not in lower:
        return ""
    # A shell leaves "\n" in double quotes as it is, but the writer meant a new line.
    found = re.search(_CREDIT, text.replace("\\n", "\n"))
    return found[0].strip()[:200] if found else ""


def without_credit(message: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", re.sub(_CREDIT, "", message)).strip()
