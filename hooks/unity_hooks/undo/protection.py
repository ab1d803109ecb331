"""Making one command safe to run: a checkpoint of what it is known to risk, and the standing copy for the rest."""

from __future__ import annotations

import os

from unity_core.checkpoints import watch
from unity_core.checkpoints.running import Running, unlisted_path
from unity_core.checkpoints.store import Store
from unity_core.checkpoints.watch import Watch
from unity_hooks.undo import looking_back

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply

MAX_COMMAND = 1000
# Kept back from the hook's time, to write down what was saved until then.
RESERVE_SECONDS = 1.5


def arrange(event: Event, reply: Reply, current: Watch | None, *, has_risks: bool, watched: bool) -> str:
    """Gives what could not be saved, and why; "" if all is well. `current` is a standing copy that is up to date."""
    store = Store(event.project.root, event.config, event.trace.budget.seconds_left() - RESERVE_SECONDS)
    if not has_risks:
        _start(event, _standing_copy(event, reply, store, current), _running(event, store, watched=True))
        return ""
    from unity_hooks.undo.keeping import Keeper

    keeper, standing = Keeper(event, reply, store, current), None
    if watched or keeper.stakes.unforeseeable:
        keeper.standing = standing = _standing_copy(event, reply, store, current)
    if standing or keeper.has_work:
        running = _running(event, store, watched=bool(standing))
        if keeper.save(running) or standing:
            _start(event, standing, running)
    keeper.note_changes(watched=bool(standing))
    return keeper.problem


def _standing_copy(event: Event, reply: Reply, store: Store, current: Watch | None) -> Watch:
    folder = event.project.work_root
    last = Running.read(unlisted_path(looking_back.actor_of(event)))
    if last or os.path.exists(watch.file_of(store, folder, "due")):
        from unity_core.checkpoints import background

        if last and (last.root, last.folder) == (store.root, folder) and background.is_quick_to_list(folder):
            background.catch_up_after(store, last)
            current = None
        if background.catch_up(store, folder):
            current = None
    if not current or not current.is_of(store, folder):
        current = watch.up_to_date(store, folder)
    if current.unannounced:
        from unity_core.checkpoints.naming import shown_path

        names = ", ".join(shown_path(path, folder) for path in current.unannounced)
        reply.notices.append(f"Unity: too large to keep safe from scripts, and not in git: {names}.")
        with store:
            current = Watch(store, folder)
            current.announced = current.left_out
            current.write(is_complete=False)
    return current


def _running(event: Event, store: Store, *, watched: bool) -> Running:
    from unity_core import secrets

    command = secrets.mask(event.command[: 16 * MAX_COMMAND], event.project)[:MAX_COMMAND].strip()
    session = str(event.data.get("session_id") or "")
    running = Running(looking_back.actor_of(event), store.root, event.project.work_root, session, command)
    running.watched, running.last_id = watched, store.last_id
    running.stashes = any(call.name == "git" and call.args[:1] == ["stash"] for call in event.trace.calls)
    detaches = event.command.rstrip().endswith("&") or event.tool_name == "Monitor"
    running.in_background = detaches or bool(event.tool_input.get("run_in_background"))
    return running


def _start(event: Event, standing: Watch | None, running: Running) -> None:
    tool_use_id = str(event.data.get("tool_use_id") or "")
    try:
        running.write()
        if standing and standing.is_large and tool_use_id and os.path.isfile(event.transcript):
            from unity_core.checkpoints import background

            background.list_after(running, event.transcript, tool_use_id)
    except OSError:
        return  # All is saved by now, and on a full disk the command may be the one that makes room.
