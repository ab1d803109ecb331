"""Around the file tools: what they change is no shell command's doing, and is watched from then on."""

from unity_safety.action import Action, Verdict
from unity_safety.undo import looking_back


def judge(action: Action, verdict: Verdict) -> None:
    if not action.rehearsal:
        looking_back.at_last_command(action.actor, verdict)


def after(action: Action) -> None:
    from unity_safety.undo.checkpoints import running, settling, watch
    from unity_safety.undo.checkpoints.store import Store

    folder, store = action.project.work_root, Store(action.project.root, seconds=looking_back.SECONDS)
    watch.note_touched(store, folder, [action.real_path])
    if store.exists and any(each.watched and each.folder == folder for each in running.all_running()):
        # Another session's program is running now, and could take the edit before any hook has saved it.
        settling.up_to_date(store, folder)
