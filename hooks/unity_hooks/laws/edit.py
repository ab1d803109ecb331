"""Before a file tool runs: put the change before the LAWs."""

from __future__ import annotations

from unity_core.laws.table import EDITED
from unity_hooks.laws import consent
from unity_hooks.laws.call import ToolCall, Write, name_in, plain
from unity_hooks.laws.judge import judge
from unity_hooks.laws.reads import target_of
from unity_hooks.shell.limits import Budget

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply

STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def run(event: Event, reply: Reply) -> None:
    if not (path := target_of(event)) or not event.project.installed:
        return
    write = _write_of(event, path)
    consent.check(event, reply, write)
    if write.name:
        call = ToolCall(event, Budget())
        call.add(write)
        judge(call, reply)


def after(event: Event, reply: Reply, path: str) -> None:
    """The file tool has run."""
    if (write := _write_of(event, path)).name:
        call = ToolCall(event, Budget())
        call.add(write)
        call.occasions.add(EDITED)
        judge(call, reply)


def _write_of(event: Event, path: str) -> Write:
    given, name = event.tool_input, name_in(event.project, path)
    if event.tool_name == "Write":
        write = Write("overwrite", path, name, lambda before: given.get("content") or "")
        write.fragments = lambda: ["", given.get("content") or ""]
        return write
    edits = given.get("edits") or [given]

    def text_after(text: str) -> str | None:
        for edit in edits:
            old, new = plain(edit.get("old_string") or ""), plain(edit.get("new_string") or "")
            old = _as_in(text, old)
            if old not in text or (text and not old) or "new_source" in edit:  # A notebook is edited by cell.
                return None
            text = text.replace(old, new, -1 if edit.get("replace_all") else 1)
        return text

    write = Write("edit", path, name, text_after)
    write.fragments = lambda: [
        "\n".join(edit.get("old_string") or "" for edit in edits),
        "\n".join(edit.get("new_string") or edit.get("new_source") or "" for edit in edits),
    ]
    return write


def _as_in(text: str, old: str) -> str:
    """The client finds the old text even where the file has curly quotes for its straight ones."""
    if old in text:
        return old
    start = text.translate(STRAIGHT_QUOTES).find(old.translate(STRAIGHT_QUOTES))
    return text[start : start + len(old)] if start >= 0 else old
