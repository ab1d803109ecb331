"""What did the last shell command take? A hook after every command would cost too much, so the next hook asks."""

from __future__ import annotations

import os

from unity_core.wording import clip, printable
from unity_safety.action import Actor, Verdict
from unity_safety.undo.checkpoints.running import Running, note_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.undo.checkpoints.checkpoint import Checkpoint
    from unity_safety.undo.checkpoints.naming import Casualties
    from unity_safety.undo.checkpoints.watch import StandingCopy

SECONDS = 8


def name_of(actor: Actor) -> str:
    return "+".join(filter(None, [actor.session_id, actor.subagent])) or "unknown"


def at_last_command(actor: Actor, verdict: Verdict) -> StandingCopy | None:
    """Gives the standing copy, if this brought it up to date."""
    path = note_path(name_of(actor))
    running = Running.read(path) if os.path.exists(path) else None
    return at(running, actor, verdict) if running else None


def at(running: Running, actor: Actor, verdict: Verdict) -> StandingCopy | None:
    from unity_safety.undo.checkpoints import settling
    from unity_safety.undo.checkpoints.store import Store

    store = Store(running.root, seconds=SECONDS)
    if not store.exists:
        running.end()
        return None
    standing = settling.up_to_date(store, running.folder, running) if running.watched else None
    if not running.in_background and not store.may_have_checkpoint_after(running.last_id):
        running.end()  # It has no checkpoint, so it took nothing.
        return standing
    from unity_safety.undo.checkpoints import settling

    with store:
        closing = settling.checkpoint_of(store, running)
        casualties = settling.close(closing, running)
        settling.keep_within_limit(store)
    if casualties.total and not running.stashes:
        _tell(closing, casualties, running, actor, verdict)
    return standing


def _tell(closing: Checkpoint, casualties: Casualties, running: Running, actor: Actor, verdict: Verdict) -> None:
    shown = clip(printable(closing.command), 60)
    line = f"Unity: `{shown}` destroyed work that git does not have: {casualties}."
    line += way_back(actor, closing.id)
    verdict.notices.append(line)
    # At a turn's end, a word to the model makes it go on. That is worth it only if it has just lost files unawares.
    is_urgent = running.watched and casualties.any_vanished and running.actor == name_of(actor)
    if actor.listens or (actor.ends_turn and is_urgent):
        verdict.context.append(line)
    elif actor.project.installed:
        actor.session.write("undo", {"untold": [*actor.session.read("undo").get("untold", []), line]})


def way_back(actor: Actor, number: int) -> str:
    """A project gets the slash command only when it is updated."""
    slash = f" or /undo {number}" if os.path.exists(actor.project.path("commands", "undo.md")) else ""
    return f" `unity undo {number}`{slash} brings it back."


def tell_the_rest(actor: Actor, verdict: Verdict) -> None:
    if untold := actor.session.read("undo").get("untold"):
        verdict.context += untold
        actor.session.write("undo", {})
