"""Before a tool may write: what someone else has just changed is no longer YOLO's to commit."""

from __future__ import annotations

import os

from unity_core.session import yolo
from unity_hooks.event import Event, Reply
from unity_hooks.yolo.ownership import Ownership


def run(event: Event, reply: Reply) -> None:
    if event.rehearsal or reply.decision == "deny" or not event.config.get("yolo.commit"):
        return
    if event.edited_path:
        # They could not tell this edit from the work of a command that they are running.
        for session in yolo.others(event.session):
            Ownership(session).hold([os.path.realpath(event.edited_path)])
    if yolo.is_on(event.session):
        Ownership(event.session).look()
