"""Putting a tool call before each LAW that it concerns."""

from collections.abc import Callable, Iterator

from unity_core.system.startup import function_named
from unity_safety import laws
from unity_safety.action import Action, Verdict
from unity_safety.laws import Occasion
from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_shell.limits import OutOfTime


def hold_to_laws(
    call: ToolCall,
    verdict: Verdict,
    book: laws.LawBook | None = None,
    new_ruling: Callable[[Action, Verdict, str, str], Ruling] = Ruling,
) -> None:
    """One check that fails does not keep the others from running. Its error is raised at the end, for the log."""
    action, failure = call.action, None
    _note_writes(call)
    for law in _concerned(call, book or action.config.law_book):
        if (mode := laws.mode(law, action.config)) == laws.OFF:
            continue
        ruling = new_ruling(action, verdict, law.name, mode)
        try:
            with call.budget.alarm():
                _check(law, call, ruling)
        except OutOfTime as error:
            ruling.cannot_tell(f"{error}.")
        except Exception as error:
            failure = failure or error
            verdict.notices.append(f"Unity: the check of LAW {law.name} failed, so this call was not held to it.")
        ruling.record()
    if verdict.decision != "deny" and not action.rehearsal:
        for note in call.unless_refused:
            try:
                note()
            except OSError:
                pass  # Each LAW copes without its notes.
    if failure:
        raise failure


def _note_writes(call: ToolCall) -> None:
    if Occasion.EDITED in call.occasions:
        return
    if call.all_writes or call.searches:
        call.occasions.add(Occasion.ANY_WRITE)
    if call.writes:
        call.occasions.add(Occasion.WRITE)
    if any(write.kind != "delete" for write in call.writes):
        call.occasions.add(Occasion.KEPT_FILE)
    if any(write.creates or write.destination for write in call.writes):
        call.occasions.add(Occasion.NEW_PATH)


def _concerned(call: ToolCall, book: laws.LawBook) -> Iterator[laws.Law]:
    for law in book.built_in:
        if law.check and call.occasions & law.check.occasions:
            yield law
    if book.own and Occasion.EDITED not in call.occasions:
        from unity_safety.laws import own_laws

        yield from own_laws.concerned(call, book.own)


def _check(law: laws.Law, call: ToolCall, ruling: Ruling) -> None:
    if law.check:
        if not law.check.only_if or function_named(law.check.only_if)(call):
            name = law.check.for_commits if call.commit else "check"
            function_named(f"{law.check.module}.{name}")(call, ruling)
    elif law.terms:
        from unity_safety.laws import own_laws

        own_laws.check(law.rule, law.terms, call, ruling)
