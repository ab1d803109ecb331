"""What `unity undo`, `/undo` and the board do: list what was lost, preview an undo, and carry it out."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from itertools import islice

from unity_core import clients, file_kinds
from unity_core.config import binding
from unity_core.errors import UnityError
from unity_core.paths import is_within, is_within_any
from unity_core.project import Project, find_project
from unity_core.wording import clip
from unity_safety.config import SafetyConfig
from unity_safety.undo.checkpoints import checkpoint, settling, standing
from unity_safety.undo.checkpoints.checkpoint import COMMAND, EDIT, UNDO, Checkpoint
from unity_safety.undo.checkpoints.differences import differences
from unity_safety.undo.checkpoints.entries import ABSENT, FOLDER, REF, Entry
from unity_safety.undo.checkpoints.naming import shown_name, summary
from unity_safety.undo.checkpoints.planning import CHANGED_SINCE, Undo, UndoPlan, chosen_of, loss_of
from unity_safety.undo.checkpoints.planning import Loss as Loss
from unity_safety.undo.checkpoints.refreshing import SPARE_SECONDS, close_abandoned, refresh
from unity_safety.undo.checkpoints.restoring import is_as_wanted
from unity_safety.undo.checkpoints.running import all_running
from unity_safety.undo.checkpoints.sources import Scratch
from unity_safety.undo.checkpoints.store import CannotSave, Store, known_roots


def project_at(folder: str, *, named: bool = False) -> Project:
    """The project that a user in this folder means, also when its `.claude/`, or all of it, is gone."""
    folder = os.path.realpath(folder)
    project = find_project(folder)
    if project.installed and os.path.isdir(folder):
        return project
    roots = known_roots()
    if holding := [root for root in roots if is_within(folder, root)]:
        root = max(holding, key=len)
        return project if root == project.root else Project(root)
    gone = [root for root in roots if is_within(root, folder) and not os.path.exists(root)]
    return Project(gone[0]) if len(gone) == 1 and not named and not Store(project.root).exists else project


def place_of(path: str) -> str:
    """A path as checkpoints spell it: its folder is resolved, but a link at its end is itself meant."""
    folder, name = os.path.split(os.path.normpath(path))
    return os.path.join(os.path.realpath(folder), name)


def losses(project: Project, *, everything: bool = False, paths: Sequence[str] = ()) -> list[Loss]:
    """Newest first. `everything` adds what changed between commands, and what was saved but not destroyed."""
    return list(_losses(_open(project, by_hand_too=everything or bool(paths)), everything, paths))


def latest_losses(project: Project, limit: int) -> list[Loss]:
    """For the board, which asks often: this takes no lock, and writes nothing down."""
    return list(islice(_losses(Store(project.root), everything=False, paths=()), limit))


def stamp(project: Project) -> list[int]:
    """Changes whenever `latest_losses` may have. While a command runs, that is all the time."""
    store = Store(project.root)
    if any(each.root == store.root for each in all_running()):
        return [time.time_ns()]
    folder = store.path(checkpoint.FOLDER)
    return [os.stat(folder).st_mtime_ns] if os.path.isdir(folder) else []


def _losses(store: Store, everything: bool, paths: Sequence[str]) -> Iterator[Loss]:
    for each in checkpoint.load_all(store):
        if everything or paths or (each.cause in (COMMAND, UNDO) and (each.taken or not each.settled)):
            chosen = chosen_of(each, paths, named=everything)
            if chosen or (each.is_damaged and not paths):
                yield loss_of(each, chosen)


def preview(project: Project, number: int | None = None, paths: Sequence[str] = (), session: str = "") -> Undo:
    """Without a number it is the latest loss that is not yet undone, the session's own first. Paths are absolute."""
    with _plan(_open(project), project, number, paths, session) as plan:
        return plan.undo


def diff(project: Project, number: int, paths: Sequence[str] = ()) -> Iterator[str]:
    """Lines that show how an undo would change the files. Secrets in them are not masked."""
    with _plan(Store(project.root), project, number, paths, "") as plan:
        for entry in plan.wanted:
            yield from differences(entry, shown_name(entry, plan.source.folder), plan.sources.path_of.get(entry))


