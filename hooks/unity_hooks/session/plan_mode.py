"""`unity tasks` is pre-approved, so in plan mode the client would let it change the project."""

from __future__ import annotations

from unity_hooks.event import Event, Reply
from unity_hooks.shell.effects import UnityCommand

READING = ("list", "next", "show")
REFUSAL = "Plan mode changes nothing, the ledger included. Put the tasks in your plan, and add them later."


def run(event: Event, reply: Reply) -> None:
    if event.data.get("permission_mode") != "plan":
        return
    commands = [command.words for command in event.trace.of(UnityCommand)]
    if any(words[:1] == ["tasks"] and words[1:] and words[1] not in READING for words in commands):
        reply.deny(REFUSAL)
