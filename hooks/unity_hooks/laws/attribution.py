"""no-attribution: Claude's trailer or footer in a commit, tag or pull request."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.laws.rulings import Rulings

LAW = "no-attribution"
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
    # A shell leaves "\n" in double quotes as it is, but the writer meant a new line.
    found = re.search(_CREDIT, text.replace("\\n", "\n"))
    return found[0].strip()[:200] if found else ""


def check(rulings: Rulings, message: str) -> None:
    lower = message.lower()
    if ("claude" in lower or "anthropic" in lower) and (credit := credit_in(message)):
        rulings.broken(LAW, f"Remove the line {credit!r}, and any other credit to Claude, then run the command again.")
