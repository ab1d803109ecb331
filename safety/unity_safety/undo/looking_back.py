"""What did the last command take? A hook after every command would cost too much, so the next hook asks."""

from __future__ import annotations

import os

from unity_core.clients import CLAUDE_CODE
from unity_core.wording import clip, printable
from unity_safety.action import Actor, Verdict
from unity_safety.undo import name_of, note_path
from unity_safety.undo.checkpoints.running import Running, all_running
from unity_safety.undo.checkpoints.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.undo.checkpoints.checkpoint import Checkpoint
    from unity_safety.undo.checkpoints.naming import Casualties
    from unity_safety.undo.checkpoints.standing import StandingCopy

SECONDS = 8


def at_last_command(actor: Actor, verdict: Verdict) -> list[StandingCopy]:
    """Gives the standing copies that this brought up to date."""
    return at_call(name_of(actor), actor, verdict)


def at_call(name: str, actor: Actor, verdict: Verdict) -> list[StandingCopy]:
    running = Running.read(note_path(name))
    return at(running, actor, verdict) if running else []


def at(running: Running, actor: Actor, verdict: Verdict) -> list[StandingCopy]:
    store, refreshed = Store(running.root, seconds=SECONDS), []
    if not store.exists:
        running.end()
        return []
    with store:
        for folder in running.watched_folders:
            from unity_safety.undo.checkpoints.refreshing import SPARE_SECONDS, refresh

            refreshed.append(refresh(store, folder, running, seconds=SPARE_SECONDS))
        if store.last_id == running.last_id and not running.in_background:
            running.end()  # It has no checkpoint, so it took nothing.
            return refreshed
        from unity_safety.undo.checkpoints import settling

        closing = settling.checkpoint_of(store, running)
        casualties = settling.close(closing, running)
        if store.needs_pruning:
            settling.keep_within_limit(store)
            refreshed = []  # That has changed them.
    if casualties.is_news:
        _tell(closing, casualties, running, actor, verdict)
    return refreshed


def _tell(closing: Checkpoint, casualties: Casualties, running: Running, actor: Actor, verdict: Verdict) -> None:
    shown = clip(printable(closing.command), 60)
    line = f"Unity: `{shown}` destroyed work that git does not have: {casualties.lost}. "
    line += casualties.way_back(undo_command(actor, closing.id))
    verdict.notices.append(line)
    # At a turn's end, a word to the model makes it go on. That is worth it only if it has just lost files unawares.
    is_urgent = running.watched and casualties.any_vanished and running.actor == name_of(actor)
    if actor.listens or (actor.ends_turn and is_urgent):
        verdict.context.append(line)
    else:
        tell_later(actor, [line])


def undo_command(actor: Actor, number: int) -> str:
    """A project gets the slash command only when it is updated."""
    has_slash = actor.client is CLAUDE_CODE and os.path.exists(actor.project.path("commands", "undo.md"))
    return f"`unity undo {number}`" + (f" or /undo {number}" if has_slash else "")


def tell_later(actor: Actor, lines: list[str]) -> None:
    if lines and actor.project.installed:
        actor.session.write("undo", {"untold": [*actor.session.read("undo").get("untold", []), *lines]})


def tell_the_rest(actor: Actor, verdict: Verdict) -> None:
    if untold := actor.session.read("undo").get("untold"):
        verdict.context += untold
        actor.session.write("undo", {})


def after_file_tool(actor: Actor, verdict: Verdict) -> None:
    """Another session's program may be running now, and could take the new text before any hook has saved it."""
    at_last_command(actor, verdict)
    folder = actor.project.work_root
    if any(folder in running.watched_folders for running in all_running()):
        from unity_safety.undo.checkpoints.refreshing import SPARE_SECONDS, refresh

        with Store(actor.project.root, seconds=SECONDS) as store:
            refresh(store, folder, seconds=SPARE_SECONDS)
