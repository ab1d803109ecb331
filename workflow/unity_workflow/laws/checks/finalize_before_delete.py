"""A task that would leave the ledger while FINALIZED.md lacks it."""

from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_workflow.laws.ledger_books import ARCHIVE, books_of
from unity_workflow.ledger import FINALIZED


def check(call: ToolCall, law: Ruling) -> None:
    books = books_of(call)
    if books.tasks and (task := books.tasks.lost):
        law.broken(
            f"{books.quote(task.text)!r} would leave the ledger, but FINALIZED.md has no entry for it. {ARCHIVE} "
            "To move a task to another tier, add it there first."
        )
    for tier in sorted(books.unforeseen - {FINALIZED}):
        if tier in books.unreadable:
            law.cannot_tell(books.unreadable[tier])
        elif books.holds_handled_tasks(tier):
            law.remind(f"Check that this rewrite of the ledger loses no task. {ARCHIVE}")


def check_commit(call: ToolCall, law: Ruling) -> None:
    from unity_workflow.laws import ledger_commits

    if ledger_commits.lay_out(call):
        check(call, law)
