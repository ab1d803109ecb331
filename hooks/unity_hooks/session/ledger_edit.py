"""Noticing a task that is started or closed by editing the ledger, so that its usage is charged to it."""

from __future__ import annotations

import os

from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    if not event.edited_path.lower().endswith(".md"):
        return

    from unity_core.ledger import FILE_NAMES

    if os.path.basename(event.edited_path).lower() in map(str.lower, FILE_NAMES.values()) and event.project.installed:
        from unity_core.usage.timeline import observe

        observe(event.session)
