"""`commits` and `message` of an own LAW."""

from collections.abc import Iterator

from unity_core.config.keys import fold
from unity_safety.laws import messages, outgoing
from unity_safety.laws.call import ToolCall, name_in
from unity_safety.laws.own_paths import matches
from unity_safety.laws.rulings import Breach
from unity_safety.laws.terms import Terms
from unity_safety.laws.write import LEAVING
from unity_shell import patterns
from unity_shell.effects import Commit
from unity_shell.marks import is_known, readable

UNSTAGE = "If it is staged, unstage it first, in a command of its own."


def breaches(call: ToolCall, terms: Terms, name: str) -> Iterator[Breach]:
    for commit in call.of(Commit):
        if commit.action != "commit" or not terms.holds_on(commit.on_branch):
            continue
        if not call.commit and not (commit.folder and _is_projects(call, commit)):
            continue
        if not call.commit and fold(name) in map(fold, messages.waived_in(commit.message)):
            continue  # The user is asked about that.
        if terms.message and not (call.commit and call.commit.is_merge):
            yield from _of_subject(terms, messages.subject_of(commit.message))
        for path in _committed(call, commit) if terms.commits else ():
            if path and matches(terms.commits, path):
                yield Breach(f"{call.would('commit')} {readable(path)}." + ("" if call.commit else f" {UNSTAGE}"), path)


def _is_projects(call: ToolCall, commit: Commit) -> bool:
    from unity_safety.laws.boundary import is_checkout_of

    return is_checkout_of(call.project, commit.checkout)


def _of_subject(terms: Terms, subject: str) -> Iterator[Breach]:
    if subject and is_known(subject) and not any(patterns.spans(each.regex, subject) for each in terms.message):
        wanted = " or ".join(f"`{each.regex}`" for each in terms.message)
        yield Breach(f"The subject '{subject[:200]}' does not match {wanted}.")


def _committed(call: ToolCall, commit: Commit) -> list[str]:
    """From the project's root."""
    if call.commit:
        return list(dict.fromkeys(write.name for write in call.writes if write.kind not in LEAVING))
    names = [*outgoing.committed(call, commit), *outgoing.written_and_staged(call, commit)]
    return [name_in(call.project, f"{commit.checkout}/{name}") for name in dict.fromkeys(names)]
