"""Listing a large worktree in a process of its own, since `git status` there takes longer than a hook may."""

from __future__ import annotations

import os
import sys
import time

from unity_core import files
from unity_core.checkpoints.running import Running, note_path
from unity_core.checkpoints.store import Store, short_key
from unity_core.checkpoints.watch import WATCHES, Watch, file_of
from unity_core.errors import UnityError
from unity_core.system import platforms

SECONDS = 240
LONGEST_WAIT = 660
POLL_SECONDS = 0.1


def list_soon(store: Store, folder: str) -> None:
    """At a turn's start, when the user may have changed anything. An unknown program waits for it; see `catch_up`."""
    files.make_folders(store.path(WATCHES), 0o700)
    store.write(file_of(store, folder, "due"), time.time_ns())
    _start(store.root, folder)


def list_after(running: Running, transcript: str, tool_use_id: str) -> None:
    """When the command has ended, which only the transcript shows. The model is thinking then, so nobody waits."""
    awaited = (note_path(running.actor), transcript, str(os.path.getsize(transcript)), tool_use_id)
    _start(running.root, running.folder, *awaited)


def _start(*args: str) -> None:
    platforms.start_detached([sys.executable, "-I", "-m", "unity_core.checkpoints.background", *args])


def catch_up(store: Store, folder: str) -> None:
    """Make sure of this turn's listing: wait for it, or make it. Call it without the store's lock."""
    due = file_of(store, folder, "due")
    if os.path.exists(due):
        with store.lock(f"listing-{short_key(store.name_of(folder))}"):
            if asked := files.read_text(due):
                _list(store, folder, None)
                if files.read_text(due) == asked:
                    files.remove(due)


def _list(store: Store, folder: str, suspect: Running | None) -> None:
    from unity_core.checkpoints import settling
    from unity_core.checkpoints.listing import Listing

    listing = Listing(store, folder)
    if not suspect:  # Once in a turn is enough.
        listing.find_odd_modes()
    with store:
        if Watch(store, folder).listed < listing.started:
            settling.refresh(store, folder, suspect=suspect, listing=listing)
            settling.keep_within_limit(store)


def _wait_for_result(note: str, running: Running, transcript: str, offset: int, tool_use_id: str) -> None:
    sign, seen = f'"tool_use_id":"{tool_use_id}"'.encode(), b""
    deadline = time.monotonic() + LONGEST_WAIT
    with open(transcript, "rb") as file:
        file.seek(offset)
        while time.monotonic() < deadline and running.call in files.read_text(note) and not running.is_abandoned:
            while chunk := file.read(1 << 16):
                if sign in (seen := seen[-len(sign) :] + chunk):
                    return
            time.sleep(POLL_SECONDS)


def main(
    root: str, folder: str, note: str = "", transcript: str = "", offset: str = "0", tool_use_id: str = ""
) -> None:
    if running := Running.read(note) if note else None:
        _wait_for_result(note, running, transcript, int(offset), tool_use_id)
    store = Store(root, seconds=SECONDS)
    if not store.exists:
        return
    if not note:
        catch_up(store, folder)
        return
    ended = time.time_ns()
    with store.lock(f"listing-{short_key(store.name_of(folder))}"):
        if Watch(store, folder).listed < ended:
            _list(store, folder, running)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (UnityError, OSError):
        sys.exit(1)  # The next unknown program meets the same trouble, and asks.
