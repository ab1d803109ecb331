"""A session's own word on its work. It is a file in the one folder that a sandboxed session may write."""

import os

from unity_core import files
from unity_core.errors import UnityError
from unity_dispatch import records
from unity_dispatch.parts import Report
from unity_dispatch.records import DispatchRecord

OUTCOMES = ("succeeded", "failed")
MAX_SUMMARY_CHARACTERS = 32_000
NOT_RECORDED = "The report could not be recorded"
INBOX = "inbox"
_REPORT = os.path.join(INBOX, "report.json")


def submit(outcome: str, summary: str) -> DispatchRecord:
    """The runner settles with it when the turn ends, so that a follow-up can start at once."""
    if not (run_folder := os.environ.get(records.RUN_VARIABLE)):
        raise UnityError("Only a session that `unity dispatch` started can report.", state="Nothing was recorded.")
    if len(summary) > MAX_SUMMARY_CHARACTERS:
        raise UnityError(
            f"The summary is longer than the limit of {MAX_SUMMARY_CHARACTERS:,} characters.",
            fix="Put the details in a file, and report again with a summary that names it.",
        )
    try:
        record = records.load_run(run_folder)
        earlier = read(record)
        if earlier or not record.active:
            standing = earlier["outcome"] if earlier and record.active else record.status
            raise UnityError(f"This run of {record.name} already has its outcome: {standing}.", state="That stands.")
        records.write_private(record.path(_REPORT), files.dump_json(Report(outcome=outcome, summary=summary)))
    except (OSError, records.Cleaned) as error:
        raise UnityError(f"{NOT_RECORDED}: {error}", fix="End your turn, with the summary as your reply.") from None
    return record


def read(record: DispatchRecord) -> Report | None:
    saved = files.read_state(record.path(_REPORT))
    if saved.get("outcome") in OUTCOMES and isinstance(saved.get("summary"), str):
        return Report(outcome=saved["outcome"], summary=saved["summary"])
    return record.report


def withdraw(record: DispatchRecord) -> None:
    """After a failed check, the session reports again."""
    files.remove(record.path(_REPORT))
