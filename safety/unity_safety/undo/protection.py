"""Making one command safe to run: a checkpoint of what it is known to risk, and the standing copy for the rest."""

import os

from unity_safety.action import Action, Verdict
from unity_safety.undo import looking_back
from unity_safety.undo.checkpoints import settling, watch
from unity_safety.undo.checkpoints.naming import shown_path
from unity_safety.undo.checkpoints.running import Running, unlisted_path
from unity_safety.undo.checkpoints.store import Store
from unity_safety.undo.checkpoints.watch import StandingCopy

MAX_COMMAND = 1000
# Kept back from the hook's time, to write down what was saved until then.
RESERVE_SECONDS = 1.5


def arrange(action: Action, verdict: Verdict, current: StandingCopy | None, *, has_risks: bool, watched: bool) -> str:
    """Gives what could not be saved, and why; "" if all is well. `current` is a standing copy that is up to date."""
    store = Store(action.project.root, action.config, action.trace.budget.seconds_left() - RESERVE_SECONDS)
    if not has_risks:
        _start(action, _standing_copy(action, verdict, store, current), _running(action, store, watched=True))
        return ""
    from unity_safety.undo.keeping import Keeper

    keeper, standing = Keeper(action, verdict, store, current), None
    if watched or keeper.stakes.unforeseeable:
        keeper.standing = standing = _standing_copy(action, verdict, store, current)
    if standing or keeper.has_work:
        running = _running(action, store, watched=bool(standing))
        if keeper.save(running) or standing:
            _start(action, standing, running)
    keeper.note_changes(watched=bool(standing))
    return keeper.problem


def _standing_copy(action: Action, verdict: Verdict, store: Store, current: StandingCopy | None) -> StandingCopy:
    folder = action.project.work_root
    last = Running.read(unlisted_path(looking_back.name_of(action.actor)))
    if last or os.path.exists(watch.file_of(store, folder, "due")):
        from unity_safety.undo.checkpoints import background

        if last and (last.root, last.folder) == (store.root, folder) and background.is_quick_to_list(folder):
            background.catch_up_after(store, last)
            current = None
        if background.catch_up(store, folder):
            current = None
    if not current or not current.is_of(store, folder):
        current = settling.up_to_date(store, folder)
    if current.unannounced:
        names = ", ".join(shown_path(path, folder) for path in current.unannounced)
        verdict.notices.append(f"Unity: too large to keep safe from scripts, and not in git: {names}.")
        with store:
            current = StandingCopy(store, folder)
            current.announced = current.left_out
            current.write(is_complete=False)
    return current


def _running(action: Action, store: Store, *, watched: bool) -> Running:
    from unity_core import secrets

    command = secrets.mask(action.command[: 16 * MAX_COMMAND], action.project)[:MAX_COMMAND].strip()
    running = Running(
        looking_back.name_of(action.actor), store.root, action.project.work_root, action.actor.session_id, command
    )
    running.watched, running.last_id = watched, store.last_id
    running.stashes = any(call.name == "git" and call.args[:1] == ["stash"] for call in action.trace.calls)
    running.in_background = action.in_background or action.command.rstrip().endswith("&")
    return running


def _start(action: Action, standing: StandingCopy | None, running: Running) -> None:
    try:
        running.write()
        if standing and standing.is_large and action.id and os.path.isfile(action.actor.transcript):
            from unity_safety.undo.checkpoints import background

            background.list_after(running, action.actor.transcript, action.id)
    except OSError:
        return  # All is saved by now, and on a full disk the command may be the one that makes room.
