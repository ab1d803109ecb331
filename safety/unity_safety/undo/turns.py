"""At a turn's start and end: look back, save the files of `.claude/`, and bring the standing copy up to date."""

import os

from unity_core.system.locks import LockBusy
from unity_safety.action import Actor, Verdict
from unity_safety.undo import looking_back
from unity_safety.undo.checkpoints import own_files, settling
from unity_safety.undo.checkpoints.refreshing import SPARE_SECONDS, close_abandoned, refresh
from unity_safety.undo.checkpoints.running import all_running
from unity_safety.undo.checkpoints.store import CannotSave, Store


def at_start(actor: Actor, verdict: Verdict, *, of_session: bool) -> None:
    looking_back.tell_the_rest(actor, verdict)
    try:
        looking_back.at_last_command(actor, verdict)
        if actor.config.get("undo.enabled"):
            _prune(_save(actor, with_standing_copy=True, with_modes=True), others_too=of_session)
    except (CannotSave, LockBusy):
        return  # The next command that needs it carries on from here, and asks if it cannot.


def at_end(actor: Actor, verdict: Verdict, *, of_session: bool, has_background_tasks: bool) -> None:
    try:
        refreshed = looking_back.at_last_command(actor, verdict)
        if not has_background_tasks:  # Else a subagent's command may yet be running.
            _look_back_for_subagents(actor, verdict)
        if actor.config.get("undo.enabled"):
            _save(actor, with_standing_copy=not (refreshed or of_session))
    except (CannotSave, LockBusy):
        return


def at_end_of_subagent(actor: Actor, verdict: Verdict) -> None:
    """The client removes a subagent's worktree if git sees no change there, whatever ignored files it has."""
    try:
        refreshed = looking_back.at_last_command(actor, verdict)
        if not refreshed and actor.project.work_root != actor.project.root and actor.config.get("undo.enabled"):
            _save(actor, with_standing_copy=True)
    except (CannotSave, LockBusy):
        return


def _save(actor: Actor, *, with_standing_copy: bool, with_modes: bool = False) -> Store:
    with Store(actor.project.root, actor.config, looking_back.SECONDS) as store:
        own_files.save(store)
        store.note_landmarks()
        close_abandoned(store)
        if with_standing_copy and os.path.isdir(actor.project.work_root):
            refresh(store, actor.project.work_root, seconds=SPARE_SECONDS, with_modes=with_modes)
        settling.keep_within_limit(store)
    return store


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
    """No hook follows a subagent's last command, or a call that the user turned down."""
    for running in all_running():
        if running.session == actor.session_id and not running.lingering:
            looking_back.at(running, actor, verdict)
