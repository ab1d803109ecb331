"""verbatim: a new task that is not a part of another must hold words that the user typed."""

from __future__ import annotations

import re

from unity_core.session import user_requests
from unity_hooks.laws.rulings import Rulings
from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.call import Call
from unity_hooks.shell.marks import UNKNOWN, is_known

MAX_REQUESTS = 200


def check(rulings: Rulings, call: Call) -> None:
    arguments = Arguments(call.args[2:], valued="--tier --parent --note")
    if arguments.has("--parent", "-h", "--help") or not arguments.operands:
        return
    texts = [(call.stdin or UNKNOWN) if text == "-" else text for text in arguments.operands]
    texts += arguments.values("--note")
    said = _words("\n".join(user_requests.latest(rulings.event.session, MAX_REQUESTS)))
    if not said.strip() or not all(map(is_known, texts)):
        return
    quotes = [quote for text in texts for quote in re.findall(r'["\u201c]([^"\u201c\u201d]+)["\u201d]', text)]
    if not any(words.strip() and words in said for words in map(_words, [*texts, *quotes])):
        rulings.broken(
            "verbatim",
            "This task holds none of the user's exact words. Use their sentence as its text, or add it with --note. "
            "For work of your own, quote the request that it serves, or give it a --parent.",
        )


def _words(text: str) -> str:
    """Case, punctuation and line breaks aside. The spaces at the ends keep half a word from matching."""
    words = " ".join(re.findall(r"\w+", text.casefold()))
    return f" {words} " if words.isascii() else words  # Some scripts put no spaces between words.
