"""The archive as one text: FINALIZED.md, and then the entries that wait in the branches' own files."""

import re

from unity_workflow.ledger.markdown import BOM, ENTRY, newline_of, split_lines

BRANCH_OPENING = "Closed on a branch. On the main branch, `unity tasks archive` moves these to `FINALIZED.md`.\n"


def joined(finalized: str, branch_archives: list[str]) -> str:
    """An entry that is there already is left out: a branch that was squashed brings its file a second time."""
    if not branch_archives:
        return finalized
    known = {entry.strip() for entry in _entries(finalized)}
    new = []
    for text in branch_archives:
        for entry in _entries(text):
            if entry.strip() and entry.strip() not in known:
                known.add(entry.strip())
                new.append(entry)
    return ended(finalized) + "".join(new).replace("\n", newline_of(finalized))


def ended(text: str) -> str:
    """With a line break at its end, so that more can follow."""
    if text.strip(BOM) and not text.endswith(("\n", "\r")):
        return text + newline_of(text)
    return text


def _entries(text: str) -> list[str]:
    """What was typed above the first entry counts as one too."""
    plain = "".join(line.rstrip("\r\n") + "\n" for line in split_lines(text.removeprefix(BOM)))
    plain = plain.removeprefix(BRANCH_OPENING)
    starts = [found.start() for found in re.finditer(rf"(?m)(?:^\n)?^{ENTRY}$", plain)]
    return [plain[start:end] for start, end in zip([0, *starts], [*starts, len(plain)], strict=True)]
