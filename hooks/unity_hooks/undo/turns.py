"""At a turn's start and end: look back, save the files of `.claude/`, and bring the standing copy up to date."""

from __future__ import annotations

from unity_core.checkpoints import own_files, watch
from unity_core.checkpoints.running import all_running
from unity_core.checkpoints.store import CannotSave, Store
from unity_core.checkpoints.watch import Watch
from unity_core.system.locks import LockBusy
from unity_hooks.undo import looking_back

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    starts = event.name in ("SessionStart", "UserPromptSubmit")
    if starts:
        looking_back.tell_the_rest(event, reply)
    try:
        refreshed = looking_back.at_last_command(event, reply)
        if not starts:
            _look_back_for_subagents(event, reply)
        if event.config.get("undo.enabled"):
            store = Store(event.project.root, event.config, looking_back.SECONDS)
            _save(event, store, refreshed)
            if starts:
                _prune(store, others_too=event.name == "SessionStart")
    except (CannotSave, LockBusy):
        return  # The next command that needs it carries on from here, and asks if it cannot.


def _save(event: Event, store: Store, refreshed: Watch | None) -> None:
    folder = event.project.work_root
    with store:
        own_files.save(store)
        store.note_landmarks()
        if store.needs_pruning or any(each.root == store.root and each.is_abandoned for each in all_running()):
            from unity_core.checkpoints import settling

            settling.close_abandoned(store)
            settling.keep_within_limit(store)
    if event.name == "SessionEnd":
        return
    if not (refreshed or Watch(store, folder)).is_slow_to_list():
        if not refreshed:
            watch.up_to_date(store, folder)
    elif event.name == "UserPromptSubmit":
        from unity_core.checkpoints import background

        background.list_soon(store, folder)


def _prune(store: Store, *, others_too: bool) -> None:
    has_aged = store.has_aged
    if not has_aged and not others_too:
        return
    from unity_core.checkpoints import pruning

    if has_aged:
        with store:
            pruning.prune(store, [])
    if others_too:
        pruning.prune_others(store)


def _look_back_for_subagents(event: Event, reply: Reply) -> None:
    """No hook follows a subagent's last command. While one works in the background, its command may yet be running."""
    if not event.data.get("background_tasks"):
        for running in all_running():
            if running.session == event.data.get("session_id") and not running.lingering:
                looking_back.at(running, event, reply)
