"""Putting each version that has left the standing copy into the checkpoint of whatever took it."""

import os
import zlib
from collections.abc import Iterator

from unity_core.worktree import changed_at
from unity_safety.undo.checkpoints import checkpoint, entries, git_losses, modes, settling
from unity_safety.undo.checkpoints.checkpoint import BETWEEN, EDIT, Checkpoint
from unity_safety.undo.checkpoints.entries import COMMITTED, FILE, LOST, REF, Entry
from unity_safety.undo.checkpoints.listing import Listing
from unity_safety.undo.checkpoints.running import Running, all_running
from unity_safety.undo.checkpoints.standing import StandingCopy
from unity_safety.undo.checkpoints.store import Store
from unity_safety.undo.checkpoints.updating import Update


def take_changes(
    standing: StandingCopy, listing: Listing, differing: list[str], suspect: Running | None, *, with_modes: bool
) -> None:
    """Bring the standing copy's list in line with the listing. The caller writes it."""
    store = standing.store
    suspect = suspect or _suspect(store, standing.folder)
    earlier = Update(
        standing, listing, differing, zlib.crc32(ascii(suspect.command).encode()) if suspect else 0
    ).earlier
    if suspect:
        git_losses.set_aside_what_git_took(store, listing, earlier)
        # Of a worktree that has gone as a whole, git has the rest, and only the command's own folder is asked about.
        if standing.folder in suspect.watched_folders:
            earlier += git_losses.find(standing, listing, suspect)
        for entry in earlier if suspect.runs_only_git else ():
            # Git replaces a clean file in every merge, and what it discards was saved by name.
            entry.aside = entry.aside or entry.moved or entry.kind == COMMITTED
    if earlier:
        _record(standing, earlier, suspect)
    standing.checkouts = listing.facts
    if with_modes and listing.checkouts:
        odd = modes.odd_in([standing.folder], listing.tops)
        standing.modes = {standing.name_of(path): mode for path, mode in odd.items() if path != standing.folder}
    else:
        standing.modes = {
            name: mode for name, mode in standing.modes.items() if os.path.lexists(standing.path_of(name))
        }


def _suspect(store: Store, folder: str) -> Running | None:
    suspects = [each for each in all_running() if each.root == store.root and folder in each.watched_folders]
    return min(suspects, key=lambda each: bool(each.lingering), default=None)


def _record(standing: StandingCopy, earlier: list[Entry], suspect: Running | None) -> None:
    store = standing.store
    by_others = _saved_by_others(store, suspect.last_id if suspect else standing.last_id, suspect)
    ended = suspect.ended_at() if suspect else 0
    blamed, unblamed = [], []
    for entry in earlier:
        same = by_others.get(entry.key)
        is_later = entry.kind != REF and os.path.isfile(entry.path) and changed_at(entry.path) / 1e9 > ended
        if suspect and not same and not is_later and not (suspect.lingering and os.path.lexists(entry.path)):
            blamed.append(entry)
        elif not (entry.repository or entry.output or (same and same.content == entry.content)):
            unblamed.append(entry)
    if suspect:
        _add(settling.checkpoint_of(store, suspect), blamed)
    between = Checkpoint(store, standing.folder, BETWEEN)
    between.settled = True
    _add(between, unblamed)


def _saved_by_others(store: Store, after: int, suspect: Running | None) -> dict[tuple[str, ...], Entry]:
    """What an edit, an undo or another session's command has said that it changes."""
    found = {}
    for other in checkpoint.load_after(store, after):
        if other.cause == BETWEEN or (suspect and other.call == suspect.call):
            continue
        for entry in other.entries():
            # An edit leaves a file, so it is not what removed one.
            if (entry.taken or not other.settled) and (other.cause != EDIT or os.path.lexists(entry.path)):
                found[entry.key] = entry
    return found


def _add(target: Checkpoint, lost: list[Entry]) -> None:
    def merged() -> Iterator[Entry]:
        new: dict[tuple[str, ...], Entry] = {}
        for entry in lost:
            new.setdefault(entry.key, entry)
        for entry in target.entries():
            same = new.pop(entry.key, None)
            if same and entry.kind == LOST and same.kind != LOST:
                yield _as_taken(target, same)
                continue
            if same:
                settling.mark_taken(entry)
            yield entry
        yield from (_as_taken(target, entry) for entry in new.values())

    if lost:
        target.write(merged())


def _as_taken(target: Checkpoint, entry: Entry) -> Entry:
    """Its copy may be old, and nobody is promised one that was not looked at."""
    if entry.kind == FILE and entries.digest_of(target.store.object_path(entry.content)) != entry.content:
        entry.kind, entry.content, entry.note = LOST, "", entries.DAMAGED
    settling.mark_taken(entry)
    settling.weigh(target.store, entry)
    return entry
