"""Carrying an edit of a memory template into the memory folder."""

from __future__ import annotations

import os

from unity_core import memory
from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    folder, name = os.path.split(event.edited_path)
    templates = event.project.path(memory.TEMPLATES)
    if not (event.project.installed and os.path.isdir(templates) and os.path.samefile(folder, templates)):
        return
    for note, state in memory.sync(event.project, only=name).items():
        if state == memory.CONFLICT:
            path = os.path.join(memory.memory_folder(event.project), note)
            message = f"{path} was changed in memory, so the edit to its template was not copied over it."
            reply.context.append(message)
            reply.notices.append(f"Unity: {message}")
