"""At a turn's start and end: look back, save the files of `.claude/`, and bring the standing copy up to date."""

from unity_core.system.locks import LockBusy
from unity_safety.action import Actor, Verdict
from unity_safety.undo import looking_back
from unity_safety.undo.checkpoints import own_files, settling
from unity_safety.undo.checkpoints.running import all_running
from unity_safety.undo.checkpoints.store import CannotSave, Store
from unity_safety.undo.checkpoints.watch import StandingCopy


def at_start(actor: Actor, verdict: Verdict, *, of_session: bool) -> None:
    looking_back.tell_the_rest(actor, verdict)
    try:
        refreshed = looking_back.at_last_command(actor, verdict)
        if store := _store_with_own_files(actor):
            if not _refresh(store, actor.project.work_root, refreshed) and not of_session:
                from unity_safety.undo.checkpoints import background

                background.list_soon(store, actor.project.work_root)
            _prune(store, others_too=of_session)
    except (CannotSave, LockBusy):
        return  # The next command that needs it carries on from here, and asks if it cannot.


def at_end(actor: Actor, verdict: Verdict, *, of_session: bool, has_background_tasks: bool) -> None:
    try:
        refreshed = looking_back.at_last_command(actor, verdict)
        if not has_background_tasks:  # Else a subagent's command may yet be running.
            _look_back_for_subagents(actor, verdict)
        if (store := _store_with_own_files(actor)) and not of_session:
            _refresh(store, actor.project.work_root, refreshed)
    except (CannotSave, LockBusy):
        return


def _store_with_own_files(actor: Actor) -> Store | None:
    """None if undo is off."""
    if not actor.config.get("undo.enabled"):
        return None
    store = Store(actor.project.root, actor.config, looking_back.SECONDS)
    with store:
        own_files.save(store)
        store.note_landmarks()
        if store.needs_pruning or any(each.root == store.root and each.is_abandoned for each in all_running()):
            settling.close_abandoned(store)
            settling.keep_within_limit(store)
    return store


def _refresh(store: Store, folder: str, refreshed: StandingCopy | None) -> bool:
    """Bring the standing copy up to date, unless the folder is too slow to list. Tells whether it is quick."""
    if (refreshed or StandingCopy(store, folder)).is_slow_to_list():
        return False
    if not refreshed:
        settling.up_to_date(store, folder)
    return True


def _prune(store: Store, *, others_too: bool) -> None:
    has_aged = store.has_aged
    if not has_aged and not others_too:
        return
    from unity_safety.undo.checkpoints import pruning

    if has_aged:
        with store:
            pruning.prune(store, [])
    if others_too:
        pruning.prune_others(store)


def _look_back_for_subagents(actor: Actor, verdict: Verdict) -> None:
    """No hook follows a subagent's last command."""
    for running in all_running():
        if running.session == actor.session_id and not running.lingering:
            looking_back.at(running, actor, verdict)
