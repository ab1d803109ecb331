"""The one check behind all of a team's own LAWs. Matching comes first: most calls break none, and load nothing more."""

from __future__ import annotations

import os
import re
from functools import cache, partial

from unity_hooks.laws.call import LEAVING
from unity_hooks.shell.marks import readable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_core.laws import Law
    from unity_core.laws.own import Terms
    from unity_hooks.laws.call import ToolCall, Write
    from unity_hooks.laws.judge import Check
    from unity_hooks.laws.rulings import Ruling

MAX_FOLDER_FILES = 20_000
MAX_NAMED = 3


def concerned(call: ToolCall, laws: list[Law]) -> Iterator[tuple[Law, Check]]:
    """The LAWs that the call may break, as far as that can be told without running a pattern."""
    # Each of fifty LAWs asks, so the answers are gathered once.
    programs = " ".join(word for program in call.programs for word in program.argv).lower()
    paths = "\n".join(write.name for write in call.writes).lower()
    takes_folder = any(write.kind in LEAVING and os.path.isdir(write.path) for write in call.writes)
    for law in laws:
        if not (terms := law.terms):
            continue
        if (
            terms.may_run(programs)
            or (paths and _may_edit(call, terms, paths, takes_folder))
            or (terms.check and any(write.name.rpartition("/")[2] in terms.check for write in call.writes))
        ):
            yield law, partial(_check, law.rule, terms)


def _may_edit(call: ToolCall, terms: Terms, paths: str, takes_folder: bool) -> bool:
    if terms.edits and not takes_folder and not any(pattern.may_match(paths) for pattern in terms.edits):
        return False
    if terms.adds:
        return any(pattern.may_match(write.difference.lowered) for write in call.writes for pattern in terms.adds)
    return bool(terms.edits)


def _check(rule: str, terms: Terms, call: ToolCall, law: Ruling) -> None:
    from unity_hooks.shell.patterns import PatternError

    try:
        breaches = [*_commands(call, terms), *_edits(call, terms)]
    except PatternError as error:
        return law.cannot_tell(f"the pattern in {terms.file} {error}.")
    if terms.check:
        from unity_hooks.laws import own_check

        own_check.protect(call, law, terms)
        if breaches or terms.checks_every_call:
            breaches = own_check.run(call, law, terms, breaches)
    if breaches:
        law.broken(" ".join(filter(None, [*list(dict.fromkeys(breaches))[:MAX_NAMED], rule, terms.instead])))


def _commands(call: ToolCall, terms: Terms) -> list[str]:
    if not terms.runs or not call.programs:
        return []
    from unity_hooks.laws import own_runs

    return own_runs.breaches(call.programs, terms)


def _edits(call: ToolCall, terms: Terms) -> Iterator[str]:
    for write in call.writes:
        if not terms.adds:
            if terms.edits and (name := next((name for name in _names(write) if _covers(terms, name)), "")):
                yield f"It would change {readable(name)}."
        elif _covers(terms, write.name) and not (write.moved_from and _covers(terms, write.moved_from)):
            from unity_hooks.laws.own_adds import added_match

            if (line := added_match(terms.adds, write.difference)) is not None:
                yield readable(f"It would add '{line[:200]}' to {write.name}.")


@cache
def _names(write: Write) -> list[str]:
    """A folder that is moved or deleted takes its files along. A `migrations/` among installed packages is not ours."""
    if write.kind not in LEAVING or not os.path.isdir(write.path) or os.path.islink(write.path):
        return [f"{write.name}/" if write.kind == "mkdir" else write.name]
    from unity_core.checkpoints.renewable import is_cache

    names = [f"{write.name}/"]
    for folder, subfolders, files in os.walk(write.path):
        if is_cache(folder) or len(names) > MAX_FOLDER_FILES:
            subfolders.clear()
        else:
            inside = write.name + folder.removeprefix(write.path).replace(os.sep, "/")
            names += [f"{inside}/{file}" for file in files]
    return names


def _covers(terms: Terms, name: str) -> bool:
    """As in .gitignore, the last pattern that matches decides."""
    lower = name.lower()
    if not terms.edits:
        return not lower.startswith(".claude/laws/")  # A LAW's file holds its own pattern.
    for pattern in reversed(terms.edits):
        if pattern.may_match(lower) and re.search(pattern.regex, lower):
            return not pattern.excludes
    return False
