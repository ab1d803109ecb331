"""A new task that is no part of another, and holds none of the words that the user typed."""

import re

from unity_core.secrets import MASK, Masker
from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_shell.effects import NewTask
from unity_shell.marks import is_known
from unity_workflow.laws.masking import MASKS
from unity_workflow.session import user_requests

MAX_REQUESTS = 200


def check(call: ToolCall, law: Ruling) -> None:
    tasks = [task for task in call.of(NewTask) if task.parent is None and task.texts and all(map(is_known, task.texts))]
    requests = user_requests.latest(call.action.actor.session, MAX_REQUESTS) if tasks else []
    if not "".join(requests).strip():
        return
    masker = Masker(call.project)
    masked = masker.mask("\n".join(requests))
    said = f" {_words(masked.replace(MASK, ' '))} "  # So a secret may also be left out.
    for task in tasks:
        texts = [masker.mask(text) for text in task.texts]
        texts += [quote for text in texts for quote in re.findall(r'["\u201c]([^"\u201c\u201d]+)["\u201d]', text)]
        if not any(_is_among(text, said) for text in texts):
            law.broken(
                "This task holds none of the user's exact words. Use their sentence as its text, or add it with "
                f"--note. Write {MASK} in place of any key or password. "
                "For work of your own, quote the request that it serves, or give it a --parent."
            )


def _is_among(text: str, said: str) -> bool:
    """The model may mask a secret that Unity does not recognise, so each part around a mask counts for itself."""
    parts = [words for part in re.split(MASKS, text) if (words := _words(part)).strip()]
    return bool(parts) and all(words in said for words in parts)


def _words(text: str) -> str:
    """Case, punctuation and line breaks aside. The spaces at the ends keep half a word from matching."""
    words = " ".join(re.findall(r"\w+", text.casefold()))
    return f" {words} " if words.isascii() else words  # Some scripts put no spaces between words.
