"""What the message of a commit says to the LAWs: its subject, and which LAWs it waives."""

import re

from unity_safety.action import Verdict
from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import ask_user

# Anywhere in the message, since a forge's squash puts the commits' messages one after another.
_WAIVER = r"(?im)^[ \t]*waives ?[:=][ \t]*(?P<names>[\w.-]+(?: *, *[\w.-]+)*)?"
_WRITTEN_BY_GIT = ("fixup! ", "squash! ", "amend! ", 'Revert "', 'Reapply "')


def all_in(call: ToolCall) -> list[str]:
    """Those of its commits, merges, tags and pull requests."""
    from unity_shell.effects import Commit, Merge, PullRequest, Tag

    in_git = [effect.message for effect in call.effects if isinstance(effect, (Commit, Merge, Tag))]
    return in_git + [request.text for request in call.of(PullRequest)]


def subject_of(message: str) -> str:
    """As git shows it: the first paragraph, on one line. Empty if git itself words it."""
    subject = " ".join(line.strip() for line in re.split(r"\n\s*\n", message.strip(), maxsplit=1)[0].split("\n"))
    return "" if subject.startswith(_WRITTEN_BY_GIT) else subject


def waived_in(message: str) -> list[str]:
    if "waives" not in message.lower():
        return []
    lists = [found["names"] or "" for found in re.finditer(_WAIVER, message)]
    return [name.rstrip(".") for names in lists for name in names.replace(",", " ").split()]


def ask_about_waivers(call: ToolCall, verdict: Verdict) -> None:
    for message in all_in(call):
        # Some programs make a line break of "\n".
        if "waives" in message.lower() and re.search(_WAIVER, text := message.replace("\\n", "\n")):
            names = ", ".join(waived_in(text)) or "a LAW"
            question = f"This message waives {names}, so `unity law check` would pass it. That is your decision."
            ask_user(call.action, verdict, "consent", question, "Only the user may waive a LAW.")
