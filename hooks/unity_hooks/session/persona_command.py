"""`/unity [NAME|off]` and the commands named after a persona: save the choice, and tell the model at once."""

from __future__ import annotations

from unity_core import persona
from unity_core.errors import UnityError
from unity_hooks.event import Event, Reply

FORMS = ("girlfriend", "housewife", "kittycat")


def run(event: Event, reply: Reply) -> None:
    command = event.data.get("command_name")
    if command not in (persona.DEFAULT, *FORMS):
        return
    words = str(event.data.get("command_args") or "").lower().split()
    # One word is a persona's name. More is a request, unless it starts with one.
    named = words and (len(words) == 1 or words[0] in (persona.OFF, *persona.available(event.project)))
    try:
        name = persona.choose(event.project, words[0] if named and command == persona.DEFAULT else str(command))
    except UnityError as error:
        reply.notices.append(str(error))
        reply.context.append(f"The persona did not change. {error}")
        return
    if name == persona.OFF:
        reply.context.append("The persona is off. Drop any earlier one, and speak in your ordinary voice.")
    else:
        reply.context.append(f"This replaces any earlier persona. {persona.anchor(event.project)}")
