"""Which lines of which files each agent was shown, for read-before-edit."""

from __future__ import annotations

import os
from binascii import crc32

from unity_core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_hooks.event import Event, Reply

MAX_MOVED = 2000
# The client cuts a command's output at this many characters.
MAX_PRINTED = 30_000
EVERYONE = "*"
MANY = 10**9
DOCS_REMINDER = "docs-reminder"  # In the session's state.


class Span:
    """`total` is how many lines the file had at the time."""

    def __init__(self, first: int, last: int, total: int) -> None:
        self.first = first
        self.last = last
        self.total = total


WHOLE = Span(1, 1, 1)


def run(event: Event, reply: Reply) -> None:
    """After a file tool has run. This records even while the LAW is off, since it may be turned on at any time."""
    if not (path := target_of(event)) or not event.project.installed:
        return
    if event.tool_name == "Read":
        _record(event, path, _agent(event), _returned(event, path))
        return
    if event.tool_name == "Write":
        exempt(event, path)
    # Only the docs reminder follows an edit, and loading the LAWs for it costs a sixth of this hook's time.
    if not event.session.read(DOCS_REMINDER).get("told"):
        from unity_hooks.laws import edit

        edit.after(event, reply, path)


def target_of(event: Event) -> str:
    given = event.tool_input.get("file_path") or event.tool_input.get("notebook_path")
    return os.path.realpath(os.path.join(event.cwd, given)) if given else ""


def note_printed(event: Event) -> None:
    """Before a shell command runs: a file that it prints whole is read, unless the client would cut the output."""
    printed = [read.path for read in event.trace.reads if read.shown_whole and os.path.isfile(read.path)]
    limit = os.environ.get("BASH_MAX_OUTPUT_LENGTH", "")
    room = min(int(limit), MAX_PRINTED) if limit.isdecimal() else MAX_PRINTED
    in_foreground = not event.tool_input.get("run_in_background")
    if in_foreground and sum(map(os.path.getsize, printed)) <= room:
        for path in printed:
            _record(event, os.path.normpath(path), _agent(event), WHOLE)


def exempt(event: Event, path: str) -> None:
    _record(event, path, EVERYONE, WHOLE)


def follow_move(event: Event, source: str, destination: str) -> None:
    """What was read of a file, or of those in a folder, holds under the new name."""
    from unity_hooks.laws.call import files_under

    for path in (source, *files_under(source, MAX_MOVED)):
        if readings := files.read_text(_log(event, path)):
            files.write_atomic(_log(event, destination + path.removeprefix(source)), readings)


def recorded(event: Event, path: str) -> list[Span]:
    rows = [line.split() for line in files.read_text(_log(event, path)).splitlines()]
    return [
        Span(*map(int, row[1:]))
        for row in rows
        if len(row) == 4 and row[0] in (EVERYONE, _agent(event)) and "".join(row[1:]).isdecimal()
    ]


def why_not_recorded(event: Event, path: str) -> str:
    """Empty if a reading of the file can be recorded, and found again."""
    try:
        _append(event, path, "\n")
    except OSError as error:
        return error.strerror or str(error)
    return ""


def span_of(shown: dict[str, Any]) -> Span:
    return Span(shown["startLine"], shown["startLine"] + shown["numLines"] - 1, shown["totalLines"])


def _returned(event: Event, path: str) -> Span:
    response = event.data.get("tool_response")
    response = response if isinstance(response, dict) else {}
    if "totalLines" in (shown := response.get("file") or {}):
        return span_of(shown)
    if response.get("type") != "file_unchanged":
        return WHOLE  # An image or a notebook.
    # Read will not resend what the model has, perhaps from before a fork. Without a range, it may have been cut short.
    first, count = max(1, event.tool_input.get("offset") or 1), event.tool_input.get("limit")
    if first == 1 and not count and (earlier := recorded(event, path)):
        return earlier[0]
    return Span(first, first + (count or MANY) - 1, MANY)


def _agent(event: Event) -> str:
    return str(event.data.get("agent_id") or "main")


def _log(event: Event, path: str) -> str:
    return event.session.path(os.path.join("reads", f"{crc32(os.fsencode(path.lower())):08x}"))


def _record(event: Event, path: str, agent: str, span: Span) -> None:
    try:
        # A full disk may have left the last line unfinished.
        _append(event, path, f"\n{agent} {span.first} {span.last} {span.total}\n")
    except OSError:
        pass  # The check finds that out for itself, and then only reminds.


def _append(event: Event, path: str, line: str) -> None:
    """In one write, since the client runs Reads, and so their hooks, in parallel."""
    with files.open_private(_log(event, path)) as file:
        file.write(line.encode())
