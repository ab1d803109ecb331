"""read-before-edit: record which lines each agent was shown, and check them before an edit."""

from __future__ import annotations

import os
from binascii import crc32

from unity_core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply
    from unity_hooks.laws.rulings import Rulings

LAW = "read-before-edit"
CHUNK_LINES = 800
CHUNK_BYTES = 50_000  # Read fails past 25,000 tokens, and dense text has one for every two bytes.
MAX_LISTED = 12
MAX_MOVED = 2000
EVERYONE = "*"

Span = tuple[int, int, int]  # First line, last line, and the file's lines at the time.
WHOLE = (1, 1, 1)
MANY = 10**9


def run(event: Event, reply: Reply) -> None:
    """After a file tool has run. This records even while the LAW is off, since it may be turned on at any time."""
    path = target_of(event)
    if not path or not event.project.installed:
        return
    if event.tool_name == "Write":
        exempt(event, path)
    elif event.tool_name == "Read":
        _record(event, path, _agent(event), _returned(event, path))


def target_of(event: Event) -> str:
    given = event.tool_input.get("file_path") or event.tool_input.get("notebook_path")
    return os.path.realpath(os.path.join(event.cwd, given)) if given else ""


def exempt(event: Event, path: str) -> None:
    _record(event, path, EVERYONE, WHOLE)


def follow_move(event: Event, source: str, destination: str) -> None:
    """What was read of a file, or of those in a folder, holds under the new name."""
    from itertools import islice

    inside = (os.path.join(folder, name) for folder, _, names in os.walk(source) for name in names)
    for path in (source, *islice(inside, MAX_MOVED)):
        if readings := files.read_text(_log(event, path)):
            files.write_atomic(_log(event, destination + path.removeprefix(source)), readings)


def check(rulings: Rulings, path: str, in_shell: bool = False) -> None:
    event = rulings.event
    if not rulings.in_force(LAW) or not os.path.isfile(path):
        return
    spans = _spans(event, path)
    if any(first == 1 and last >= total for first, last, total in spans):
        return
    limit = event.config.get("read_before_edit.max_kilobytes") * 1024
    with open(path, "rb") as file:
        data = file.read(min(limit, os.path.getsize(path)) + 1)
    if not data.strip() or b"\0" in data:
        return  # Read has nothing to show.
    lines = data.removesuffix(b"\n").split(b"\n")
    # Read counts a final newline as one more line. Lines that appeared after the reading are not asked for.
    needed = [total - (data.endswith(b"\n") or len(data) > limit) for _, _, total in spans]
    indivisible = len(data) if path.endswith(".ipynb") else max(map(len, lines))
    if len(data) > limit or indivisible > CHUNK_BYTES:
        if not spans or _gaps(spans, min(needed)):
            exempt(event, path)  # Once is enough.
            rulings.remind(LAW, f"{path} is too large to read whole. Read around your change, and what uses it.")
    elif gaps := _gaps(spans, min([len(lines), *needed])):
        if in_shell:  # A one-line substitution is too often sound to refuse.
            return rulings.remind(LAW, f"You have not read all of {path}. Read it, and check this edit.")
        calls = [f"offset={first} limit={count}" for gap in gaps for first, count in _chunks(lines, *gap)]
        more = ", and so on to the end" if len(calls) > MAX_LISTED else ""
        rulings.broken(
            LAW,
            f"You have not read the whole of {path}. "
            f"Use the Read tool with {'; '.join(calls[:MAX_LISTED])}{more}. Then repeat this edit.",
        )


def _returned(event: Event, path: str) -> Span:
    response = event.data.get("tool_response")
    response = response if isinstance(response, dict) else {}
    shown = response.get("file") or {}
    if "totalLines" in shown:
        return shown["startLine"], shown["startLine"] + shown["numLines"] - 1, shown["totalLines"]
    if response.get("type") != "file_unchanged":
        return WHOLE  # An image or a notebook.
    # Read will not resend what the model has, perhaps from before a fork. Without a range, it may have been cut short.
    first, count = max(1, event.tool_input.get("offset") or 1), event.tool_input.get("limit")
    earlier = _spans(event, path)
    return earlier[0] if earlier and first == 1 and not count else (first, first + (count or MANY) - 1, MANY)


def _gaps(spans: list[Span], last_needed: int) -> list[tuple[int, int]]:
    gaps, reached = [], 0
    for first, last, _ in sorted([*spans, (last_needed + 1, last_needed + 1, 0)]):
        if reached + 1 < first <= last_needed + 1:
            gaps.append((reached + 1, first - 1))
        reached = max(reached, last)
    return gaps


def _chunks(lines: list[bytes], first: int, last: int) -> list[tuple[int, int]]:
    """Offsets and limits that Read will accept."""
    chunks, size = [], 0
    for number in range(first, last + 1):
        size += len(lines[number - 1])
        if number > first and (size > CHUNK_BYTES or number - first == CHUNK_LINES):
            chunks.append((first, number - first))
            first, size = number, len(lines[number - 1])
    return [*chunks, (first, last - first + 1)]


def _agent(event: Event) -> str:
    return str(event.data.get("agent_id") or "main")


def _log(event: Event, path: str) -> str:
    return event.session.path(os.path.join("reads", f"{crc32(os.fsencode(path.lower())):08x}"))


def _record(event: Event, path: str, agent: str, span: Span) -> None:
    """One appended line per reading, since the client runs Reads, and so their hooks, in parallel."""
    log = _log(event, path)
    os.makedirs(os.path.dirname(log), exist_ok=True)
    with open(log, "ab", buffering=0) as file:
        file.write(f"{agent} {span[0]} {span[1]} {span[2]}\n".encode())


def _spans(event: Event, path: str) -> list[Span]:
    rows = [line.split() for line in files.read_text(_log(event, path)).splitlines()]
    mine = [
        row for row in rows if len(row) == 4 and row[0] in (EVERYONE, _agent(event)) and "".join(row[1:]).isdecimal()
    ]
    return [(int(first), int(last), int(total)) for _, first, last, total in mine]
