"""Before a file tool runs: the LAWs about the file, and about what is written into it."""

from __future__ import annotations

import os

from unity_core.ledger import is_ledger_name
from unity_core.project import CONFIG, LAWS_FILE
from unity_hooks.event import Event, Reply
from unity_hooks.laws import reads
from unity_hooks.laws.rulings import Rulings

# Most edits hold none of these, and so never load the patterns of `content`.
CONTENT_HINTS = ("task", "todo", "user", "claude")
# The client guards .claude/ itself, except when it bypasses permissions.
RULE_FILES = (f".claude/{CONFIG}", f".claude/{LAWS_FILE}")


def run(event: Event, reply: Reply) -> None:
    path = reads.target_of(event)
    rulings = Rulings(event, reply)
    name = rulings.inside(path) if path else None
    if name is None:
        return
    edits = _edits(event)
    if (name.lower() in RULE_FILES or _touches_wiring(name, edits)) and event.project.installed:
        rulings.leave_to_user(name)
    if rulings.in_force("git-flow"):
        from unity_hooks.laws import git_flow

        git_flow.check_write(rulings, path)
    if os.path.lexists(path):
        reads.check(rulings, path)
    else:
        from unity_hooks.laws import new_paths

        new_paths.check(rulings, path)

    if is_ledger_name(name):
        from unity_hooks.laws import ledger

        ledger.check_edit(rulings, path, edits)
    elif any(hint in new.lower() for _, new, _ in edits for hint in CONTENT_HINTS):
        from unity_hooks.laws import content

        content.check(rulings, path, edits)


def _touches_wiring(name: str, edits: list[tuple[str | None, str, bool]]) -> bool:
    """Whether a change to the client's settings may switch Unity's hooks off."""
    local = name.lower() == ".claude/settings.local.json"
    return (local or name.lower() == ".claude/settings.json") and any(
        "disableAllHooks" in new or (local and ("unity-hook" not in new if old is None else "unity-hook" in old))
        for old, new, _ in edits
    )


def _edits(event: Event) -> list[tuple[str | None, str, bool]]:
    """Each change as (old text, new text, everywhere). Without an old text, the whole file is replaced."""
    given = event.tool_input
    if event.tool_name == "Write":
        return [(None, given.get("content") or "", False)]
    return [
        (edit.get("old_string") or "", edit.get("new_string") or edit.get("new_source") or "", edit.get("replace_all"))
        for edit in given.get("edits") or [given]
    ]
