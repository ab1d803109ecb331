"""Before YOLO edits a file: if someone else has just changed it, it is no longer YOLO's to commit."""

from __future__ import annotations

import os

from unity_core.session import yolo
from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    if event.edited_path and not event.rehearsal and yolo.is_on(event.session) and event.config.get("yolo.commit"):
        from unity_hooks.yolo.ownership import Ownership

        ownership, path = Ownership(event.session), os.path.realpath(event.edited_path)
        if path not in ownership.ledger_files():
            ownership.check_before_edit(path)
