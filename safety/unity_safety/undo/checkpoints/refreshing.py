"""The one way to notice change: ask git and the disk, and compare with the standing copy."""

import os

from unity_safety.undo.checkpoints.listing import Listing
from unity_safety.undo.checkpoints.renewable import WORK
from unity_safety.undo.checkpoints.running import Running, all_running
from unity_safety.undo.checkpoints.standing import StandingCopy
from unity_safety.undo.checkpoints.store import FOREVER, Store

# How long a hook copies files when no command is waiting for that.
SPARE_SECONDS = 2


def refresh(
    store: Store, folder: str, suspect: Running | None = None, *, seconds: float = FOREVER, with_modes: bool = False
) -> StandingCopy:
    """Call it with the store's lock. No version leaves the standing copy without going into a checkpoint.

    What has changed is put down to the suspect. What is not copied within `seconds` stays due.
    """
    for name in store.watched:
        if store.path_of(name) != folder and not os.path.isdir(store.path_of(name)):
            _refreshed(store, store.path_of(name), suspect, seconds, with_modes=False).remove()
    return _refreshed(store, folder, suspect, seconds, with_modes=with_modes)


def _refreshed(store: Store, folder: str, suspect: Running | None, seconds: float, *, with_modes: bool) -> StandingCopy:
    standing = StandingCopy(store, folder)
    listing = Listing(standing)
    differing = listing.differing()
    newly_written = [name for name in standing.written if name in standing.rows and standing.rows[name].worth != WORK]
    differing = list(dict.fromkeys(differing + newly_written))
    is_as_listed = (standing.checkouts, standing.unlisted) == (listing.facts, listing.unlisted)
    is_filled = not standing.due() and not standing.wants_room
    if standing.exists and is_as_listed and is_filled and not (differing or standing.written or with_modes):
        os.utime(standing.file("json"))  # Its age is the time since it was last of use.
        return standing
    from unity_safety.undo.checkpoints import blaming, filling

    blaming.take_changes(standing, listing, differing, suspect, with_modes=with_modes or not standing.exists)
    return filling.fill(standing, seconds)


def close_abandoned(store: Store) -> None:
    """Look back for the commands whose own hooks never will."""
    for running in all_running():
        if running.root == store.root and running.is_abandoned:
            from unity_safety.undo.checkpoints import settling

            for folder in [] if running.lingering else running.watched_folders:
                refresh(store, folder, running, seconds=SPARE_SECONDS)
            running.in_background = False
            closing = settling.checkpoint_of(store, running)
            closing.was_abandoned = True
            settling.close(closing, running)
