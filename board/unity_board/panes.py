"""What the tabs of the selected session show."""

from dataclasses import dataclass, field
from itertools import islice

from unity_board import activity
from unity_board.background import Answer
from unity_board.dispatches import MESSAGES_SHOWN, Dispatches
from unity_board.masking import Maskers
from unity_board.sessions import SessionRow
from unity_core.claude import transcripts
from unity_core.claude.live import LiveSession
from unity_core.claude.markup import without_escape_codes
from unity_core.wording import with_cut_note
from unity_dispatch import api

MAX_SPEC, MAX_MESSAGE = 20_000, 2_000
MAX_DIFF_LINES, MAX_DIFF_LINE = 5_000, 1_000
LINE_KINDS = {"+": "added", "-": "removed", "@": "hunk"}
# These repeat a file's name, which its heading has.
DIFF_PREAMBLE = ("index ", "--- ", "+++ ")


@dataclass
class ShownMessage:
    id: str
    role: str
    text: str
    time: str


@dataclass
class ShownCheck:
    command: str
    outcome: str
    passed: bool
    tail: str


@dataclass
class Overview:
    summary: str = ""
    spec: str = ""
    check: ShownCheck | None = None
    messages: list[ShownMessage] = field(default_factory=list)
    problem: str = ""


@dataclass
class DiffLine:
    kind: str
    text: str


@dataclass
class ChangedFile:
    name: str
    lines: list[DiffLine] = field(default_factory=list)


@dataclass
class ShownChanges:
    files: list[ChangedFile]
    is_cut: bool


def overview(entry: SessionRow, dispatches: Dispatches, maskers: Maskers, *, ask: bool = True) -> Overview:
    shown = Overview()
    if view := entry.dispatch:
        if not ask:
            shown.problem = "The details of older dispatches on other hosts are not exported."
            return shown
        answer = dispatches.conversation(view)
        shown.problem = answer.problem
        if answer.value:
            shown.check = _check(answer.value["check"], entry, maskers)
            shown.summary = maskers.masked(answer.value["summary"], MAX_SPEC, entry.folder)
            shown.spec = maskers.masked(answer.value["spec"], MAX_SPEC, entry.folder)
            shown.messages = [ShownMessage(m["id"], m["role"], m["text"], m["time"]) for m in answer.value["messages"]]
        elif not answer.problem:
            shown.problem = "Loading\N{HORIZONTAL ELLIPSIS}"
    elif entry.live:
        try:
            shown.messages = _messages(entry.live)
        except OSError as error:
            shown.problem = str(error)
    for message in shown.messages:
        message.text = maskers.masked(message.text, MAX_MESSAGE, entry.folder)
    return shown


def _check(check: api.RecordedCheck | None, entry: SessionRow, maskers: Maskers) -> ShownCheck | None:
    if not check:
        return None
    texts = (check["command"], without_escape_codes(check["tail"]))
    command, tail = (maskers.masked(text, MAX_SPEC, entry.folder) for text in texts)
    return ShownCheck(command, check["outcome"], check["passed"], tail)


def _messages(live: LiveSession) -> list[ShownMessage]:
    latest = islice(transcripts.messages_backwards(activity.transcript_of(live)), MESSAGES_SHOWN)
    return [ShownMessage(message.id, message.role, message.text, message.time) for message in latest][::-1]


def changes_tab(
    entry: SessionRow, diff: Answer[api.Diff], check: api.RecordedCheck | None, maskers: Maskers
) -> dict[str, object]:
    changes = parse_diff(diff.value["patch"], diff.value["truncated"]) if diff.value else None
    return {
        "key": entry.key,
        "view": entry.dispatch,
        "check": _check(check, entry, maskers),
        "changes": changes,
        "problem": diff.problem,
    }


def parse_diff(patch: str, is_cut: bool) -> ShownChanges:
    """Nothing here is masked: a review has to see a secret that is about to be merged."""
    *lines, rest = patch.split("\n", MAX_DIFF_LINES)
    files: list[ChangedFile] = []
    in_hunks = False
    for line in lines:
        if line.startswith("diff --git "):
            files.append(ChangedFile(_file_name(line.removeprefix("diff --git "))))
            in_hunks = False
            continue
        in_hunks = in_hunks or line.startswith("@@")
        if files and (in_hunks or not line.startswith(DIFF_PREAMBLE)):
            if beyond := len(line[MAX_DIFF_LINE:]):
                line = with_cut_note(line[:MAX_DIFF_LINE], beyond)
            files[-1].lines.append(DiffLine(LINE_KINDS.get(line[:1], "") if in_hunks else "hunk", line))
    return ShownChanges(files, is_cut or bool(rest))


def _file_name(both: str) -> str:
    """From "a/NAME b/NAME". A renamed file keeps both."""
    before, after = both[: len(both) // 2], both[len(both) // 2 + 1 :]
    return after.removeprefix("b/") if before.replace("a/", "b/", 1) == after else both
