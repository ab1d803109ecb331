"""What a command took of that which git held: clean files, branches, stashes, or the repository itself."""

import os
import stat
from collections.abc import Iterator

from unity_core.paths import is_within, lineage
from unity_core.worktree import changed_at
from unity_safety.undo.checkpoints import entries, refs
from unity_safety.undo.checkpoints.entries import COMMITTED, FILE, FOLDER, TOO_FRESH, Entry
from unity_safety.undo.checkpoints.listing import Checkout, Listing, tracked_file
from unity_safety.undo.checkpoints.repository import GitFailed
from unity_safety.undo.checkpoints.running import Running
from unity_safety.undo.checkpoints.standing import StandingCopy, names_in_file
from unity_safety.undo.checkpoints.store import MEGABYTE, Store

NO_HISTORY = "Unity keeps no copy of the repository"


def find(standing: StandingCopy, listing: Listing, suspect: Running) -> Iterator[Entry]:
    """Call it before the standing copy takes the listing's facts."""
    for name in standing.checkouts:
        checkout = listing.checkouts.get(name)
        for entry in _since(checkout, suspect) if checkout else _with_checkout(standing, name):
            if entry.kind == COMMITTED:
                entry.stamp, entry.mode = TOO_FRESH, standing.modes.get(standing.name_of(entry.path), 0)
            yield entry
    for name, mode in standing.modes.items():
        if stat.S_ISDIR(mode) and not os.path.lexists(standing.path_of(name)):
            yield Entry(standing.path_of(name), FOLDER, mode=stat.S_IMODE(mode))


def _since(checkout: Checkout, suspect: Running) -> Iterator[Entry]:
    repository, before = checkout.repository, checkout.before
    commit, was_unclean = before["commit"], {*before["changed"], *before["hidden"]}
    has_moved = commit != checkout.status.commit
    changes = [change for change in checkout.status.tracked if change.is_committed or has_moved]
    paths = [change.path for change in changes]
    if not suspect.rewrites_history:
        for entry in refs.dropped(repository, before["tips"], checkout.facts["tips"]):
            yield entry
            if entry.object_id == commit and has_moved:
                paths += repository.replaced_by("HEAD", checkout.pathspecs, commit)
    paths = [path for path in dict.fromkeys(paths) if repository.name_of(path) not in was_unclean]
    # Git also reports a file that is as it was, if the index or HEAD has changed under it.
    since = suspect.time * 1e9 - entries.COARSE_TICK_NS
    paths = [path for path in paths if not os.path.lexists(path) or changed_at(path) > since]
    if has_moved:
        paths = list(filter(repository.blobs(paths, commit).__contains__, paths)) if commit else []
    yield from (repository.entry_in(commit, path) for path in paths)


def _with_checkout(standing: StandingCopy, name: str) -> Iterator[Entry]:
    """For a checkout of which git can no longer say anything."""
    store, before = standing.store, standing.checkouts[name]
    top, repository = store.path_of(name), store.path_of(before["repository"])
    if is_gone(repository) and is_within(repository, standing.folder):
        yield entries.lost(repository, NO_HISTORY)
    was_unclean = {*before["changed"], *before["hidden"]}
    for tracked in names_in_file(tracked_file(standing, name)):
        path = os.path.normpath(os.path.join(top, tracked))
        if tracked not in was_unclean and not os.path.lexists(path):
            yield Entry(path, COMMITTED, before["commit"], repository=repository, name=tracked)


def is_gone(repository: str) -> bool:
    return not (os.path.exists(os.path.join(repository, "HEAD")) and os.path.isdir(os.path.join(repository, "objects")))


def set_aside_what_git_took(store: Store, listing: Listing, earlier: list[Entry]) -> None:
    """A version that the same command committed or stashed is no loss."""
    files = [entry for entry in earlier if entry.kind == FILE and not entry.aside and entry.size <= MEGABYTE]
    for checkout in listing.checkouts.values() if files else ():
        new_objects = _new_objects(checkout)
        for entry in files if new_objects else ():
            ids = entries.blob_ids(store.object_path(entry.content), like=next(iter(new_objects)))
            if not new_objects.isdisjoint(ids):
                entry.aside, entry.unsaved = True, False
    taken_in = {folder for entry in files if entry.aside for folder in lineage(entry.path)}
    if not taken_in:
        return
    needed = {folder for entry in earlier if not entry.aside and entry.kind != FOLDER for folder in lineage(entry.path)}
    for entry in earlier:
        entry.aside = entry.aside or (entry.path in taken_in and entry.path not in needed)


def _new_objects(checkout: Checkout) -> set[str]:
    before = {tip for _, tip, _ in checkout.before.get("tips", [])}
    new = {tip for _, tip, _ in checkout.facts["tips"]} - before
    revisions = "".join([*(f"{tip}\n" for tip in new), *(f"^{tip}\n" for tip in before)]).encode()
    try:
        options = ("--objects", "--no-object-names", "--stdin")
        return set(checkout.repository.ask("rev-list", *options, stdin=revisions).decode().split()) if new else set()
    except GitFailed:
        return set()
