"""Listing a large worktree in a process of its own, since `git status` there takes longer than a hook may."""

import os
import sys
import time

from unity_core import files, git
from unity_core.errors import UnityError
from unity_core.system import locks, platforms
from unity_core.worktree import look
from unity_safety.undo.checkpoints import settling
from unity_safety.undo.checkpoints.listing import Listing
from unity_safety.undo.checkpoints.running import Running, note_path, unlisted_path
from unity_safety.undo.checkpoints.store import MEGABYTE, Store, short_key
from unity_safety.undo.checkpoints.watch import WATCHES, StandingCopy, file_of

SECONDS = 240
LONGEST_WAIT = 660
POLL_SECONDS = 0.1
# About 20,000 files, which git looks over in less time than two hooks take.
QUICK_INDEX_BYTES = 2 * MEGABYTE


def list_soon(store: Store, folder: str) -> None:
    """At a turn's start, when the user may have changed anything. An unknown program waits for it; see `catch_up`."""
    files.make_folders(store.path(WATCHES), 0o700)
    store.write(file_of(store, folder, "due"), time.time_ns())
    platforms.run_detached(__name__, store.root, folder)


def list_after(running: Running, transcript: str, tool_use_id: str) -> None:
    """When the command has ended, which only the transcript shows. The model is thinking then, so nobody waits."""
    running.write(unlisted_path(running.actor))
    offset = str(os.path.getsize(transcript))
    program = (running.actor, running.call, transcript, offset, tool_use_id)
    platforms.run_detached(__name__, running.root, running.folder, *program)


def catch_up(store: Store, folder: str) -> bool:
    """Make sure of this turn's listing: wait for it, or make it. Tells whether it was still due. Hold no lock."""
    due = file_of(store, folder, "due")
    if not os.path.exists(due):
        return False
    with _listing_lock(store, folder):
        if asked := files.read_text(due):
            _list(store, folder, None)
            if files.read_text(due) == asked:
                files.remove(due)
    return True


def catch_up_after(store: Store, last: Running) -> None:
    """The same for the listing after a program. The next may follow at once, as calls in one message do."""
    with _listing_lock(store, last.folder):
        path = unlisted_path(last.actor)
        if last.call in files.read_text(path):
            try:
                _list(store, last.folder, last)
            finally:
                if last.call in files.read_text(path):
                    files.remove(path)


def is_quick_to_list(folder: str) -> bool:
    checkout = git.checkout_root(folder)
    index = look(os.path.join(git.git_dir(checkout), "index")) if checkout else None
    return not index or index.st_size < QUICK_INDEX_BYTES


def _listing_lock(store: Store, folder: str) -> locks.Lock:
    return store.lock(f"listing-{short_key(store.name_of(folder))}")


def _list(store: Store, folder: str, suspect: Running | None) -> None:
    listing = Listing(store, folder)
    if not suspect:  # Once in a turn is enough.
        listing.find_odd_modes()
    with store:
        if StandingCopy(store, folder).listed < listing.started:
            settling.refresh(store, folder, suspect=suspect, listing=listing)
            settling.keep_within_limit(store)


def _wait_for_result(running: Running, transcript: str, offset: int, tool_use_id: str) -> None:
    sign, seen = f'"tool_use_id":"{tool_use_id}"'.encode(), b""
    note, deadline = note_path(running.actor), time.monotonic() + LONGEST_WAIT
    with open(transcript, "rb") as file:
        file.seek(offset)
        while time.monotonic() < deadline and running.call in files.read_text(note) and not running.is_abandoned:
            while chunk := file.read(1 << 16):
                if sign in (seen := seen[-len(sign) :] + chunk):
                    return
            time.sleep(POLL_SECONDS)


def _after_program(root: str, actor: str, call: str, transcript: str, offset: str, tool_use_id: str) -> None:
    running = Running.read(unlisted_path(actor))
    if running and running.call == call:
        _wait_for_result(running, transcript, int(offset), tool_use_id)
        if (store := Store(root, seconds=SECONDS)).exists:
            catch_up_after(store, running)


def main(root: str, folder: str, *program: str) -> None:
    if program:
        _after_program(root, *program)
    elif (store := Store(root, seconds=SECONDS)).exists:
        catch_up(store, folder)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (UnityError, OSError):
        sys.exit(1)  # The next unknown program meets the same trouble, and asks.
