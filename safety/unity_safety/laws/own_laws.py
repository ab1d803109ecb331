"""The one check behind all of a team's own LAWs. Matching comes first: most calls break none, and load nothing more."""

import os
from collections.abc import Iterator
from itertools import chain, islice

from unity_safety.laws import Law, Occasion, own_check, own_edits, own_runs
from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import MAX_NAMED, Breach, Ruling
from unity_safety.laws.terms import Terms
from unity_safety.laws.write import LEAVING
from unity_shell.patterns import PatternError


def concerned(call: ToolCall, laws: list[Law]) -> Iterator[Law]:
    """The LAWs that the call may break, as far as that can be told without running a pattern."""
    # Each of fifty LAWs asks, so the answers are gathered once.
    programs = " ".join(word for program in call.programs for word in program.argv).lower()
    paths = "\n".join(write.name for write in call.writes).lower()
    takes_folder = any(write.kind in LEAVING and os.path.isdir(write.path) for write in call.writes)
    commits = Occasion.COMMIT in call.occasions
    for law in laws:
        if not (terms := law.terms):
            continue
        if (
            terms.may_run(programs)
            or terms.forbids_tool(call.action.tool)
            or (commits and terms.is_about_commits)
            or (call.searches and terms.is_about_files)
            or (paths and _may_edit(call, terms, paths, takes_folder))
            or (terms.check and any(write.name.rpartition("/")[2] in terms.check for write in call.writes))
        ):
            yield law


def _may_edit(call: ToolCall, terms: Terms, paths: str, takes_folder: bool) -> bool:
    if terms.edits and not takes_folder and not any(pattern.may_match(paths) for pattern in terms.edits):
        return False
    if terms.removes or not terms.adds:
        return terms.is_about_files
    # What `sed -i` makes of a file takes time to work out, so that is left to the check, and to the files it covers.
    return any(
        (write.call and write.kind == "edit")
        or write.moved_from
        or any(each.may_match(write.difference.lowered) for each in terms.adds)
        for write in call.writes
    )


def check(rule: str, terms: Terms, call: ToolCall, law: Ruling) -> None:
    breaches: Iterator[Breach] = chain(
        _tool(call, terms), own_runs.breaches(call, terms), _commits(call, terms, law), own_edits.breaches(call, terms)
    )
    try:
        if terms.check:
            own_check.protect(call, law, terms)
            found = [breach.what for breach in islice(breaches, MAX_NAMED)]
            is_due = found or (terms.checks_every_call and terms.holds_on(call.branch_at(None)))
            breaches = map(Breach, own_check.run(call, law, terms, found) if is_due else [])
        law.broken_by(breaches, f"{rule} {terms.instead}".strip())
    except PatternError as error:
        law.cannot_tell(f"the pattern in {terms.file} {error}.")


def _tool(call: ToolCall, terms: Terms) -> Iterator[Breach]:
    if not call.commit and terms.forbids_tool(call.action.tool) and terms.holds_on(call.branch_at(None)):
        yield Breach(f"It would call {call.action.tool}.")


def _commits(call: ToolCall, terms: Terms, law: Ruling) -> Iterator[Breach]:
    if terms.is_about_commits and Occasion.COMMIT in call.occasions:
        from unity_safety.laws import own_commits

        yield from own_commits.breaches(call, terms, law.name)
