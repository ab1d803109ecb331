"""Keeping the model told of a team's own LAWs, at a session's start and at each prompt.

Their lines stand in a file of their own beside the index. It is this machine's, so a new LAW changes no tracked file.
"""

from __future__ import annotations

import os

from unity_core import files, laws
from unity_core.project import OWN_INDEX, find_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply

HEADING = "# This project's own LAWs\n<!-- Unity writes this from .claude/laws/. -->\nThey bind like Unity's.\n"
STATE = "own-laws"


def run(event: Event, reply: Reply) -> None:
    if event.in_subagent:
        return
    lines = laws.one_liners(event.config.law_book.own, event.config)
    known = event.session.read(STATE).get("known", "")
    recorded = known
    if event.data.get("source") == "compact":
        known = lines  # The STABLE PREFIX has them.
    elif event.data.get("source") in ("startup", "clear"):
        # What the client loads depends on where the session started, not on where it has gone since.
        start = find_project(event.start_folder).work_root
        known = files.read_text(os.path.join(start, ".claude", OWN_INDEX)).removeprefix(HEADING).strip()

    if lines != known:
        reply.context.append(
            f"This project's own LAWs are now these, and bind like Unity's:\n{lines}"
            if lines
            else "None of this project's own LAWs is in force any more."
        )
    if lines != recorded:
        event.session.write(STATE, {"known": lines})
    try:
        _write_index(event.project.path(OWN_INDEX), lines)
    except OSError:
        pass  # Then each session is told as this one was.


def _write_index(path: str, lines: str) -> None:
    present, wanted = files.read_text(path), lines and f"{HEADING}{lines}\n"
    if wanted and wanted != present:
        files.write_atomic(path, wanted)
    elif present.startswith(HEADING) and not wanted:
        files.remove(path)
