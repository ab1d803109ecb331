"""The `apply_patch` tool of OpenAI's models: one text that adds, changes, moves and deletes files."""

import os
import re
from itertools import groupby

from unity_safety.action import OTHER, WRITE, Action, Actor, Replacement

TOOL = "apply_patch"
_HEADER = r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File:(.*)\n?"
_MOVE = "*** Move to:"


def actions_of(actor: Actor, patch: str) -> list[Action]:
    """A write for each file that gets text, and then the command that would move and delete as the patch does."""
    _, *sections = re.split(_HEADER, patch.replace("\r\n", "\n"))
    actions, commands = [], []
    for verb, name, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        path, lines = os.path.normpath(name.strip()), body.removesuffix("\n").split("\n")
        added = "".join(f"{line[1:]}\n" for line in lines if line.startswith("+"))
        if verb == "Add":
            actions.append(Action(actor, WRITE, TOOL, path=path, content=added))
        elif verb == "Delete":
            commands.append(["rm", "--", path])
        else:
            if replacements := _replacements(lines):
                actions.append(Action(actor, WRITE, TOOL, path=path, replacements=replacements))
            if (first := lines[0].strip()).startswith(_MOVE):
                destination = os.path.normpath(first.removeprefix(_MOVE).strip())
                commands.append(["mv", "--", path, destination])
                # A LAW may hold only where the file goes.
                actions += [Action(actor, WRITE, TOOL, path=destination, addition=added)] if added else []
    if commands:
        import shlex

        actions.append(Action(actor, OTHER, TOOL, command="; ".join(map(shlex.join, commands))))
    return actions or [Action(actor, OTHER, TOOL)]


def _replacements(lines: list[str]) -> list[Replacement]:
    changes = [line or " " for line in lines if not line.startswith("*** ")]
    hunks = [list(hunk) for is_heading, hunk in groupby(changes, lambda line: line.startswith("@@")) if not is_heading]
    return [Replacement(_without(hunk, "+"), _without(hunk, "-")) for hunk in hunks]


def _without(hunk: list[str], sign: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk if not line.startswith(sign))
