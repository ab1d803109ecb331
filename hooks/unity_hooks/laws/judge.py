"""Putting a tool call before each LAW that it concerns."""

from __future__ import annotations

from unity_core import laws
from unity_core.laws import table
from unity_hooks.laws.rulings import Ruling
from unity_hooks.shell.limits import OutOfTime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from unity_hooks.event import Reply
    from unity_hooks.laws.call import ToolCall

    Check = Callable[[ToolCall, Ruling], None]


def judge(call: ToolCall, reply: Reply, book: laws.LawBook | None = None) -> None:
    """One check that fails does not keep the others from running. Its error is raised at the end, for the log."""
    event, failure = call.event, None
    _note_writes(call)
    for law, check in _concerned(call, book or event.config.law_book):
        if (mode := laws.mode(law, event.config)) == laws.OFF:
            continue
        ruling = Ruling(event, reply, law.name, mode)
        try:
            with call.budget.alarm():
                (check or _built_in(law.name))(call, ruling)
        except OutOfTime as error:
            ruling.cannot_tell(f"{error}.")
        except Exception as error:
            failure = failure or error
            reply.notices.append(f"Unity: the check of LAW {law.name} failed, so this call was not held to it.")
        ruling.record()
    if reply.decision != "deny" and not event.rehearsal:
        for note in call.unless_refused:
            try:
                note()
            except OSError:
                pass  # Each LAW copes without its notes.
    if failure:
        raise failure


def _note_writes(call: ToolCall) -> None:
    if table.EDITED in call.occasions or not call.all_writes:
        return
    from unity_hooks.laws import kinds

    if call.writes:
        call.occasions.add(table.WRITE)
    if any(write.kind != "delete" for write in call.writes):
        call.occasions.add(table.KEPT_FILE)
    if any(write.creates or write.destination for write in call.writes):
        call.occasions.add(table.NEW_PATH)
    if any(kinds.reaches_ledger(call, write) for write in call.all_writes):
        call.occasions.add(table.LEDGER)


def _concerned(call: ToolCall, book: laws.LawBook) -> Iterator[tuple[laws.Law, Check | None]]:
    for law in book.built_in:
        if call.occasions & table.CHECKS.get(law.name, set()):
            yield law, None
    if book.own and table.EDITED not in call.occasions:
        from unity_hooks.laws import own_laws

        yield from own_laws.concerned(call, book.own)


def _built_in(name: str) -> Check:
    check: Check = __import__(f"unity_hooks.laws.checks.{name.replace('-', '_')}", fromlist=["check"]).check
    return check
