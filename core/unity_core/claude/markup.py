"""A transcript's text as a person would read it, without the client's own tags and the terminal's codes."""

import re

ESCAPE_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[@-_])?")
PASTE_MARKS = re.compile(r'</?pasted_content id="[^"\n]*">')
OUTPUT_TAGS = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")
UNSEEN_TAGS = ("system-reminder", "local-command-caveat")


def without_escape_codes(text: str) -> str:
    return ESCAPE_CODES.sub("", text)


def from_user(text: str) -> tuple[str, str]:
    """The role and the words of a row that is stored as the user's. The client stores its own output so too."""
    opening = re.match(r"\s*<([a-z-]+)>", text)
    tag = opening[1] if opening else ""
    if tag in ("command-name", "command-message"):
        return "user", f"{_inside('command-name', text)} {_inside('command-args', text)}".strip()
    if tag == "bash-input":
        return "user", f"! {_inside(tag, text)}"
    if tag in OUTPUT_TAGS:
        return "tool", "\n".join(_inside(name, text) for name in OUTPUT_TAGS).strip()
    if tag == "task-notification":
        return "tool", _inside("summary", text)
    if tag in UNSEEN_TAGS:
        return "user", text.rpartition(f"</{tag}>")[2].strip()
    if text.startswith("[Request interrupted by user"):
        return "tool", "Interrupted."
    if PASTE_MARKS.search(text):
        return "user", PASTE_MARKS.sub("", text).strip()
    return "user", text


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def in_words(value: object) -> str:
    """A tool's input, or a part of it, on one line."""
    if isinstance(value, dict):
        return ", ".join(f"{name}: {in_words(part)}" for name, part in value.items())
    if isinstance(value, list):
        return "; ".join(map(in_words, value))
    return str(value)
