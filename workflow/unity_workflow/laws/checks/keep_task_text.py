"""A task that is reworded as it is closed, and a line of FINALIZED.md that would change or go."""

from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_workflow.laws.kinds import ledger_writes
from unity_workflow.laws.ledger_books import ARCHIVE, Books, books_of
from unity_workflow.ledger import FINALIZED
from unity_workflow.ledger.markdown import Document

CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
MAX_COMPARED = 200


def check(call: ToolCall, law: Ruling) -> None:
    books = books_of(call)
    if books.tasks and (task := books.tasks.reworded):
        law.broken(
            f"Keep the words and notes of {books.quote(task.text)!r}, and change only its box to [x]. "
            "Put the outcome in a note below it, as `unity tasks done ID --note TEXT` does."
        )
    if FINALIZED in books.unforeseen:
        _check_rewrite(call, law, books)
    elif books.archive_before != books.archive_after and (line := _first_dropped(books)):
        law.broken(
            f"FINALIZED.md only grows, and this would change or remove {books.quote(line)!r}. "
            "Leave every line as it is, and append a correction at the end. Only a secret may be replaced, by [secret]."
        )


def check_commit(call: ToolCall, law: Ruling) -> None:
    from unity_workflow.laws import ledger_commits

    if ledger_commits.lay_out(call):
        check(call, law)


def _check_rewrite(call: ToolCall, law: Ruling, books: Books) -> None:
    # An edit of docs/*.md is not aimed at the ledger, and will most likely leave it as it is.
    sweeping = len({write.path for write in ledger_writes(call) if write.kind == "edit"}) > 1
    if why := books.unreadable.get(FINALIZED):
        law.broken(
            f"FINALIZED.md only grows, and what this would lose cannot be told: {why} Ask the user to repair it."
        )
    elif sweeping or _in_conflict(books) or not books.archive_before:
        law.remind("FINALIZED.md only grows. Check that this leaves each entry as it was.")
    else:
        law.broken(f"FINALIZED.md only grows, and this would rewrite it. Append with `>>` or an edit. {ARCHIVE}")


def _in_conflict(books: Books) -> bool:
    archive = books.archive_before
    return "<<<<<<< " in archive and bool(Document(archive, FINALIZED).conflict_line)


def _first_dropped(books: Books) -> str:
    before, after = _lines(books.archive_before), _lines(books.archive_after)
    present, known = set(after), set(before)
    if dropped := [line for line in before if line not in present]:
        new = [line for line in after if line not in known][:MAX_COMPARED]
        # A private key has many lines, so they are masked together.
        harmless = set(_lines(books.masking.masker.mask("\n".join(dropped))))
        for line in dropped:
            is_note_with_secret = line not in harmless and not Document(line, FINALIZED).tasks
            if not is_note_with_secret and not any(books.masking.only_hides(line, other) for other in new):
                return line
    if _in_conflict(books):
        return ""  # Whoever resolves a merge may choose the order.
    remaining = iter(after)  # Searching it uses it up, so the order counts.
    return next((line for line in before if line in present and line not in remaining), "")


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith(CONFLICT_MARKS)]
