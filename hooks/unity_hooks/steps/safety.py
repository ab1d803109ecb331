"""What the LAWs, undo and the project's check do as a session or a turn starts and ends."""

from unity_hooks.event import Event, Reply
from unity_safety.laws import index
from unity_safety.undo import turns


def tell_own_laws(event: Event, reply: Reply) -> None:
    index.tell(event, reply, event.source)


def save_at_start(event: Event, reply: Reply) -> None:
    turns.at_start(event, reply, of_session=event.name == "SessionStart")


def save_at_end(event: Event, reply: Reply) -> None:
    turns.at_end(event, reply, of_session=event.name == "SessionEnd", has_background_tasks=event.has_background_tasks)


def save_after_subagent(event: Event, reply: Reply) -> None:
    turns.at_end_of_subagent(event, reply)


def note_files_for_check(event: Event, reply: Reply) -> None:
    if event.config.checks_at("stop"):
        from unity_safety.verify import turns as check

        check.at_start(event, reply)


def run_check(event: Event, reply: Reply) -> None:
    if event.config.checks_at("stop") and not event.awaits_subagents:
        from unity_safety.verify import turns as check

        try:
            check.at_end(event, reply)
        except Exception:
            reply.notices.append("Unity: the check could not be run, so this work is not verified. See `unity doctor`.")
            raise
