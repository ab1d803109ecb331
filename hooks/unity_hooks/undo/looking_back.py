"""What did the last shell command take? A hook after every command would cost too much, so the next hook asks."""

from __future__ import annotations

import os

from unity_core.checkpoints.running import Running, note_path
from unity_core.wording import clip, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.checkpoints.checkpoint import Checkpoint
    from unity_core.checkpoints.naming import Casualties
    from unity_core.checkpoints.watch import Watch
    from unity_hooks.event import Event, Reply

SECONDS = 8
MODEL_LISTENS = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart")


def actor_of(event: Event) -> str:
    return "+".join(str(event.data[key]) for key in ("session_id", "agent_id") if event.data.get(key)) or "unknown"


def at_last_command(event: Event, reply: Reply) -> Watch | None:
    """Gives the standing copy, if this brought it up to date."""
    path = note_path(actor_of(event))
    running = Running.read(path) if os.path.exists(path) else None
    return at(running, event, reply) if running else None


def at(running: Running, event: Event, reply: Reply) -> Watch | None:
    from unity_core.checkpoints import watch
    from unity_core.checkpoints.store import Store

    store = Store(running.root, seconds=SECONDS)
    if not store.exists:
        running.end()
        return None
    standing = watch.up_to_date(store, running.folder, running) if running.watched else None
    if not running.in_background and not store.may_have_checkpoint_after(running.last_id):
        running.end()  # It has no checkpoint, so it took nothing.
        return standing
    from unity_core.checkpoints import settling

    with store:
        closing = settling.checkpoint_of(store, running)
        casualties = settling.close(closing, running)
        settling.keep_within_limit(store)
    if casualties.total and not running.stashes:
        _tell(closing, casualties, running, event, reply)
    return standing


def _tell(closing: Checkpoint, casualties: Casualties, running: Running, event: Event, reply: Reply) -> None:
    shown = clip(printable(closing.command), 60)
    line = f"Unity: `{shown}` destroyed work that git does not have: {casualties}."
    line += way_back(event, closing.id)
    reply.notices.append(line)
    # At Stop, a word to the model makes it go on. That is worth it only if it has just lost files unawares.
    is_urgent = running.watched and casualties.any_vanished and running.actor == actor_of(event)
    if event.name in MODEL_LISTENS or (event.name == "Stop" and is_urgent):
        reply.context.append(line)
    elif event.project.installed:
        event.session.write("undo", {"untold": [*event.session.read("undo").get("untold", []), line]})


def way_back(event: Event, number: int) -> str:
    """A project gets the slash command only when it is updated."""
    slash = f" or /undo {number}" if os.path.exists(event.project.path("commands", "undo.md")) else ""
    return f" `unity undo {number}`{slash} brings it back."


def tell_the_rest(event: Event, reply: Reply) -> None:
    if untold := event.session.read("undo").get("untold"):
        reply.context += untold
        event.session.write("undo", {})
