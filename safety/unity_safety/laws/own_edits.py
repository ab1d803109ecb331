"""`edits`, `only`, `adds` and `removes` of an own LAW: which of a call's changes to files break it."""

import os
from collections.abc import Iterator
from itertools import chain

from unity_core import git, worktree
from unity_safety.laws.call import ToolCall, name_in
from unity_safety.laws.own_paths import covers, found_by_searches, names
from unity_safety.laws.rulings import Breach
from unity_safety.laws.terms import CHANGE, CREATE, DELETE, Terms
from unity_safety.laws.write import LEAVING, Write
from unity_shell.marks import UNKNOWN, readable


def breaches(call: ToolCall, terms: Terms) -> Iterator[Breach]:
    if not terms.is_about_files:
        return
    for write in chain(call.writes, found_by_searches(call, terms)):
        if terms.branches and not terms.holds_on(call.branch_at(write.call, os.path.dirname(write.path))):
            continue
        for name in names(write):
            if not covers(terms, name) or (terms.only and _change_of(call, write, name) not in terms.only):
                continue
            if terms.is_about_text:
                yield from _in_text(call, terms, _part_of(write, name))
            else:
                verb = _change_of(call, write, name) if terms.only or call.commit else CHANGE
                yield Breach(f"{call.would(verb)} {readable(name)}.", name)
                break


def _change_of(call: ToolCall, write: Write, name: str) -> str:
    """As a commit would show it, so the model may go on working on a file that it has just made."""
    if write.creates:
        call.unless_refused.append(call.action.actor.session.mark_begun)
        return CREATE
    is_new = not call.commit and _is_sessions_own(call, _part_of(write, name).path)
    if write.kind in LEAVING:
        return "" if is_new else DELETE
    return CREATE if is_new else CHANGE


def _is_sessions_own(call: ToolCall, path: str) -> bool:
    began = call.action.actor.session.begun_at()
    if not began or worktree.changed_at(path) < began or not git.checkout_root(path):
        return False
    folder, name = os.path.split(path)
    return git.run(folder, "--literal-pathspecs", "ls-tree", "HEAD", "--", name) == ""


def _part_of(write: Write, name: str) -> Write:
    """What a folder's move or deletion means for one name in it."""
    if name == write.name:
        return write
    inside = name.removeprefix(write.name)
    part = Write(write.kind, write.path + inside, name, write.text_after)
    part.destination = write.destination and os.path.normpath(write.destination + inside)
    return part


def _in_text(call: ToolCall, terms: Terms, write: Write) -> Iterator[Breach]:
    from unity_safety.laws.own_text import added_matches  # Loads difflib.

    moved_to = write.destination and name_in(call.project, write.destination)
    if any(other and covers(terms, other) for other in (write.moved_from, moved_to)):
        return  # Its text stays where the LAW looks.
    for line in added_matches(terms.adds, write.difference) if terms.adds else ():
        yield Breach(readable(f"{call.would('add')} '{line.strip(UNKNOWN)[:200]}' to {write.name}."), write.name, line)
    for line in added_matches(terms.removes, write.reversed_difference) if terms.removes else ():
        yield Breach(readable(f"{call.would('remove')} '{line[:200]}' from {write.name}."), write.name, line)
