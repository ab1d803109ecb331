"""What `unity undo`, `/undo` and the board do: list what was lost, preview an undo, and carry it out."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import islice

from unity_core.config import binding
from unity_core.errors import UnityError
from unity_core.paths import is_within, is_within_any
from unity_core.project import Project, find_project
from unity_core.worktree import look, stamp_of
from unity_safety.config import SafetyConfig
from unity_safety.undo.checkpoints import checkpoint, settling, watch
from unity_safety.undo.checkpoints.checkpoint import BETWEEN, COMMAND, UNDO, Checkpoint
from unity_safety.undo.checkpoints.differences import differences
from unity_safety.undo.checkpoints.entries import FOLDER, REF, Entry
from unity_safety.undo.checkpoints.listing import Listing
from unity_safety.undo.checkpoints.naming import shown_name
from unity_safety.undo.checkpoints.planning import Loss as Loss
from unity_safety.undo.checkpoints.planning import Undo, UndoPlan, chosen_of, loss_of
from unity_safety.undo.checkpoints.running import HOUR, all_running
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
        if everything or paths or (each.cause != BETWEEN and (each.taken or not each.settled)):
            chosen = chosen_of(each, paths, named=everything)
            if chosen:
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
    store = _open(project)
    if not store.exists:
        raise _nothing(store, paths)
    if not os.access(store.folder, os.W_OK):
        raise UnityError(
            f"The checkpoints in {store.folder} cannot be written from here, as in the client's sandbox.",
            state="No files were changed.",
            fix="Type /undo in the session, or run `unity undo` in a terminal of your own.",
        )
    with store, _plan(store, project, number, paths, session) as plan:
        if by_model:
            _refuse_older_settings(project, plan)
        if plan.wanted:
            _carry_out(store, plan, session)
        return plan.undo


def _refuse_older_settings(project: Project, plan: UndoPlan) -> None:
    """They may be looser than those that the user has chosen since."""
    places = set(binding.paths(project))
    for entry in plan.wanted:
        if entry.kind != FOLDER and is_within_any(entry.path, places):
            raise UnityError(
                f"This would change {entry.path}, which only the user may do.",
                state="No files were changed.",
                fix=f"Choose other files with --path, or ask the user to type:  /undo {plan.source.id}",
            )


def _carry_out(store: Store, plan: UndoPlan, session: str) -> None:
    source = plan.source
    way_back = Checkpoint(store, source.folder, UNDO, f"unity undo {source.id}", session)
    way_back.settled = True
    try:
        way_back.write(plan.restorer.save_present())
        settling.keep_within_limit(store, way_back, source)
    except (CannotSave, OSError) as error:
        problem = error.problem if isinstance(error, CannotSave) else error.strerror
        raise UnityError(
            f"What this would overwrite cannot be saved first: {problem}.",
            state="No files were changed.",
            fix="Make room, or move the present files aside, then run the command again.",
        ) from None
    watch.note_touched(store, source.folder, [entry.path for entry in plan.wanted if entry.kind != REF])
    try:
        plan.restorer.apply()
    except OSError as error:
        raise UnityError(
            f"The undo stopped part-way: {error}",
            state="Nothing is lost, and no file is half written.",
            fix=f"Remove the cause, then run:  unity undo {source.id}",
        ) from None
    plan.undo.saved_as = way_back.id or None
    way_back.write(_as_left(way_back))
    done = {(entry.path, entry.name) for entry in plan.handled}
    source.write(_marked_restored(source, done, whole=plan.is_whole))


def _as_left(way_back: Checkpoint) -> Iterator[Entry]:
    for entry in way_back.entries():
        entry.after = stamp_of(look(entry.path))
        yield entry


def _marked_restored(source: Checkpoint, done: set[tuple[str, str]], *, whole: bool) -> Iterator[Entry]:
    for entry in source.entries():
        if (entry.path, entry.name) in done or (whole and entry.taken):
            entry.taken = entry.restored = True
        yield entry


def _open(project: Project, *, by_hand_too: bool = True) -> Store:
    """The store, with what has happened since the last hook written down."""
    store = Store(project.root, SafetyConfig.load(project) if project.installed else None)
    if not store.exists:
        return store
    # Reading still works on a full disk, or from the client's sandbox.
    with contextlib.suppress(OSError, CannotSave), store:
        folders = {each.folder for each in all_running() if each.root == store.root and each.watched}
        if by_hand_too:
            folders.add(project.work_root)
        for folder in folders:
            if watch.StandingCopy(store, folder).listed:
                settling.refresh(store, folder, listing=Listing(store, folder))
        settling.close_abandoned(store)
    return store


@contextlib.contextmanager
def _plan(store: Store, project: Project, number: int | None, paths: Sequence[str], session: str) -> Iterator[UndoPlan]:
    with tempfile.TemporaryDirectory(prefix="unity-undo-") as scratch:
        if number is not None:
            source = checkpoint.load(store, number)
            if not source:
                raise UnityError(f"There is no checkpoint {number} for {store.root}.", fix=_SEE_THE_LIST)
            if not (chosen := chosen_of(source, paths, named=True)):
                raise UnityError(f"Checkpoint {number} has nothing at {', '.join(paths)}.", fix=_SEE_THE_LIST)
            yield UndoPlan(source, chosen, paths, scratch)
            return
        for source in _candidates(store, project, session, any_cause=bool(paths)):
            chosen = chosen_of(source, paths, named=False)
            if all(entry.restored for entry in chosen):
                continue
            if (plan := UndoPlan(source, chosen, paths, tempfile.mkdtemp(dir=scratch))).undo.steps:
                yield plan
                return
        raise _nothing(store, paths)


_SEE_THE_LIST = "See what there is with:  unity undo --list --all"


def _candidates(store: Store, project: Project, session: str, *, any_cause: bool) -> list[Checkpoint]:
    """In the order in which a plain `unity undo` tries them."""
    here = [
        each
        for each in checkpoint.load_all(store)
        if each.cause != UNDO
        and (each.taken or not each.settled)
        and (any_cause or each.folder == project.work_root or not os.path.exists(each.folder))
    ]
    here.sort(key=_rank, reverse=True)
    if not os.path.isdir(project.work_root) or not os.listdir(project.work_root):
        return here
    return sorted(here, key=lambda each: (each.cause != COMMAND, not session or each.session != session))


def _rank(each: Checkpoint) -> float:
    """What changed only in passing must not bury a real loss just before it."""
    if each.in_passing:
        return each.time - HOUR
    return each.time


def _nothing(store: Store, paths: Sequence[str]) -> UnityError:
    if paths:
        return UnityError(f"No checkpoint has anything to bring back at {', '.join(paths)}.", fix=_SEE_THE_LIST)
    if store.exists:
        return UnityError(f"There is nothing to undo in {store.root}.", fix=_SEE_THE_LIST)
    gone = "".join(f"\n  unity undo --project {root}" for root in known_roots() if not os.path.exists(root))
    return UnityError(f"There are no checkpoints for {store.root}.", fix=gone and f"For a project that is gone:{gone}")
