"""Noticing a task that is added, started or closed by editing the ledger, so that it counts as the session's."""

from __future__ import annotations

import os

from unity_core.ledger import FILE_NAMES
from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    if os.path.basename(event.edited_path).lower() in map(str.lower, FILE_NAMES.values()) and event.project.installed:
        from unity_core.ledger import actions
        from unity_core.usage.timeline import observe

        response = event.data.get("tool_response")
        before = response.get("originalFile") if isinstance(response, dict) else None
        ticked = actions.note_edit(event.project, event.session, event.edited_path, str(before)) if before else []
        unchecked = [task.id for task in ticked if task.tier != "decomposed"]
        if unchecked and event.config.get("verify.command"):
            reply.context.append(
                f"A ticked box is not verified. Run the project's check: `unity tasks done {unchecked[0]}`."
            )
        observe(event.session)
