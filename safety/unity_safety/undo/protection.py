"""Making one call safe to run: a checkpoint of what it is known to risk, and the standing copy for the rest."""

from __future__ import annotations

import os

from unity_core import git, secrets
from unity_core.paths import is_within
from unity_safety.action import RUN, WRITE, Action, Verdict
from unity_safety.undo import name_of_call
from unity_safety.undo.checkpoints.running import Running
from unity_safety.undo.checkpoints.standing import StandingCopy, note_written
from unity_safety.undo.checkpoints.store import Store

MAX_COMMAND = 1000
# Kept back from the hook's time, to write down what was saved until then.
RESERVE_SECONDS = 1.5
REWRITING = {"rebase", "--amend", "reset", "stash", "pull"}


def arrange(
    action: Action, verdict: Verdict, seconds: float, fresh: list[StandingCopy], *, has_risks: bool, watched: bool
) -> str:
    """Gives what could not be saved, and why; "" if all is well. The `fresh` standing copies are up to date."""
    store = Store(action.project.root, action.config, seconds - RESERVE_SECONDS)
    running = Running(
        name_of_call(action.actor, action.id), store.root, action.project.work_root, action.actor.session_id
    )
    stakes, problems, is_saved = None, [], False
    if has_risks:
        from unity_safety.undo.stakes import Stakes

        stakes = Stakes(action)
    if watched or (stakes and stakes.unforeseeable):
        running.watched, running.entered = True, _other_checkouts(action)
        problems += _refresh(store, running.watched_folders, fresh, verdict)
    has_named = bool(stakes and (stakes.needed or stakes.wanted or stakes.git_risks))
    if running.watched or has_named:
        _describe(action, running, store)
    if stakes and has_named:
        from unity_safety.undo.keeping import Keeper

        keeper = Keeper(stakes, verdict, store)
        is_saved = keeper.save(running)
        problems.append(keeper.problem)
    try:
        if is_saved or running.watched:
            running.write()
        if stakes:
            note_written(store, running.folder, sorted(stakes.written - stakes.deleted))
    except OSError:
        pass  # All is saved by now, and on a full disk the command may be the one that makes room.
    return "; ".join(filter(None, problems))


def _refresh(store: Store, folders: list[str], fresh: list[StandingCopy], verdict: Verdict) -> list[str]:
    from unity_safety.undo.checkpoints.refreshing import refresh

    usable = {each.folder: each for each in fresh if (each.store.root, each.limit) == (store.root, store.max_bytes)}
    problems = []
    with store:
        for folder in folders:
            standing = usable.get(folder) if len(folders) == 1 else None
            if not standing or standing.due():
                standing = refresh(store, folder)
            if standing.due() or standing.wants_room or standing.unannounced():
                from unity_safety.undo import announcing

                problems.append(announcing.what_is_not_copied(StandingCopy(store, folder), folders[0], verdict))
    return problems


def _other_checkouts(action: Action) -> list[str]:
    """Those in which the command runs a program, or git."""
    if action.kind == WRITE:
        return []
    from unity_shell.call import READS
    from unity_shell.effects import GitEffect

    trace, own = action.trace, action.project.work_root
    entered = {call.cwd for call in trace.known_calls() if call.footprint != READS or call.script}
    entered |= {effect.folder for effect in trace.of(GitEffect)}
    found = set()
    for folder in {os.path.realpath(each) for each in entered if each and os.path.isdir(each)}:
        checkout = git.checkout_root(folder)
        is_watched = is_within(folder, own) and not (checkout and _is_linked_worktree_in(checkout, own))
        # A repository of dotfiles would make the whole home folder one to watch.
        if checkout and not is_watched and not is_within(os.path.realpath(trace.home), checkout):
            found.add(checkout)
    return sorted(found)


def _is_linked_worktree_in(checkout: str, folder: str) -> bool:
    return checkout != folder and is_within(checkout, folder) and git.main_checkout(checkout) != checkout


def _describe(action: Action, running: Running, store: Store) -> None:
    running.last_id = store.last_id
    running.command, running.agent = title_of(action), action.actor.client.name
    running.in_background = action.in_background or action.command.rstrip().endswith("&")
    if os.path.isfile(transcript := action.actor.transcript):
        running.transcript, running.call_id = transcript, action.id
        running.transcript_size = os.path.getsize(transcript)
    if action.kind != WRITE:
        from unity_shell.call import READS

        calls = action.trace.calls
        is_plain = not (action.is_opaque or action.trace.problem or any(call.script for call in calls))
        others = [call for call in calls if call.name != "git" and call.footprint != READS]
        running.runs_only_git = is_plain and not others
        running.rewrites_history = any(call.name == "git" and REWRITING.intersection(call.args) for call in calls)


def title_of(action: Action) -> str:
    """What a checkpoint calls it."""
    if action.kind == WRITE:
        title = f"{action.tool} {action.real_path.removeprefix(os.path.join(action.project.work_root, ''))}"
    else:
        title = action.command if action.kind == RUN else f"{action.tool} {action.arguments or action.command}"
    return secrets.mask(title[: 16 * MAX_COMMAND], action.project)[:MAX_COMMAND].strip()
