"""The steps that only clients other than Claude Code need."""

from unity_hooks.event import Event, Reply
from unity_safety.undo import name_of_call

TOLD = "laws-told"


def tell_laws(event: Event, reply: Reply) -> None:
    """These clients do not load the index in `.claude/rules/`."""
    from unity_hooks.steps import facts
    from unity_safety import laws

    lines = laws.one_liners(event.config.law_book.laws, event.config)
    told = event.session.read(TOLD).get("lines", "")
    if lines and (lines != told or event.source in ("clear", "compact")):
        reply.context.append(f"This project's LAWs bind you. Unity refuses what breaks an enforced one.\n{lines}")
    elif told and not lines:
        reply.context.append("None of this project's LAWs is in force any more.")
    if lines != told:
        event.session.write(TOLD, {"lines": lines})
    if event.name == "SessionStart":
        reply.notices += facts.problem_notices(event)


def forget_laws(event: Event, reply: Reply) -> None:
    event.session.write(TOLD, {})


def hold_back_words(event: Event, reply: Reply) -> None:
    """For a client that passes on nothing but a refusal before a tool runs."""
    if reply.context and not event.listens:
        from unity_safety.undo import looking_back

        looking_back.tell_later(event, reply.context)
        reply.context = []


def look_back(event: Event, reply: Reply) -> None:
    from unity_safety.undo import looking_back

    for call_id in filter(None, [*(action.id for action in event.actions), event.enclosing_call]):
        looking_back.at_call(name_of_call(event, call_id), event, reply)
    looking_back.tell_the_rest(event, reply)