def undo(
    project: Project, number: int | None = None, paths: Sequence[str] = (), session: str = "", *, by_model: bool = False
) -> Undo:
    """With neither a number nor paths, it changes nothing if that would overwrite later work."""
    store = _open(project)
    if not store.exists:
        raise _nothing(store, paths)
    if not os.access(store.folder, os.W_OK):
        raise UnityError(
            f"The checkpoints in {store.folder} cannot be written from here, as in a sandbox.",
            state="No files were changed.",
            fix=f"The user can {_type_undo('')}",
        )
    with store, _plan(store, project, number, paths, session) as plan:
        if number is None and not paths:
            _refuse_over_later_work(plan.undo)
        if by_model:
            _refuse_older_settings(project, plan)
        _carry_out(store, plan, session)
        return plan.undo


def _refuse_over_later_work(planned: Undo) -> None:
    if later := [step.name for step in planned.steps if step.note == CHANGED_SINCE]:
        number = planned.loss.id
        raise UnityError(
            f"Undoing `{clip(planned.loss.command, 60)}` would overwrite later changes to {summary(later)}.",
            state="No files were changed.",
            fix=f"See them with `unity undo {number} --dry-run`. To go ahead, give the ID:  unity undo {number}",
        )


def _refuse_older_settings(project: Project, plan: UndoPlan) -> None:
    """They may be looser than those that the user has chosen since."""
    places = {*binding.paths(project), *binding.paths_of_other_clients(project)}
    for entry in plan.wanted:
        if entry.kind != FOLDER and is_within_any(entry.path, places):
            raise UnityError(
                f"This would change {entry.path}, which only the user may do.",
                state="No files were changed.",
                fix=f"Choose other files with --path, or ask the user to {_type_undo(f' {plan.source.id}')}",
            )


def _type_undo(arguments: str) -> str:
    if clients.calling_client() is clients.CLAUDE_CODE:
        return f"type:  /undo{arguments}"
    return f"type this in a terminal of their own:  unity undo{arguments}"


def _carry_out(store: Store, plan: UndoPlan, session: str) -> None:
    source = plan.source
    way_back = _save_present(store, plan, session)
    try:
        plan.restorer.apply()
    except OSError as error:
        raise UnityError(
            f"The undo stopped part-way: {error}",
            state="Nothing is lost, and no file is half written.",
            fix=f"Remove the cause, then run:  unity undo {source.id}",
        ) from None
    written = [entry for entry in plan.wanted if entry.kind not in (REF, ABSENT)]
    plan.leave_out([entry for entry in written if not is_as_wanted(entry, plan.sources)], "it changed again at once")
    plan.undo.saved_as = way_back.id or None
    # The files are back, even if a full disk keeps that from being written down.
    with contextlib.suppress(OSError):
        way_back.write(_as_left(way_back))
        source.is_reported = source.is_damaged
        source.write(_marked(plan))
        source.write_heading()


def _save_present(store: Store, plan: UndoPlan, session: str) -> Checkpoint:
    """If what is in the way cannot be saved, only what is missing comes back."""
    way_back = Checkpoint(store, plan.source.folder, UNDO, f"unity undo {plan.source.id}", session)
    way_back.settled = True
    try:
        way_back.write(plan.restorer.save_present())
        settling.keep_within_limit(store, way_back, plan.source)
    except (CannotSave, OSError) as error:
        problem = error.problem if isinstance(error, CannotSave) else error.strerror
        way_back.id = 0
        wanted = [entry for entry in plan.wanted if entry.kind != REF]
        taken = {file_kinds.database_of(entry.path) for entry in wanted if plan.restorer.in_place_of(entry)}
        blocked = [entry for entry in wanted if file_kinds.database_of(entry.path) in taken]
        if len(blocked) == len(plan.wanted):
            raise UnityError(
                f"What this would overwrite cannot be saved first: {problem}.",
                state="No files were changed.",
                fix="Make room, or move the present files aside, then run the command again.",
            ) from None
        plan.leave_out(blocked, f"what is there now cannot be saved first: {problem}")
    return way_back


