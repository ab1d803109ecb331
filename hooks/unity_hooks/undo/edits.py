"""Around the file tools: what they change is no shell command's doing, and is watched from then on."""

from __future__ import annotations

import os

from unity_hooks.undo import looking_back

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    if event.rehearsal:
        return
    if event.name == "PostToolUse" and (edited := event.edited_path or event.tool_input.get("notebook_path")):
        _note(event, os.path.realpath(str(edited)))
    else:
        looking_back.at_last_command(event, reply)


def _note(event: Event, path: str) -> None:
    from unity_core.checkpoints import running, watch
    from unity_core.checkpoints.store import Store

    folder, store = event.project.work_root, Store(event.project.root, seconds=looking_back.SECONDS)
    watch.note_touched(store, folder, [path])
    if store.exists and any(each.watched and each.folder == folder for each in running.all_running()):
        # Another session's program is running now, and could take the edit before any hook has saved it.
        watch.up_to_date(store, folder)
