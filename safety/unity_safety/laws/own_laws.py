"""The one check behind all of a team's own LAWs. Matching comes first: most calls break none, and load nothing more."""

import os
from collections.abc import Iterator
from itertools import chain, islice

from unity_safety.laws import Law, own_check, own_runs
from unity_safety.laws.call import LEAVING, ToolCall
from unity_safety.laws.own_paths import covers, found_by_searches, names
from unity_safety.laws.rulings import Ruling
from unity_safety.laws.terms import Terms
from unity_shell.marks import readable
from unity_shell.patterns import PatternError

MAX_NAMED = 3


def concerned(call: ToolCall, laws: list[Law]) -> Iterator[Law]:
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
            or (call.searches and (terms.edits or terms.adds))
            or (paths and _may_edit(call, terms, paths, takes_folder))
            or (terms.check and any(write.name.rpartition("/")[2] in terms.check for write in call.writes))
        ):
            yield law


def _may_edit(call: ToolCall, terms: Terms, paths: str, takes_folder: bool) -> bool:
    if terms.edits and not takes_folder and not any(pattern.may_match(paths) for pattern in terms.edits):
        return False
    if not terms.adds:
        return bool(terms.edits)
    # What `sed -i` makes of a file takes time to work out, so that is left to the check, and to the files it covers.
    return any(
        (write.call and write.kind == "edit") or any(each.may_match(write.difference.lowered) for each in terms.adds)
        for write in call.writes
    )


def check(rule: str, terms: Terms, call: ToolCall, law: Ruling) -> None:
    try:
        breaches = [*_commands(call, terms), *islice(_edits(call, terms), MAX_NAMED)]
    except PatternError as error:
        return law.cannot_tell(f"the pattern in {terms.file} {error}.")
    if terms.check:
        own_check.protect(call, law, terms)
        if breaches or terms.checks_every_call:
            breaches = own_check.run(call, law, terms, breaches)
    if breaches:
        law.broken(" ".join(filter(None, [*list(dict.fromkeys(breaches))[:MAX_NAMED], rule, terms.instead])))


def _commands(call: ToolCall, terms: Terms) -> list[str]:
    if not terms.runs or not call.programs:
        return []

    return own_runs.breaches(call, terms)


def _edits(call: ToolCall, terms: Terms) -> Iterator[str]:
    if not (terms.edits or terms.adds):
        return

    for write in chain(call.writes, found_by_searches(call, terms)):
        if not terms.adds:
            if name := next((name for name in names(write) if covers(terms, name)), ""):
                yield f"It would change {readable(name)}."
        elif covers(terms, write.name) and not (write.moved_from and covers(terms, write.moved_from)):
            from unity_safety.laws.own_adds import added_match  # Loads difflib.

            line = added_match(terms.adds, write.difference)
            if line is not None:
                yield readable(f"It would add '{line[:200]}' to {write.name}.")
