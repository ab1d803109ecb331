"""At a turn's start and end: look back, save the files of `.claude/`, and bring the standing copy up to date."""

from __future__ import annotations

from unity_core.checkpoints import own_files, settling
from unity_core.checkpoints.running import all_running
from unity_core.checkpoints.store import Store
from unity_core.checkpoints.watch import Watch
from unity_hooks.undo import looking_back

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    refreshed = looking_back.at_last_command(event, reply)
    starts = event.name in ("SessionStart", "UserPromptSubmit")
    if starts:
        looking_back.tell_the_rest(event, reply)
    else:
        _look_back_for_subagents(event, reply)
    if not event.config.get("undo.enabled"):
        return
    folder, store = event.project.work_root, Store(event.project.root, event.config, looking_back.SECONDS)
    with store:
        own_files.save(store)
        store.note_landmarks()
        settling.close_abandoned(store)
        is_slow = (refreshed or Watch(store, folder)).is_slow_to_list()
        if not is_slow and not refreshed and event.name != "SessionEnd":
            settling.refresh(store, folder)
        settling.keep_within_limit(store)
        if event.name == "SessionStart":
            from unity_core.checkpoints import pruning

            if pruning.has_aged(store):
                pruning.prune(store, [])
    if is_slow and event.name == "UserPromptSubmit":
        from unity_core.checkpoints import background

        background.list_soon(store, folder)
    if event.name == "SessionStart":
        pruning.prune_others(store)


def _look_back_for_subagents(event: Event, reply: Reply) -> None:
    """No hook follows a subagent's last command. While one works in the background, its command may yet be running."""
    if not event.data.get("background_tasks"):
        for running in all_running():
            if running.session == event.data.get("session_id") and not running.lingering:
                looking_back.at(running, event, reply)