def _as_left(way_back: Checkpoint) -> Iterator[Entry]:
    for entry in way_back.entries():
        settling.mark_taken(entry)
        yield entry


def _marked(plan: UndoPlan) -> Iterator[Entry]:
    done, missing = {entry.key for entry in plan.handled}, {entry.key for entry in plan.missing}
    for entry in plan.source.entries():
        if entry.key in missing or (entry.whole_folder and entry.taken and missing):
            entry.taken = entry.reported = True
        elif entry.key in done or (plan.is_whole and entry.taken and not entry.aside):
            entry.taken = entry.restored = True
        yield entry


def _open(project: Project, *, by_hand_too: bool = True) -> Store:
    """The store, with what has happened since the last hook written down."""
    store = Store(project.root, SafetyConfig.load(project) if project.installed else None)
    if not store.exists:
        return store
    # Reading still works on a full disk, or from the client's sandbox.
    with contextlib.suppress(OSError, CannotSave), store:
        folders = {folder for each in all_running() if each.root == store.root for folder in each.watched_folders}
        if by_hand_too:
            folders.add(project.work_root)
        for folder in sorted(folders):
            if os.path.exists(standing.file_of(store, folder, "json")):
                refresh(store, folder, seconds=SPARE_SECONDS)
        close_abandoned(store)
    return store


@contextlib.contextmanager
def _plan(store: Store, project: Project, number: int | None, paths: Sequence[str], session: str) -> Iterator[UndoPlan]:
    with Scratch() as scratch:
        if number is not None:
            source = checkpoint.load(store, number)
            if not source:
                state = "is damaged" if number in store.checkpoint_ids() else "does not exist"
                raise UnityError(f"There is no checkpoint {number} for {store.root}: it {state}.", fix=_SEE_THE_LIST)
            chosen = chosen_of(source, paths, named=True)
            if not chosen and not source.is_damaged:
                raise UnityError(f"Checkpoint {number} has nothing at {', '.join(paths)}.", fix=_SEE_THE_LIST)
            yield UndoPlan(source, chosen, paths, scratch)
            return
        for source in _candidates(store, project, session, any_cause=bool(paths)):
            chosen = chosen_of(source, paths, named=False)
            has_untold_damage = source.is_damaged and not source.is_reported and not paths
            if all(entry.restored or entry.reported for entry in chosen) and not has_untold_damage:
                continue
            plan = UndoPlan(source, chosen, paths, scratch)
            if plan.steps or has_untold_damage:
                yield plan
                return
        raise _nothing(store, paths)


_SEE_THE_LIST = "See what there is with:  unity undo --list --all"


def _candidates(store: Store, project: Project, session: str, *, any_cause: bool) -> list[Checkpoint]:
    """In the order in which an undo without an ID tries them: the latest first, a session's own before others."""
    found = [each for each in checkpoint.load_all(store) if each.cause != UNDO]
    found.sort(key=lambda each: each.time, reverse=True)
    if any_cause:
        return found
    here = [
        each
        for each in found
        if each.cause != EDIT
        and (each.taken or not each.settled)
        and (each.folder == project.work_root or not os.path.exists(each.folder))
    ]
    if not os.path.isdir(project.work_root) or not os.listdir(project.work_root):
        return here
    return sorted(here, key=lambda each: (each.cause != COMMAND, not session or each.session != session))


def _nothing(store: Store, paths: Sequence[str]) -> UnityError:
    if paths:
        return UnityError(f"No checkpoint has anything to bring back at {', '.join(paths)}.", fix=_SEE_THE_LIST)
    if store.exists:
        return UnityError(f"There is nothing to undo in {store.root}.", fix=_SEE_THE_LIST)
    gone = "".join(f"\n  unity undo --project {root}" for root in known_roots() if not os.path.exists(root))
    return UnityError(f"There are no checkpoints for {store.root}.", fix=gone and f"For a project that is gone:{gone}")
