"""Keeping the model told of a team's own LAWs, at a session's start and at each prompt.

Their lines stand in a file of their own beside the index. It is this machine's, so a new LAW changes no tracked file.
"""

import os

from unity_core import files
from unity_core.project import OWN_INDEX, find_project
from unity_safety import laws
from unity_safety.action import Actor, Verdict

HEADING = "# This project's own LAWs\n<!-- Unity writes this from .claude/laws/. -->\nThey bind like Unity's.\n"
STATE = "own-laws"


def tell(actor: Actor, verdict: Verdict, source: str) -> None:
    """`source` says how a session starts, and is empty at a prompt."""
    if actor.subagent and source != "compact":
        return
    if source == "startup" and (branch := actor.project.laws_branch):
        verdict.notices.append(
            f"Unity: this branch is older than Unity, so the LAWs and settings of {branch} hold here."
        )
    lines = laws.one_liners(actor.config.law_book.own, actor.config)
    known = actor.session.read(STATE).get("known", "")
    recorded = known
    if source in ("startup", "clear", "compact"):
        # What the client loads depends on where the session started, not on where it has gone since.
        start = find_project(actor.start_folder).work_root
        known = files.read_text(os.path.join(start, ".claude", OWN_INDEX)).removeprefix(HEADING).strip()

    if lines != known:
        verdict.context.append(
            f"This project's own LAWs are now these, and bind like Unity's:\n{lines}"
            if lines
            else "None of this project's own LAWs is in force any more."
        )
    if lines != recorded and not actor.subagent:
        actor.session.write(STATE, {"known": lines})
    try:
        _write_index(actor.project.path(OWN_INDEX), lines)
    except OSError:
        pass  # Then each session is told as this one was.


def _write_index(path: str, lines: str) -> None:
    present, wanted = files.read_text(path), lines and f"{HEADING}{lines}\n"
    if wanted and wanted != present:
        files.write_atomic(path, wanted)
    elif present.startswith(HEADING) and not wanted:
        files.remove(path)
