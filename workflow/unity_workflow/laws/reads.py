"""Which lines of which files each agent was shown, for read-before-edit."""

import os
from binascii import crc32

from unity_core import files
from unity_safety.action import Action, Actor

MAX_MOVED = 2000
# The client cuts a command's output at this many characters.
MAX_PRINTED = 30_000
EVERYONE = "*"
MANY = 10**9


class LinesRead:
    """`total` is how many lines the file had at the time."""

    def __init__(self, first: int, last: int, total: int) -> None:
        self.first = first
        self.last = last
        self.total = total


WHOLE = LinesRead(1, 1, 1)


def note_read(actor: Actor, path: str, span: LinesRead) -> None:
    """Reads are recorded even while the LAW is off, since it may be turned on at any time."""
    _record(actor, path, _agent(actor), span)


def note_read_again(actor: Actor, path: str, first: int, count: int | None) -> None:
    """Read resends nothing that the model has, even from before a fork. With no range, that may have been cut."""
    if first == 1 and not count and (earlier := recorded(actor, path)):
        note_read(actor, path, earlier[0])
    else:
        note_read(actor, path, LinesRead(first, first + (count or MANY) - 1, MANY))


def note_printed(action: Action) -> None:
    """Before a shell command runs: a file that it prints whole is read, unless the client would cut the output."""
    printed = [read.path for read in action.trace.reads if read.shown_whole and os.path.isfile(read.path)]
    limit = os.environ.get("BASH_MAX_OUTPUT_LENGTH", "")
    room = min(int(limit), MAX_PRINTED) if limit.isdecimal() else MAX_PRINTED
    if not action.in_background and sum(map(os.path.getsize, printed)) <= room:
        for path in printed:
            note_read(action.actor, os.path.normpath(path), WHOLE)


def exempt(actor: Actor, path: str) -> None:
    _record(actor, path, EVERYONE, WHOLE)


def follow_move(actor: Actor, source: str, destination: str) -> None:
    """What was read of a file, or of those in a folder, holds under the new name."""
    from unity_safety.laws.call import files_under

    for path in (source, *files_under(source, MAX_MOVED)):
        if readings := files.read_text(_log(actor, path)):
            files.write_atomic(_log(actor, destination + path.removeprefix(source)), readings)


def recorded(actor: Actor, path: str) -> list[LinesRead]:
    rows = [line.split() for line in files.read_text(_log(actor, path)).splitlines()]
    return [
        LinesRead(*map(int, row[1:]))
        for row in rows
        if len(row) == 4 and row[0] in (EVERYONE, _agent(actor)) and "".join(row[1:]).isdecimal()
    ]


def why_not_recorded(actor: Actor, path: str) -> str:
    """Empty if a reading of the file can be recorded, and found again."""
    try:
        _append(actor, path, "\n")
    except OSError as error:
        return error.strerror or str(error)
    return ""


def _agent(actor: Actor) -> str:
    return actor.subagent or "main"


def _log(actor: Actor, path: str) -> str:
    return actor.session.path(os.path.join("reads", f"{crc32(os.fsencode(path.lower())):08x}"))


def _record(actor: Actor, path: str, agent: str, span: LinesRead) -> None:
    try:
        # A full disk may have left the last line unfinished.
        _append(actor, path, f"\n{agent} {span.first} {span.last} {span.total}\n")
    except OSError:
        pass  # The check finds that out for itself, and then only reminds.


def _append(actor: Actor, path: str, line: str) -> None:
    """In one write, since the client runs Reads, and so their hooks, in parallel."""
    with files.open_private(_log(actor, path)) as file:
        file.write(line.encode())
