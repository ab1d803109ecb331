"""An edit of a file that this agent has not been shown whole."""

import os
from functools import partial

from unity_safety.laws import STOPPING
from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_safety.laws.write import Write
from unity_workflow.laws import reads
from unity_workflow.laws.reads import LinesRead

CHUNK_LINES = 800
CHUNK_BYTES = 50_000  # Read fails past 25,000 tokens, and dense text has one for every two bytes.
MAX_LISTED = 12
MAX_NOTED = 200


def check(call: ToolCall, law: Ruling) -> None:
    for write in call.writes[:MAX_NOTED]:
        if not write.call:
            _check_file(call, law, write)
        elif write.destination:
            call.unless_refused.append(partial(reads.follow_move, call.action.actor, write.path, write.destination))
        elif not write.moved_from and (write.creates or write.kind == "overwrite"):
            call.unless_refused.append(partial(reads.exempt, call.action.actor, write.path))
        elif write.kind == "edit" and len(call.writes) == 1:
            _check_file(call, law, write)


def _check_file(call: ToolCall, law: Ruling, write: Write) -> None:
    actor, path = call.action.actor, write.path
    spans = reads.recorded(actor, path)
    if not os.path.isfile(path) or any(span.first == 1 and span.last >= span.total for span in spans):
        return
    from unity_workflow.laws.machine_made import is_machine_made

    limit = actor.config.get("read_before_edit.max_kilobytes") * 1024
    with open(path, "rb") as file:
        data = file.read(min(limit, os.path.getsize(path)) + 1)
    if not data.strip() or b"\0" in data:
        return  # Read has nothing to show.
    lines = data.removesuffix(b"\n").split(b"\n")
    last_line = reads.MANY if len(data) > limit else len(lines)
    # Read counts a final newline as one more line.
    spare = 1 if data.endswith(b"\n") or len(data) > limit else 0
    if not _gaps(spans, last_line, spare) or is_machine_made(path, write.name, data):
        return
    if not actor.client.read_tool:
        call.unless_refused.append(partial(reads.exempt, actor, path))  # Once is enough.
        return law.remind(f"If you have not read all of {path}, read it now, and check this edit.")
    from unity_workflow.laws import late_reads

    indivisible = len(data) if path.endswith(".ipynb") else max(map(len, lines))
    is_too_large = len(data) > limit or indivisible > CHUNK_BYTES
    may_refuse = law.mode in STOPPING and not write.call and not is_too_large
    for spans in late_reads.as_they_come(actor, path, patient=may_refuse and not call.action.rehearsal):
        if not (gaps := _gaps(spans, last_line, spare)):
            return

    if is_too_large:
        call.unless_refused.append(partial(reads.exempt, actor, path))  # Once is enough.
        law.remind(f"{path} is too large to read whole. Read around your change, and what uses it.")
    elif write.call:  # A one-line substitution is too often sound to refuse.
        law.remind(f"You have not read all of {path}. Read it, and check this edit.")
    elif not call.action.rehearsal and (why := reads.why_not_recorded(actor, path)):
        law.remind(
            f"Unity cannot record what you read ({why}: {actor.session.folder}), so this LAW is not checked. "
            "Read each file whole before you edit it, and tell the user."
        )
    else:
        ranges = [
            actor.client.read_lines.format(first=chunk[0], last=chunk[-1], count=len(chunk), skipped=chunk[0] - 1)
            for gap in gaps
            for chunk in _chunks(lines, gap)
        ]
        more = ", and so on to the end" if len(ranges) > MAX_LISTED else ""
        law.broken(
            f"You have not read the whole of {path}. "
            f"Use the {actor.client.read_tool} tool with {'; '.join(ranges[:MAX_LISTED])}{more}. Then repeat this edit."
        )


def _gaps(spans: list[LinesRead], last_line: int, spare: int) -> list[range]:
    """The lines that are left to read. Those that appeared after a reading are not asked for."""
    end = min([last_line, *(span.total - spare for span in spans)]) + 1
    gaps, unread = [], 1
    for span in sorted([*spans, LinesRead(end, end, 0)], key=lambda span: span.first):
        if unread < span.first <= end:
            gaps.append(range(unread, span.first))
        unread = max(unread, span.last + 1)
    return gaps


def _chunks(lines: list[bytes], gap: range) -> list[range]:
    """Ranges that Read will accept."""
    chunks, first, size = [], gap.start, 0
    for number in gap:
        size += len(lines[number - 1])
        if number > first and (size > CHUNK_BYTES or number - first == CHUNK_LINES):
            chunks.append(range(first, number))
            first, size = number, len(lines[number - 1])
    return [*chunks, range(first, gap.stop)]
