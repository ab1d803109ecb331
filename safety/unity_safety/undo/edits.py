"""The tools that change a part of a file. A plain undo passes them over, and `--path` reaches the earlier text."""

import os

from unity_core.errors import UnityError
from unity_safety.action import Action, Verdict
from unity_safety.undo import looking_back
from unity_safety.undo.checkpoints import entries, settling
from unity_safety.undo.checkpoints.checkpoint import EDIT, Checkpoint
from unity_safety.undo.checkpoints.naming import shown_path
from unity_safety.undo.checkpoints.standing import note_written
from unity_safety.undo.checkpoints.store import Store


def save(action: Action, verdict: Verdict) -> None:
    """The call itself says which text goes, so a failure is told, and is no reason for a question."""
    path, folder = action.real_path, action.project.work_root
    store = Store(action.project.root, action.config, looking_back.SECONDS)
    shown, why = shown_path(path, folder), ""
    try:
        note_written(store, folder, [path])
        if os.path.isfile(path):
            saved = Checkpoint(store, folder, EDIT, f"{action.tool} {shown}", action.actor.session_id)
            saved.client = action.actor.client.name
            with store:
                why = _keep(saved, path)
    except UnityError as error:
        why = error.problem.removesuffix(".")
    except OSError as error:
        why = f"the store cannot be written ({error.strerror})"
    if why:
        verdict.notices.append(f"Unity has no copy of {shown} from before this edit, as {why}.")


def _keep(saved: Checkpoint, path: str) -> str:
    store = saved.store
    if not (entry := entries.capture(store, path)):
        return ""
    entry.unsaved = entry.taken = entry.in_passing = saved.settled = True
    saved.write([entry])
    settling.keep_within_limit(store, saved)
    return "" if store.holds(entry.content, entry.size) else store.too_large
